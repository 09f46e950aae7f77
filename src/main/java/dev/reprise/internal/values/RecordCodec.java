package dev.reprise.internal.values;

import static java.lang.invoke.MethodType.methodType;
import static java.util.Objects.requireNonNull;

import dev.reprise.api.Codec;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes a record's components in their order, with nothing between them. */
final class RecordCodec implements Codec<Object> {
    private final Class<?> type;

    /** It is set late because a component's codec may refer to this one. {@link TypeCodec} publishes it safely. */
    private @Nullable HandleCodec handles;

    RecordCodec(Class<?> type) {
        this.type = type;
    }

    /** Takes the codec of each component. */
    void define(List<Codec<Object>> parts) {
        try {
            handles = new HandleCodec(writer(parts), reader(parts));
        } catch (ReflectiveOperationException | InaccessibleObjectException e) {
            throw new IllegalArgumentException(
                    "Reprise has no access to " + type.getName() + "; open its package to the module dev.reprise", e);
        }
    }

    private MethodHandle writer(List<Codec<Object>> parts) throws IllegalAccessException {
        RecordComponent[] components = type.getRecordComponents();
        MethodHandle rest = MethodHandles.empty(methodType(void.class, type, DataOutput.class));
        // A fold runs before its target, so the chain is built from the last component to the first.
        for (int i = components.length - 1; i >= 0; i--) {
            Method accessor = components[i].getAccessor();
            accessor.setAccessible(true);
            MethodHandle part = MethodHandles.filterArguments(
                    HandleCodec.writerOf(components[i].getType(), parts.get(i)),
                    0,
                    MethodHandles.lookup().unreflect(accessor));
            rest = MethodHandles.foldArguments(rest, part);
        }
        return rest;
    }

    private MethodHandle reader(List<Codec<Object>> parts) throws ReflectiveOperationException {
        Class<?>[] types = Arrays.stream(type.getRecordComponents())
                .map(RecordComponent::getType)
                .toArray(Class<?>[]::new);
        Constructor<?> canonical = type.getDeclaredConstructor(types);
        canonical.setAccessible(true);
        MethodHandle[] readers = new MethodHandle[types.length];
        Arrays.setAll(readers, i -> HandleCodec.readerOf(types[i], parts.get(i)));
        // The filters run from left to right, and all get the one input.
        MethodHandle filtered = MethodHandles.filterArguments(
                MethodHandles.lookup().unreflectConstructor(canonical).asFixedArity(), 0, readers);
        return MethodHandles.permuteArguments(filtered, methodType(type, DataInput.class), new int[types.length]);
    }

    @Override
    public void write(Object value, DataOutput out) throws IOException {
        requireNonNull(handles).write(value, out);
    }

    @Override
    public Object read(DataInput in) throws IOException {
        return requireNonNull(handles).read(in);
    }
}
