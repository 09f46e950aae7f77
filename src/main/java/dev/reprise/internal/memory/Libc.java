package dev.reprise.internal.memory;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import com.google.common.base.Throwables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * The C library's calls that Reprise makes, on 64-bit Linux. Linking a signature takes some 30 ms in a new JVM, so all
 * share one: six words in, and one out. On x86-64 and AArch64 these travel in registers, where spare ones do no harm.
 */
@SuppressWarnings("restricted")
public final class Libc {
    static final long HUGE_PAGE_BYTES = 2 << 20;

    private static final int O_RDWR = 2;
    private static final int O_CLOEXEC = 0x80000;
    private static final int MFD_CLOEXEC = 1;
    private static final int PROT_READ_WRITE = 3;
    private static final int MAP_SHARED = 1;
    private static final int MAP_PRIVATE_ANONYMOUS = 0x22;
    private static final int MADV_COLLAPSE = 25;
    private static final long POLLIN = 1;
    private static final int EINTR = 4;

    private static final int EFBIG = 27;
    private static final int WORDS = 6;
    /** A signal makes the kernel undo a whole {@code fallocate}, so each must fit between a profiler's signals. */
    private static final long COMMIT_STEP_BYTES = 256 << 10;

    private static final SymbolLookup LIBRARY = Linker.nativeLinker().defaultLookup();
    private static final MemoryLayout CALL_STATE = Linker.Option.captureStateLayout();
    private static final long ERRNO = CALL_STATE.byteOffset(MemoryLayout.PathElement.groupElement("errno"));
    private static final MethodHandle CALL = Linker.nativeLinker()
            .downcallHandle(
                    FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
                    Linker.Option.captureCallState("errno"));
    private static final MemorySegment SEM_POST = function("sem_post");
    private static final MemorySegment SEM_WAIT = function("sem_wait");
    private static final MemorySegment UNREAD_STATE = Arena.global().allocate(CALL_STATE);

    private Libc() {}

    /** Before 2.34, as on RHEL 8, glibc keeps its semaphores in a library of their own. */
    public static MemorySegment function(String name) {
        return LIBRARY.find(name)
                .orElseGet(() -> SymbolLookup.libraryLookup("libpthread.so.0", Arena.global())
                        .findOrThrow(name));
    }

    /** Calls a function that returns 0 or -1, for callers that do not need the cause of a failure. */
    public static boolean succeeds(String name, long... arguments) {
        long[] words = Arrays.copyOf(arguments, WORDS);
        return (int) invoke(function(name), UNREAD_STATE, words[0], words[1], words[2], words[3], words[4], words[5])
                == 0;
    }

    static int memfdCreate(String name) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            return (int) call("memfd_create", arena.allocateFrom(name).address(), MFD_CLOEXEC);
        }
    }

    static int open(Path path) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            return (int) call("open", arena.allocateFrom(path.toString()).address(), O_RDWR | O_CLOEXEC);
        }
    }

    static void close(int descriptor) throws IOException {
        call("close", descriptor);
    }

    static void truncate(int descriptor, long bytes) throws IOException {
        call("ftruncate", descriptor, bytes);
    }

    static void allocate(int descriptor, long offset, long bytes) throws IOException {
        for (long done = 0; done < bytes; done += COMMIT_STEP_BYTES) {
            call("fallocate", descriptor, 0, offset + done, Math.min(bytes - done, COMMIT_STEP_BYTES));
        }
    }

    /** Maps a file. A large one is aligned to a huge page if possible, since only then can huge pages back it. */
    static long map(int descriptor, long bytes) throws IOException {
        long hint = 0;
        if (bytes >= HUGE_PAGE_BYTES) {
            long vacant = call("mmap", 0, bytes + HUGE_PAGE_BYTES, 0, MAP_PRIVATE_ANONYMOUS, -1, 0);
            unmap(vacant, bytes + HUGE_PAGE_BYTES);
            hint = NativeAccess.align(vacant, HUGE_PAGE_BYTES);
        }
        return call("mmap", hint, bytes, PROT_READ_WRITE, MAP_SHARED, descriptor, 0);
    }

    /** Turns a mapped range into a huge page, or returns false if the kernel refuses. One page must exist already. */
    static boolean tryCollapse(long address) {
        return succeeds("madvise", address, HUGE_PAGE_BYTES, MADV_COLLAPSE);
    }

    static void unmap(long address, long bytes) throws IOException {
        call("munmap", address, bytes);
    }

    static void semInit(long address) throws IOException {
        call("sem_init", address, 1, 0);
    }

    /** Posts a semaphore. A replay may call this, so it allocates nothing. */
    static void semPost(long address) throws IOException {
        if ((int) invoke(SEM_POST, UNREAD_STATE, address, 0, 0, 0, 0, 0) != 0) {
            throw new IOException("sem_post failed");
        }
    }

    /**
     * Waits for a semaphore. The first attempt skips the setup of {@link #call}, because the thread that this one has
     * just woken may be waiting for this core.
     */
    static void semWait(long address) throws IOException {
        if ((int) invoke(SEM_WAIT, UNREAD_STATE, address, 0, 0, 0, 0, 0) != 0) {
            call("sem_wait", address);
        }
    }

    /** Unlike {@code write} and {@code read}, this and {@link #receive} refuse a descriptor that is no socket. */
    public static long send(int descriptor, MemorySegment bytes) throws IOException {
        return call("send", descriptor, bytes.address(), bytes.byteSize(), 0);
    }

    public static long receive(int descriptor, MemorySegment into) throws IOException {
        return call("recv", descriptor, into.address(), into.byteSize(), 0);
    }

    /** Waits until a descriptor is readable. Returns false if the time runs out, or a signal arrives, before that. */
    public static boolean awaitInput(int descriptor, int millis) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment entry = arena.allocate(Long.BYTES, Long.BYTES);
            NativeAccess.set(entry.address(), POLLIN << Integer.SIZE | descriptor);
            return (int) invoke(function("poll"), UNREAD_STATE, entry.address(), 1, millis, 0, 0, 0) > 0;
        }
    }

    /** Calls a function, and repeats it if a signal interrupts it. An {@code int} result's upper half is undefined. */
    @CanIgnoreReturnValue
    private static long call(String name, long... arguments) throws IOException {
        long[] words = Arrays.copyOf(arguments, WORDS);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment state = arena.allocate(CALL_STATE);
            while (true) {
                long result = invoke(function(name), state, words[0], words[1], words[2], words[3], words[4], words[5]);
                if ((int) result != -1) {
                    return result;
                }
                int errno = state.get(JAVA_INT, ERRNO);
                if (errno == EFBIG) {
                    throw new IOException(
                            name + ": shared memory counts as a file, and this is more than 'ulimit -f' allows");
                } else if (errno != EINTR) {
                    throw new IOException(name + ": " + describe(errno));
                }
            }
        }
    }

    private static String describe(int errno) {
        return NativeAccess.ALL.getString(invoke(function("strerror"), UNREAD_STATE, errno, 0, 0, 0, 0, 0));
    }

    private static long invoke(
            MemorySegment function, MemorySegment state, long a, long b, long c, long d, long e, long f) {
        try {
            return (long) CALL.invokeExact(function, state, a, b, c, d, e, f);
        } catch (Throwable thrown) {
            Throwables.throwIfUnchecked(thrown);
            throw new LinkageError("C threw a checked exception", thrown);
        }
    }
}
