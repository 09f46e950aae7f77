package dev.reprise.internal.memory;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;

/** The system calls that make shareable memory and wait on it, on 64-bit Linux. */
@SuppressWarnings("restricted")
final class Libc {
    private static final int O_RDWR = 2;
    private static final int O_CLOEXEC = 0x80000;
    private static final int MFD_CLOEXEC = 1;
    private static final int PROT_READ_WRITE = 3;
    private static final int MAP_SHARED = 1;
    private static final int EINTR = 4;
    private static final int EFBIG = 27;

    /** A signal makes the kernel undo a whole {@code fallocate}, so each must fit between a profiler's signals. */
    private static final long COMMIT_STEP_BYTES = 256 << 10;

    private static final MemoryLayout CALL_STATE = Linker.Option.captureStateLayout();
    private static final long ERRNO = CALL_STATE.byteOffset(MemoryLayout.PathElement.groupElement("errno"));

    private static final MethodHandle MEMFD_CREATE = bind("memfd_create", JAVA_INT, ADDRESS, JAVA_INT);
    private static final MethodHandle OPEN = bind("open", JAVA_INT, ADDRESS, JAVA_INT);
    private static final MethodHandle CLOSE = bind("close", JAVA_INT, JAVA_INT);
    private static final MethodHandle FTRUNCATE = bind("ftruncate", JAVA_INT, JAVA_INT, JAVA_LONG);
    private static final MethodHandle FALLOCATE = bind("fallocate", JAVA_INT, JAVA_INT, JAVA_INT, JAVA_LONG, JAVA_LONG);
    private static final MethodHandle MUNMAP = bind("munmap", JAVA_INT, JAVA_LONG, JAVA_LONG);
    private static final MethodHandle MMAP =
            bind("mmap", JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_LONG);
    private static final MethodHandle SEM_INIT = bind("sem_init", JAVA_INT, JAVA_LONG, JAVA_INT, JAVA_INT);
    private static final MethodHandle SEM_POST = Linker.nativeLinker()
            .downcallHandle(
                    Linker.nativeLinker().defaultLookup().findOrThrow("sem_post"),
                    FunctionDescriptor.of(JAVA_INT, JAVA_LONG));
    private static final MethodHandle SEM_WAIT = bind("sem_wait", JAVA_INT, JAVA_LONG);
    private static final MethodHandle STRERROR = bind("strerror", JAVA_LONG, JAVA_INT);

    private Libc() {}

    private interface Call {
        long invoke(Arena arena, MemorySegment state) throws Throwable;
    }

    static int memfdCreate(String name) throws IOException {
        return (int) call("memfd_create", (arena, state) ->
                (int) MEMFD_CREATE.invokeExact(state, arena.allocateFrom(name), MFD_CLOEXEC));
    }

    static int open(Path path) throws IOException {
        return (int) call("open " + path, (arena, state) ->
                (int) OPEN.invokeExact(state, arena.allocateFrom(path.toString()), O_RDWR | O_CLOEXEC));
    }

    static void close(int descriptor) throws IOException {
        call("close", (_, state) -> (int) CLOSE.invokeExact(state, descriptor));
    }

    static void truncate(int descriptor, long bytes) throws IOException {
        call("ftruncate", (_, state) -> (int) FTRUNCATE.invokeExact(state, descriptor, bytes));
    }

    static void allocate(int descriptor, long offset, long bytes) throws IOException {
        for (long done = 0; done < bytes; done += COMMIT_STEP_BYTES) {
            long at = offset + done;
            long step = Math.min(bytes - done, COMMIT_STEP_BYTES);
            call("fallocate", (_, state) -> (int) FALLOCATE.invokeExact(state, descriptor, 0, at, step));
        }
    }

    static long map(int descriptor, long bytes) throws IOException {
        return call("mmap", (_, state) ->
                (long) MMAP.invokeExact(state, 0L, bytes, PROT_READ_WRITE, MAP_SHARED, descriptor, 0L));
    }

    static void unmap(long address, long bytes) throws IOException {
        call("munmap", (_, state) -> (int) MUNMAP.invokeExact(state, address, bytes));
    }

    static void semInit(long address) throws IOException {
        call("sem_init", (_, state) -> (int) SEM_INIT.invokeExact(state, address, 1, 0));
    }

    /** A replay may call it, so it allocates nothing, and does not ask for {@code errno}. */
    static void semPost(long address) throws IOException {
        int result;
        try {
            result = (int) SEM_POST.invokeExact(address);
        } catch (Throwable e) {
            throw new LinkageError("sem_post threw", e);
        }
        if (result != 0) {
            throw new IOException("sem_post failed");
        }
    }

    static void semWait(long address) throws IOException {
        call("sem_wait", (_, state) -> (int) SEM_WAIT.invokeExact(state, address));
    }

    @CanIgnoreReturnValue
    private static long call(String name, Call call) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment state = arena.allocate(CALL_STATE);
            while (true) {
                long result = call.invoke(arena, state);
                if (result != -1) {
                    return result;
                }
                int errno = state.get(JAVA_INT, ERRNO);
                if (errno == EFBIG) {
                    throw new IOException(
                            name + ": shared memory counts as a file, and this is more than 'ulimit -f' allows");
                }
                if (errno != EINTR) {
                    throw new IOException(
                            name + ": " + NativeAccess.ALL.getString((long) STRERROR.invokeExact(state, errno)));
                }
            }
        } catch (IOException | RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new LinkageError(name + " threw a checked exception", e);
        }
    }

    private static MethodHandle bind(String name, MemoryLayout result, MemoryLayout... parameters) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(
                linker.defaultLookup().findOrThrow(name),
                FunctionDescriptor.of(result, parameters),
                Linker.Option.captureCallState("errno"));
    }
}
