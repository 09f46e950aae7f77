package dev.reprise.api;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CheckReturnValue;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The factories of {@link Collective} that take arrays in place of segments and a type. Both arrays of a call are of
 * one of {@code byte}, {@code short}, {@code int}, {@code long}, {@code float} and {@code double}. One that a rank does
 * not use may be null. Shorts are {@link Datatype#SHORT}; 16-bit floats take the forms that name a type.
 */
@CheckReturnValue
public abstract sealed class ArrayCollectives permits Collective {
    ArrayCollectives() {}

    /**
     * {@return an {@code allreduce} of arrays}
     *
     * @param <A> an array type
     * @param send this rank's values
     * @param recv where the result goes
     * @param op how values combine
     */
    public static <A> Collective allreduce(A send, A recv, Op op) {
        return Collective.allreduce(memory(send), memory(recv), type(send, recv), op);
    }

    /**
     * {@return a {@code reduce} of arrays}
     *
     * @param <A> an array type
     * @param send this rank's values
     * @param recv where the result goes
     * @param op how values combine
     * @param root the root's rank
     */
    public static <A> Collective reduce(A send, @Nullable A recv, Op op, int root) {
        return Collective.reduce(memory(send), memory(recv), type(send, recv), op, root);
    }

    /**
     * {@return a {@code scan} of arrays}
     *
     * @param <A> an array type
     * @param send this rank's values
     * @param recv where the result goes
     * @param op how values combine
     */
    public static <A> Collective scan(A send, A recv, Op op) {
        return Collective.scan(memory(send), memory(recv), type(send, recv), op);
    }

    /**
     * {@return an {@code exclusiveScan} of arrays}
     *
     * @param <A> an array type
     * @param send this rank's values
     * @param recv where the result goes
     * @param op how values combine
     */
    public static <A> Collective exclusiveScan(A send, @Nullable A recv, Op op) {
        return Collective.exclusiveScan(memory(send), memory(recv), type(send, recv), op);
    }

    /**
     * {@return a {@code reduceScatter} of arrays}
     *
     * @param <A> an array type
     * @param send this rank's values
     * @param recv where the result goes
     * @param op how values combine
     */
    public static <A> Collective reduceScatter(A send, A recv, Op op) {
        return Collective.reduceScatter(memory(send), memory(recv), type(send, recv), op);
    }

    /**
     * {@return a {@code reduceScatterv} of arrays}
     *
     * @param <A> an array type
     * @param send this rank's values
     * @param sent the blocks of {@code send}
     * @param recv where the result goes
     * @param op how values combine
     */
    public static <A> Collective reduceScatterv(A send, Blocks sent, A recv, Op op) {
        return Collective.reduceScatterv(memory(send), sent, memory(recv), type(send, recv), op);
    }

    /**
     * {@return an {@code allgather} of arrays}
     *
     * @param <A> an array type
     * @param send this rank's values
     * @param recv where the result goes
     */
    public static <A> Collective allgather(A send, A recv) {
        return Collective.allgather(memory(send), memory(recv), type(send, recv));
    }

    /**
     * {@return an {@code allgatherv} of arrays}
     *
     * @param <A> an array type
     * @param send this rank's values
     * @param recv where the result goes
     * @param received the blocks of {@code recv}
     */
    public static <A> Collective allgatherv(A send, A recv, Blocks received) {
        return Collective.allgatherv(memory(send), memory(recv), received, type(send, recv));
    }

    /**
     * {@return a {@code gather} of arrays}
     *
     * @param <A> an array type
     * @param send this rank's values
     * @param recv where the result goes
     * @param root the root's rank
     */
    public static <A> Collective gather(A send, @Nullable A recv, int root) {
        return Collective.gather(memory(send), memory(recv), type(send, recv), root);
    }

    /**
     * {@return a {@code gatherv} of arrays}
     *
     * @param <A> an array type
     * @param send this rank's values
     * @param recv where the result goes
     * @param received the blocks of {@code recv}
     * @param root the root's rank
     */
    public static <A> Collective gatherv(A send, @Nullable A recv, @Nullable Blocks received, int root) {
        return Collective.gatherv(memory(send), memory(recv), received, type(send, recv), root);
    }

    /**
     * {@return a {@code scatter} of arrays}
     *
     * @param <A> an array type
     * @param send this rank's values
     * @param recv where the result goes
     * @param root the root's rank
     */
    public static <A> Collective scatter(@Nullable A send, A recv, int root) {
        return Collective.scatter(memory(send), memory(recv), type(send, recv), root);
    }

    /**
     * {@return a {@code scatterv} of arrays}
     *
     * @param <A> an array type
     * @param send this rank's values
     * @param sent the blocks of {@code send}
     * @param recv where the result goes
     * @param root the root's rank
     */
    public static <A> Collective scatterv(@Nullable A send, @Nullable Blocks sent, A recv, int root) {
        return Collective.scatterv(memory(send), sent, memory(recv), type(send, recv), root);
    }

    /**
     * {@return an {@code alltoall} of arrays}
     *
     * @param <A> an array type
     * @param send this rank's values
     * @param recv where the result goes
     */
    public static <A> Collective alltoall(A send, A recv) {
        return Collective.alltoall(memory(send), memory(recv), type(send, recv));
    }

    /**
     * {@return an {@code alltoallv} of arrays}
     *
     * @param <A> an array type
     * @param send this rank's values
     * @param sent the blocks of {@code send}
     * @param recv where the result goes
     * @param received the blocks of {@code recv}
     */
    public static <A> Collective alltoallv(A send, Blocks sent, A recv, Blocks received) {
        return Collective.alltoallv(memory(send), sent, memory(recv), received, type(send, recv));
    }

    private static MemorySegment memory(@Nullable Object array) {
        return switch (array) {
            case null -> MemorySegment.NULL;
            case byte[] values -> MemorySegment.ofArray(values);
            case short[] values -> MemorySegment.ofArray(values);
            case int[] values -> MemorySegment.ofArray(values);
            case long[] values -> MemorySegment.ofArray(values);
            case float[] values -> MemorySegment.ofArray(values);
            case double[] values -> MemorySegment.ofArray(values);
            default -> throw notAnArray(array);
        };
    }

    private static Datatype type(@Nullable Object send, @Nullable Object recv) {
        if (send != null && recv != null && send.getClass() != recv.getClass()) {
            throw new IllegalArgumentException(
                    "the send buffer is a " + send.getClass().getSimpleName() + ", but the receive buffer a "
                            + recv.getClass().getSimpleName());
        }
        Object array = requireNonNull(send != null ? send : recv, "both arrays are null");
        return switch (array) {
            case byte[] _ -> Datatype.BYTE;
            case short[] _ -> Datatype.SHORT;
            case int[] _ -> Datatype.INT;
            case long[] _ -> Datatype.LONG;
            case float[] _ -> Datatype.FLOAT;
            case double[] _ -> Datatype.DOUBLE;
            default -> throw notAnArray(array);
        };
    }

    private static IllegalArgumentException notAnArray(Object buffer) {
        return new IllegalArgumentException("a " + buffer.getClass().getSimpleName()
                + " is not an array of numbers; a segment needs a Datatype beside it, and a java.nio buffer"
                + " becomes one through NioBuffers.segmentOf");
    }
}
