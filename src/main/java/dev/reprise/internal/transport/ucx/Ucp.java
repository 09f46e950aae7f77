package dev.reprise.internal.transport.ucx;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import com.google.common.base.Throwables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.internal.jit.Boundary;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;

/**
 * Calls into UCP and back. Each signature costs a new JVM some 30 ms, and the JIT more, so all share one in each
 * direction. On x86-64 spare words do no harm; of a narrower value, only its own bits are defined.
 */
@SuppressWarnings("restricted")
final class Ucp {
    private static final int WORDS = 7;
    private static final FunctionDescriptor CALLBACK =
            FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG);
    private static final MethodHandle CALL =
            Linker.nativeLinker().downcallHandle(CALLBACK.appendArgumentLayouts(JAVA_LONG, JAVA_LONG));

    /** Takes the first five arguments. If it threw, the JVM would end. */
    interface Callback {
        long run(long a, long b, long c, long d, long e);
    }

    private Ucp() {}

    @Boundary
    @CanIgnoreReturnValue
    static long call(MemorySegment function, long a, long b, long c, long d, long e, long f, long g) {
        try {
            return (long) CALL.invokeExact(function, a, b, c, d, e, f, g);
        } catch (Throwable thrown) {
            Throwables.throwIfUnchecked(thrown);
            throw new LinkageError("C threw a checked exception", thrown);
        }
    }

    /** For setup: it allocates. */
    @CanIgnoreReturnValue
    static long callWith(MemorySegment function, long... arguments) {
        long[] words = Arrays.copyOf(arguments, WORDS);
        return call(function, words[0], words[1], words[2], words[3], words[4], words[5], words[6]);
    }

    /** A C function pointer, for as long as the arena is open. */
    static long pointerTo(Callback callback, Arena arena) {
        try {
            MethodHandle run = MethodHandles.lookup().findVirtual(Callback.class, "run", CALLBACK.toMethodType());
            return Linker.nativeLinker()
                    .upcallStub(run.bindTo(callback), CALLBACK, arena)
                    .address();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("a callback does not fit its descriptor", e);
        }
    }
}
