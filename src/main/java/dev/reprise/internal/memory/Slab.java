package dev.reprise.internal.memory;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.security.SecureRandom;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * A large piece of zeroed native memory. On Linux it is a file with no name in any directory, which peers open through
 * {@code /proc}: nothing is left behind after {@code kill -9}, and a container's small {@code /dev/shm} does not
 * matter.
 */
public final class Slab {
    /** Whether slabs can be mapped by other processes on this system. */
    public static final boolean SHAREABLE = Platform.LINUX
            && Platform.NATIVE_ACCESS
            && Linker.nativeLinker().defaultLookup().find("memfd_create").isPresent();

    private static final SecureRandom NONCES = new SecureRandom();

    private final long address;
    private final long bytes;
    private final @Nullable SlabName name;
    private final Runnable disposal;
    private final Queue<Runnable> beforeClose = new ConcurrentLinkedQueue<>();

    private volatile boolean closed;

    private Slab(long address, long bytes, @Nullable SlabName name, Runnable disposal) {
        this.address = address;
        this.bytes = bytes;
        this.name = name;
        this.disposal = disposal;
    }

    static Slab of(long address, long bytes, Runnable disposal) {
        return new Slab(address, bytes, null, disposal);
    }

    /** Reserves addresses. No byte may be touched before it has been {@linkplain #commit committed}. */
    public static Slab reserve(long bytes) throws IOException {
        if (!Platform.NATIVE_ACCESS) {
            AddressSpace.Lease lease = AddressSpace.take(bytes, AddressSpace.class);
            return of(lease.address(), bytes, lease.release()::clean);
        }
        if (!SHAREABLE) {
            Arena arena = Arena.ofShared();
            return of(arena.allocate(bytes, 4096).address(), bytes, arena::close);
        }
        long nonce = NONCES.nextLong();
        int descriptor = Libc.memfdCreate(SlabName.fileName(nonce));
        try {
            Libc.truncate(descriptor, bytes);
            long address = Libc.map(descriptor, bytes);
            SlabName name = new SlabName(ProcessHandle.current().pid(), descriptor, nonce, bytes);
            return new Slab(address, bytes, name, () -> dispose(address, name));
        } catch (IOException e) {
            Libc.close(descriptor);
            throw e;
        }
    }

    /** Backs a part with real pages, so that lack of memory is an exception now and not a bus error later. */
    public void commit(long offset, long length) throws IOException {
        if (name != null) {
            Libc.allocate(name.descriptor(), offset, length);
        }
    }

    /** Commits the whole slab, with huge pages while the kernel grants them, to reduce TLB misses in strided copies. */
    void commitHuge() throws IOException {
        boolean granted = name != null;
        for (long offset = 0; granted && offset + Libc.HUGE_PAGE_BYTES <= bytes; offset += Libc.HUGE_PAGE_BYTES) {
            commit(offset, 1);
            granted = Libc.tryCollapse(address + offset);
        }
        commit(0, bytes);
    }

    public long address() {
        return address;
    }

    public long bytes() {
        return bytes;
    }

    /** Returns the name by which peers map this slab. It exists only where slabs are {@link #SHAREABLE}. */
    public SlabName name() {
        return requireNonNull(name);
    }

    /** Adds an action to run before this slab closes, on whichever thread closes it. Transports deregister it there. */
    public void beforeClose(Runnable action) {
        beforeClose.add(action);
    }

    public boolean isClosed() {
        return closed;
    }

    public void close() {
        closed = true;
        beforeClose.forEach(Runnable::run);
        disposal.run();
    }

    private static void dispose(long address, SlabName name) {
        try {
            Libc.unmap(address, name.bytes());
            Libc.close(name.descriptor());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
