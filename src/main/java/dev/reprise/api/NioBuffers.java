package dev.reprise.api;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.errorprone.annotations.CheckReturnValue;
import dev.reprise.internal.types.MemoryTypes;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/**
 * The way between segments and the buffers of {@code java.nio}, with no copy. Reprise computes in the machine's byte
 * order, while a {@code ByteBuffer} is big-endian until it is told otherwise. A segment does not remember its buffer's
 * order, so this is the only place where that can be checked.
 */
@CheckReturnValue
public final class NioBuffers {
    private record Contents(Datatype type, ByteOrder order) {}

    private NioBuffers() {}

    /**
     * {@return a buffer's memory, from its position to its limit}
     *
     * @param buffer in the machine's byte order, unless the type is {@code BYTE}
     * @param type what the memory will be used as
     * @throws IllegalArgumentException if the buffer has the other byte order, or elements of another type
     */
    public static MemorySegment segmentOf(Buffer buffer, Datatype type) {
        Contents contents = switch (buffer) {
            case ByteBuffer values -> new Contents(Datatype.BYTE, values.order());
            case CharBuffer values -> new Contents(Datatype.SHORT, values.order());
            case ShortBuffer values -> new Contents(Datatype.SHORT, values.order());
            case IntBuffer values -> new Contents(Datatype.INT, values.order());
            case LongBuffer values -> new Contents(Datatype.LONG, values.order());
            case FloatBuffer values -> new Contents(Datatype.FLOAT, values.order());
            case DoubleBuffer values -> new Contents(Datatype.DOUBLE, values.order());
        };
        checkArgument(
                MemoryTypes.fits(contents.type, type),
                "the buffer holds %s, which contradicts the datatype %s",
                contents.type,
                type);
        checkArgument(
                type == Datatype.BYTE || contents.order.equals(ByteOrder.nativeOrder()),
                "the buffer is %s, and the machine %s; call order(ByteOrder.nativeOrder()) on the ByteBuffer before"
                        + " filling it, and again after slice() or duplicate()",
                contents.order,
                ByteOrder.nativeOrder());
        return MemorySegment.ofBuffer(buffer);
    }

    /**
     * {@return a buffer over some memory, in the machine's byte order}
     *
     * @param memory native, or a {@code byte[]}, and shorter than 2 GiB
     */
    public static ByteBuffer bufferOf(MemorySegment memory) {
        return memory.asByteBuffer().order(ByteOrder.nativeOrder());
    }
}
