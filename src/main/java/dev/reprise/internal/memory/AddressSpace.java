package dev.reprise.internal.memory;

import dev.reprise.api.RepriseException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Cleaner;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;

/**
 * Stands in for the address space in a JVM that denies native access. It is one private mapping of an empty file, whose
 * pages exist only once they are written, and an address is an offset in it.
 */
final class AddressSpace {
    private static final long BYTES = 4L << 30;
    /** The lowest address in use. It is above 0, which callers take to mean "none". */
    private static final long FIRST = 4096;

    static final MemorySegment MEMORY = map();

    private static final FreeList FREE = new FreeList(Slab.of(FIRST, BYTES - FIRST, () -> {}));
    private static final Cleaner CLEANER = Cleaner.create();

    private AddressSpace() {}

    /** Zeroed memory that is valid until its owner becomes unreachable or {@code release} is cleaned. */
    record Lease(long address, Cleaner.Cleanable release) {}

    static Lease take(long wanted, Object owner) {
        long bytes = NativeAccess.align(Math.max(wanted, 1), NativeAccess.LINE_PAIR);
        long address = takeOrCollect(bytes);
        if (address == 0) {
            throw new RepriseException("cannot get " + wanted + " bytes of memory: Reprise has " + BYTES
                    + " in all while " + Platform.HOW_TO_GRANT);
        }
        NativeAccess.zero(address, bytes);
        return new Lease(address, CLEANER.register(owner, () -> {
            synchronized (FREE) {
                FREE.give(address, bytes);
            }
        }));
    }

    /**
     * Takes memory, running the garbage collector if none is free, since native memory does not trigger it. Cleaners
     * run a little after a collection, so this retries with growing pauses. Returns 0 if that fails.
     */
    private static long takeOrCollect(long bytes) {
        for (long pauseNanos = 1_000_000; ; pauseNanos *= 4) {
            synchronized (FREE) {
                long address = FREE.take(bytes);
                if (address != 0 || pauseNanos > 1_000_000_000) {
                    return address;
                }
            }
            Collector.run();
            LockSupport.parkNanos(pauseNanos);
        }
    }

    private static MemorySegment map() {
        // An interrupt would close the channel, and leave this class unusable for good.
        boolean interrupted = Thread.interrupted();
        Path path = Path.of(System.getProperty("java.io.tmpdir"), "reprise-" + UUID.randomUUID());
        try (FileChannel file = FileChannel.open(
                path,
                StandardOpenOption.CREATE_NEW,
                StandardOpenOption.SPARSE,
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE)) {
            return file.map(FileChannel.MapMode.PRIVATE, 0, BYTES, Arena.global());
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "cannot map " + path + ", which is needed while " + Platform.HOW_TO_GRANT, e);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
