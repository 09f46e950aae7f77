package dev.reprise.internal.values;

import static java.lang.invoke.MethodType.methodType;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import dev.reprise.api.Codec;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/**
 * A codec as two method handles, which can be joined into larger ones without boxing a number. The JIT compiles a
 * handle that is called often as one unit, so a record of numbers costs about what hand-written code does.
 *
 * @param writer takes the value and a {@link DataOutput}
 * @param reader takes a {@link DataInput} and returns the value
 */
record HandleCodec(MethodHandle writer, MethodHandle reader) implements Codec<Object> {
    private static final MethodType WRITE = methodType(void.class, Object.class, DataOutput.class);
    private static final MethodType READ = methodType(Object.class, DataInput.class);

    HandleCodec {
        writer = writer.asType(WRITE);
        reader = reader.asType(READ);
    }

    static HandleCodec ofPrimitive(Class<?> type) {
        return new HandleCodec(primitiveWriter(type), primitiveReader(type));
    }

    /** Writes a part of the given type: a primitive directly, and any other through its codec. */
    static MethodHandle writerOf(Class<?> type, Codec<Object> codec) {
        return type.isPrimitive()
                ? primitiveWriter(type)
                : find(Codec.class, "write", WRITE).bindTo(codec).asType(WRITE.changeParameterType(0, type));
    }

    static MethodHandle readerOf(Class<?> type, Codec<Object> codec) {
        return type.isPrimitive()
                ? primitiveReader(type)
                : find(Codec.class, "read", READ).bindTo(codec).asType(READ.changeReturnType(type));
    }

    private static MethodHandle primitiveWriter(Class<?> type) {
        Class<?> taken = type == byte.class || type == short.class || type == char.class ? int.class : type;
        MethodHandle write = find(DataOutput.class, "write" + capitalised(type), methodType(void.class, taken))
                .asType(methodType(void.class, DataOutput.class, type));
        return MethodHandles.permuteArguments(write, WRITE.changeParameterType(0, type), 1, 0);
    }

    private static MethodHandle primitiveReader(Class<?> type) {
        return find(DataInput.class, "read" + capitalised(type), methodType(type));
    }

    private static String capitalised(Class<?> type) {
        return Ascii.toUpperCase(type.getName().charAt(0)) + type.getName().substring(1);
    }

    private static MethodHandle find(Class<?> owner, String name, MethodType type) {
        try {
            return MethodHandles.lookup().findVirtual(owner, name, type);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(owner.getName() + " has no " + name, e);
        }
    }

    @Override
    public void write(Object value, DataOutput out) throws IOException {
        try {
            writer.invokeExact(value, out);
        } catch (Throwable thrown) {
            throw rethrown(thrown);
        }
    }

    @Override
    public Object read(DataInput in) throws IOException {
        try {
            return (Object) reader.invokeExact(in);
        } catch (Throwable thrown) {
            throw rethrown(thrown);
        }
    }

    /** Other languages let a constructor or an accessor throw any checked exception. */
    private static IOException rethrown(Throwable thrown) {
        Throwables.throwIfUnchecked(thrown);
        return thrown instanceof IOException io ? io : new IOException(thrown);
    }
}
