package dev.reprise.internal.progress;

import com.google.common.base.Throwables;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.function.BiConsumer;
import java.util.function.ToIntFunction;

/**
 * Calls that the JIT does not inline. Left alone, it compiles all from the user's loop down to the socket as one unit,
 * on the rank's own core, and begins again whenever a new size takes a new branch. All ranks wait meanwhile. It cannot
 * see through a method handle that is not a constant, so each call here begins a small unit, at the cost of some
 * nanoseconds.
 */
@SuppressWarnings({"FieldCanBeFinal", "NonFinalStaticField"})
public final class Boundary {
    private static MethodHandle count =
            handle(ToIntFunction.class, "applyAsInt", MethodType.methodType(int.class, Object.class));
    private static MethodHandle pair =
            handle(BiConsumer.class, "accept", MethodType.methodType(void.class, Object.class, Object.class));

    private Boundary() {}

    /** The method must capture nothing, or the call would allocate. */
    public static <T> int call(ToIntFunction<T> method, T target) {
        try {
            return (int) count.invokeExact(method, target);
        } catch (Throwable thrown) {
            throw unchecked(thrown);
        }
    }

    public static <T, U> void call(BiConsumer<T, U> method, T target, U argument) {
        try {
            pair.invokeExact(method, target, argument);
        } catch (Throwable thrown) {
            throw unchecked(thrown);
        }
    }

    private static RuntimeException unchecked(Throwable thrown) {
        Throwables.throwIfUnchecked(thrown);
        return new UndeclaredThrowableException(thrown);
    }

    private static MethodHandle handle(Class<?> type, String name, MethodType signature) {
        try {
            return MethodHandles.publicLookup().findVirtual(type, name, signature);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(type + " has no " + name, e);
        }
    }
}
