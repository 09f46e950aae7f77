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
            handle(MethodHandles.lookup(), ToIntFunction.class, "applyAsInt", int.class, Object.class);
    private static MethodHandle pair =
            handle(MethodHandles.lookup(), BiConsumer.class, "accept", void.class, Object.class, Object.class);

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

    /** For what a handle has thrown. */
    public static RuntimeException unchecked(Throwable thrown) {
        Throwables.throwIfUnchecked(thrown);
        return new UndeclaredThrowableException(thrown);
    }

    /** For a call of another shape. It must be kept in a field that is not both static and final. */
    public static MethodHandle handle(
            MethodHandles.Lookup lookup, Class<?> type, String name, Class<?> result, Class<?>... parameters) {
        try {
            return lookup.findVirtual(type, name, MethodType.methodType(result, parameters));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(type + " has no " + name, e);
        }
    }
}
