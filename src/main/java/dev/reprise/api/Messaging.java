package dev.reprise.api;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.lang.foreign.MemorySegment;
import java.util.Optional;

/**
 * The messages of a {@link Communicator}, which any threads may send and receive at once. Those from one rank match in
 * the order sent, and receives in the order posted. They never match a collective's traffic. A rank may send to itself,
 * and a call with {@link Communicator#NO_RANK} is done at once.
 *
 * <p>A message that is too long, or of another type, is a {@link MismatchException} at its receiver; {@code BYTE} fits
 * anything. Cancelling or interrupting a call withdraws that call alone, unless it has matched. A failure ends only the
 * messages of the failed rank, and a receive or probe from any source throws once for each failed member. Not for
 * outside implementation.
 */
public interface Messaging {
    /**
     * Sends a message, and returns when its buffer may be reused. That may be only once it has been received.
     *
     * @param data what to send
     * @param type the type of its elements
     * @param to the receiver
     * @param tag 0 or more
     */
    void send(MemorySegment data, Datatype type, int to, int tag);

    /**
     * {@return a send, under way}
     *
     * @param data what to send
     * @param type the type of its elements
     * @param to the receiver
     * @param tag 0 or more
     */
    Request<Void> isend(MemorySegment data, Datatype type, int to, int tag);

    /**
     * {@return a send that is done only once a receive has matched it}
     *
     * @param data what to send
     * @param type the type of its elements
     * @param to the receiver
     * @param tag 0 or more
     */
    Request<Void> isendSynchronous(MemorySegment data, Datatype type, int to, int tag);

    /**
     * {@return the sender, tag and length of a message, once it has been received}
     *
     * @param into where the message goes; it may be shorter
     * @param type the type of its elements
     * @param from the sender, or {@link Communicator#ANY_SOURCE}
     * @param tag its tag, or {@link Communicator#ANY_TAG}
     */
    @CanIgnoreReturnValue
    Status receive(MemorySegment into, Datatype type, int from, int tag);

    /**
     * {@return a receive, under way}
     *
     * @param into where the message goes; it may be shorter
     * @param type the type of its elements
     * @param from the sender, or {@link Communicator#ANY_SOURCE}
     * @param tag its tag, or {@link Communicator#ANY_TAG}
     */
    Request<Status> ireceive(MemorySegment into, Datatype type, int from, int tag);

    /**
     * {@return a message of any length, once it has been received}
     *
     * @param type the type of its elements
     * @param from the sender, or {@link Communicator#ANY_SOURCE}
     * @param tag its tag, or {@link Communicator#ANY_TAG}
     */
    default Message receive(Datatype type, int from, int tag) {
        return ireceive(type, from, tag).await();
    }

    /**
     * {@return the receive of a message of any length, under way}
     *
     * @param type the type of its elements
     * @param from the sender, or {@link Communicator#ANY_SOURCE}
     * @param tag its tag, or {@link Communicator#ANY_TAG}
     */
    Request<Message> ireceive(Datatype type, int from, int tag);

    /**
     * {@return the receive of a message that has arrived, or nothing if none has} Unlike a probe and a receive, it
     * cannot lose the message to another thread. The result is a request because a large message's data may still be
     * at its sender, and this call never waits.
     *
     * @param type the type of its elements
     * @param from the sender, or {@link Communicator#ANY_SOURCE}
     * @param tag its tag, or {@link Communicator#ANY_TAG}
     */
    Optional<Request<Message>> tryReceive(Datatype type, int from, int tag);

    /**
     * {@return what the next such receive would find, once there is such a message}
     *
     * @param from the sender, or {@link Communicator#ANY_SOURCE}
     * @param tag its tag, or {@link Communicator#ANY_TAG}
     */
    Status probe(int from, int tag);

    /**
     * {@return what the next such receive would find, or nothing if no such message has arrived}
     *
     * @param from the sender, or {@link Communicator#ANY_SOURCE}
     * @param tag its tag, or {@link Communicator#ANY_TAG}
     */
    Optional<Status> tryProbe(int from, int tag);

    /**
     * Sends a view's elements in their order, and returns when they may be changed.
     *
     * @param data what to send
     * @param to the receiver
     * @param tag 0 or more
     */
    default void send(View data, int to, int tag) {
        isend(data, to, tag).await();
    }

    /**
     * {@return the send of a view, under way}
     *
     * @param data what to send
     * @param to the receiver
     * @param tag 0 or more
     */
    Request<Void> isend(View data, int to, int tag);

