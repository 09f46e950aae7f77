package dev.reprise.internal.transport.tcp;

import dev.reprise.internal.memory.Slab;
import dev.reprise.internal.transport.Registration;
import dev.reprise.internal.wire.WireWriter;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Registered memory. */
final class TcpRegion implements Registration {
    static final int NO_FILE = -1;

    /** Stands for any region that has been closed. */
    static final TcpRegion GONE = new TcpRegion(0, 0, 0, null, region -> {});

    private final long id;
    private final long address;
    private final long bytes;
    private final int file;
    private final long fileOffset;
    private final Consumer<TcpRegion> onClose;
    private boolean open;

    /** The slab is the one that holds it, if that is a file. */
    TcpRegion(long id, long address, long bytes, @Nullable Slab slab, Consumer<TcpRegion> onClose) {
        this.id = id;
        this.address = address;
        this.bytes = bytes;
        this.file = slab == null ? NO_FILE : slab.name().descriptor();
        this.fileOffset = slab == null ? 0 : address - slab.address();
        this.onClose = onClose;
        this.open = id != 0;
    }

    @Override
    public byte[] key() {
        return new WireWriter().putLong(id).toBytes();
    }

    @Override
    public void close() {
        if (open) {
            open = false;
            onClose.accept(this);
        }
    }

    long id() {
        return id;
    }

    long address() {
        return address;
    }

    long bytes() {
        return bytes;
    }

    boolean isOpen() {
        return open;
    }

    /** The descriptor of the file that this is a part of, or {@link #NO_FILE}. */
    int file() {
        return file;
    }

    long fileOffset() {
        return fileOffset;
    }
}
