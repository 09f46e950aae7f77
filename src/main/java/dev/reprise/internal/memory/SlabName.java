package dev.reprise.internal.memory;

import dev.reprise.internal.wire.WireReader;
import dev.reprise.internal.wire.WireWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * How another process finds a slab. Process ids and descriptors are reused, so the file's random name is what
 * identifies it.
 */
public record SlabName(long process, int descriptor, long nonce, long bytes) {
    public static SlabName read(WireReader in) {
        return new SlabName(in.getLong(), in.getInt(), in.getLong(), in.getLong());
    }

    public void write(WireWriter out) {
        out.putLong(process).putInt(descriptor).putLong(nonce).putLong(bytes);
    }

    /** Whether the owner still holds the slab open. An exited process holds nothing, even before it is reaped. */
    public boolean isHeld() {
        return isAt(path());
    }

    /** Maps the slab into this process. The mapping outlives the owner. */
    public Mapping map() throws IOException {
        // Check the name now, so that no unrelated file is opened, and again after opening, in case it was swapped.
        requireAt(path());
        return Mapping.of(this);
    }

    long mapAnew() throws IOException {
        int opened = Libc.open(path());
        try {
            requireAt(Path.of("/proc/self/fd/" + opened));
            return Libc.map(opened, bytes);
        } finally {
            Libc.close(opened);
        }
    }

    static String fileName(long nonce) {
        return "reprise-" + Long.toHexString(nonce);
    }

    private Path path() {
        return Path.of("/proc/" + process + "/fd/" + descriptor);
    }

    private void requireAt(Path link) throws IOException {
        if (!isAt(link)) {
            throw new IOException(path() + " is out of reach, or is not the shared memory " + fileName(nonce));
        }
    }

    private boolean isAt(Path link) {
        try {
            return Files.readSymbolicLink(link).toString().contains(fileName(nonce));
        } catch (IOException gone) {
            return false;
        }
    }
}