    /**
     * {@return the sender, tag and length of a message, once it is in a view}
     *
     * @param into where the message goes; it may be shorter
     * @param from the sender, or {@link Communicator#ANY_SOURCE}
     * @param tag its tag, or {@link Communicator#ANY_TAG}
     */
    @CanIgnoreReturnValue
    default Status receive(View into, int from, int tag) {
        return ireceive(into, from, tag).await();
    }

    /**
     * {@return a receive into a view, under way}
     *
     * @param into where the message goes; it may be shorter
     * @param from the sender, or {@link Communicator#ANY_SOURCE}
     * @param tag its tag, or {@link Communicator#ANY_TAG}
     */
    Request<Status> ireceive(View into, int from, int tag);

    /**
     * Sends an array, and returns when it may be reused.
     *
     * @param data what to send
     * @param to the receiver
     * @param tag 0 or more
     */
    default void send(byte[] data, int to, int tag) {
        send(MemorySegment.ofArray(data), Datatype.BYTE, to, tag);
    }

    /**
     * {@return the send of an array, under way}
     *
     * @param data what to send
     * @param to the receiver
     * @param tag 0 or more
     */
    default Request<Void> isend(byte[] data, int to, int tag) {
        return isend(MemorySegment.ofArray(data), Datatype.BYTE, to, tag);
    }

    /**
     * {@return the sender, tag and length of a message, once it is in an array}
     *
     * @param into where the message goes; it may be shorter
     * @param from the sender, or {@link Communicator#ANY_SOURCE}
     * @param tag its tag, or {@link Communicator#ANY_TAG}
     */
    @CanIgnoreReturnValue
    default Status receive(byte[] into, int from, int tag) {
        return receive(MemorySegment.ofArray(into), Datatype.BYTE, from, tag);
    }

    /**
     * {@return a receive into an array, under way}
     *
     * @param into where the message goes; it may be shorter
     * @param from the sender, or {@link Communicator#ANY_SOURCE}
     * @param tag its tag, or {@link Communicator#ANY_TAG}
     */
    default Request<Status> ireceive(byte[] into, int from, int tag) {
        return ireceive(MemorySegment.ofArray(into), Datatype.BYTE, from, tag);
    }

    /**
     * Sends an array, and returns when it may be reused.
     *
     * @param data what to send
     * @param to the receiver
     * @param tag 0 or more
     */
    default void send(short[] data, int to, int tag) {
        send(MemorySegment.ofArray(data), Datatype.SHORT, to, tag);
    }

    /**
     * {@return the send of an array, under way}
     *
     * @param data what to send
     * @param to the receiver
     * @param tag 0 or more
     */
    default Request<Void> isend(short[] data, int to, int tag) {
        return isend(MemorySegment.ofArray(data), Datatype.SHORT, to, tag);
    }

    /**
     * {@return the sender, tag and length of a message, once it is in an array}
     *
     * @param into where the message goes; it may be shorter
     * @param from the sender, or {@link Communicator#ANY_SOURCE}
     * @param tag its tag, or {@link Communicator#ANY_TAG}
     */
    @CanIgnoreReturnValue
    default Status receive(short[] into, int from, int tag) {
        return receive(MemorySegment.ofArray(into), Datatype.SHORT, from, tag);
    }

    /**
     * {@return a receive into an array, under way}
     *
     * @param into where the message goes; it may be shorter
     * @param from the sender, or {@link Communicator#ANY_SOURCE}
     * @param tag its tag, or {@link Communicator#ANY_TAG}
     */
    default Request<Status> ireceive(short[] into, int from, int tag) {
        return ireceive(MemorySegment.ofArray(into), Datatype.SHORT, from, tag);
    }

    /**
     * Sends an array, and returns when it may be reused.
     *
     * @param data what to send
     * @param to the receiver
     * @param tag 0 or more
     */
    default void send(int[] data, int to, int tag) {
        send(MemorySegment.ofArray(data), Datatype.INT, to, tag);
    }

    /**
     * {@return the send of an array, under way}
     *
     * @param data what to send
     * @param to the receiver
     * @param tag 0 or more
     */
    default Request<Void> isend(int[] data, int to, int tag) {
        return isend(MemorySegment.ofArray(data), Datatype.INT, to, tag);
    }

    /**
     * {@return the sender, tag and length of a message, once it is in an array}
     *
     * @param into where the message goes; it may be shorter
     * @param from the sender, or {@link Communicator#ANY_SOURCE}
     * @param tag its tag, or {@link Communicator#ANY_TAG}
     */
    @CanIgnoreReturnValue
    default Status receive(int[] into, int from, int tag) {
        return receive(MemorySegment.ofArray(into), Datatype.INT, from, tag);
    }

    /**
     * {@return a receive into an array, under way}
     *
     * @param into where the message goes; it may be shorter
     * @param from the sender, or {@link Communicator#ANY_SOURCE}
     * @param tag its tag, or {@link Communicator#ANY_TAG}
     */
    default Request<Status> ireceive(int[] into, int from, int tag) {
        return ireceive(MemorySegment.ofArray(into), Datatype.INT, from, tag);
    }

    /**
     * Sends an array, and returns when it may be reused.
     *
     * @param data what to send
     * @param to the receiver
     * @param tag 0 or more
     */
    default void send(long[] data, int to, int tag) {
        send(MemorySegment.ofArray(data), Datatype.LONG, to, tag);
    }

    /**
     * {@return the send of an array, under way}
     *
     * @param data what to send
     * @param to the receiver
     * @param tag 0 or more
     */
    default Request<Void> isend(long[] data, int to, int tag) {
        return isend(MemorySegment.ofArray(data), Datatype.LONG, to, tag);
    }

    /**
     * {@return the sender, tag and length of a message, once it is in an array}
     *
     * @param into where the message goes; it may be shorter
     * @param from the sender, or {@link Communicator#ANY_SOURCE}
     * @param tag its tag, or {@link Communicator#ANY_TAG}
     */
    @CanIgnoreReturnValue
    default Status receive(long[] into, int from, int tag) {
        return receive(MemorySegment.ofArray(into), Datatype.LONG, from, tag);
    }

    /**
     * {@return a receive into an array, under way}
     *
     * @param into where the message goes; it may be shorter
     * @param from the sender, or {@link Communicator#ANY_SOURCE}
     * @param tag its tag, or {@link Communicator#ANY_TAG}
     */
    default Request<Status> ireceive(long[] into, int from, int tag) {
        return ireceive(MemorySegment.ofArray(into), Datatype.LONG, from, tag);
    }

    /**
     * Sends an array, and returns when it may be reused.
     *
     * @param data what to send
     * @param to the receiver
     * @param tag 0 or more
     */
    default void send(float[] data, int to, int tag) {
        send(MemorySegment.ofArray(data), Datatype.FLOAT, to, tag);
    }

    /**
     * {@return the send of an array, under way}
     *
     * @param data what to send
     * @param to the receiver
     * @param tag 0 or more
     */
    default Request<Void> isend(float[] data, int to, int tag) {
        return isend(MemorySegment.ofArray(data), Datatype.FLOAT, to, tag);
    }

    /**
     * {@return the sender, tag and length of a message, once it is in an array}
     *
     * @param into where the message goes; it may be shorter
     * @param from the sender, or {@link Communicator#ANY_SOURCE}
     * @param tag its tag, or {@link Communicator#ANY_TAG}
     */
    @CanIgnoreReturnValue
    default Status receive(float[] into, int from, int tag) {
        return receive(MemorySegment.ofArray(into), Datatype.FLOAT, from, tag);
    }

    /**
     * {@return a receive into an array, under way}
     *
     * @param into where the message goes; it may be shorter
     * @param from the sender, or {@link Communicator#ANY_SOURCE}
     * @param tag its tag, or {@link Communicator#ANY_TAG}
     */
    default Request<Status> ireceive(float[] into, int from, int tag) {
        return ireceive(MemorySegment.ofArray(into), Datatype.FLOAT, from, tag);
    }

    /**
     * Sends an array, and returns when it may be reused.
     *
     * @param data what to send
     * @param to the receiver
     * @param tag 0 or more
     */
    default void send(double[] data, int to, int tag) {
        send(MemorySegment.ofArray(data), Datatype.DOUBLE, to, tag);
    }

    /**
     * {@return the send of an array, under way}
     *
     * @param data what to send
     * @param to the receiver
     * @param tag 0 or more
     */
    default Request<Void> isend(double[] data, int to, int tag) {
        return isend(MemorySegment.ofArray(data), Datatype.DOUBLE, to, tag);
    }

    /**
     * {@return the sender, tag and length of a message, once it is in an array}
     *
     * @param into where the message goes; it may be shorter
     * @param from the sender, or {@link Communicator#ANY_SOURCE}
     * @param tag its tag, or {@link Communicator#ANY_TAG}
     */
    @CanIgnoreReturnValue
    default Status receive(double[] into, int from, int tag) {
        return receive(MemorySegment.ofArray(into), Datatype.DOUBLE, from, tag);
    }

    /**
     * {@return a receive into an array, under way}
     *
     * @param into where the message goes; it may be shorter
     * @param from the sender, or {@link Communicator#ANY_SOURCE}
     * @param tag its tag, or {@link Communicator#ANY_TAG}
     */
    default Request<Status> ireceive(double[] into, int from, int tag) {
        return ireceive(MemorySegment.ofArray(into), Datatype.DOUBLE, from, tag);
    }
}
