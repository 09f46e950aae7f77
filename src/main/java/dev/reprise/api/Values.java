package dev.reprise.api;

import static java.util.Objects.requireNonNull;

import dev.reprise.internal.values.ValueCollective;
import dev.reprise.internal.values.ValueMessages;
import java.util.Collection;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A communicator's messages and collectives for objects, which travel through a {@link Codec}. Get one from {@link
 * Communicator#values}. It holds no resource, and any thread may use it.
 *
 * <p>Results are always copies, even of this rank's own values, and lists are the caller's to change. The collectives
 * take their place in the order of the communicator's one-shot calls. If a codec or a function throws in one of them,
 * every rank gets a {@link RepriseException} that names the rank and what it threw. Ranks whose types differ get a
 * {@link MismatchException}; codecs that programs implement all count as one type. The communicator still works after
 * either. In one call a rank can send 16 GiB and receive 16 GiB, if its heap holds them.
 *
 * @param <T> the type of the values
 */
public final class Values<T> {
    private final Communicator communicator;
    private final Codec<T> codec;
    private final ValueMessages<T> messages;

    Values(Communicator communicator, Codec<T> codec) {
        this.communicator = communicator;
        this.codec = requireNonNull(codec, "codec");
        messages = new ValueMessages<>(communicator, codec);
    }

    /**
     * Sends a value as one {@linkplain Messaging message}. A large one may wait until it has been received.
     *
     * @param value what to send
     * @param to the receiver
     * @param tag 0 or more
     * @throws RepriseException if the codec throws, and then nothing is sent
     */
    public void send(T value, int to, int tag) {
        messages.send(value, to, tag);
    }

    /**
     * {@return the value of the next matching message, once it has been received}
     *
     * @param from the sender, or {@link Communicator#ANY_SOURCE}
     * @param tag its tag, or {@link Communicator#ANY_TAG}
     * @throws MismatchException if the message holds anything but a value of this type; it is dropped
     */
    public T receive(int from, int tag) {
        return messages.receive(from, tag);
    }

    /**
     * {@return the root's value}
     *
     * @param value read only on the root, so the other ranks may give null
     * @param root the root
     */
    public T broadcast(@Nullable T value, int root) {
        return call("broadcast").broadcast(() -> requireNonNull(value, "the root's value is null"), root);
    }

    /**
     * {@return all ranks' values in rank order on the root, and an empty list on the others}
     *
     * @param value this rank's
     * @param root the root
     */
    public List<T> gather(T value, int root) {
        return call("gather").gather(value, root);
    }

    /**
     * {@return all ranks' values, in rank order}
     *
     * @param value this rank's
     */
    public List<T> allgather(T value) {
        return call("allgather").allgather(value);
    }

    /**
     * {@return all ranks' values, combined from left to right in rank order} Rank 0 gathers and combines them, so every
     * rank gets the same result.
     *
     * @param value this rank's
     * @param combine gets copies, so it may change and return either argument
     */
    public T allreduce(T value, BinaryOperator<T> combine) {
        ValueCollective<T> call = call("allreduce");
        List<T> all = call.gather(value, 0);
        return call.broadcast(() -> all.stream().reduce(combine).orElseThrow(), 0);
    }

    /**
     * {@return the values that all ranks sent to this one} They are ordered by source rank, and then as they were
     * given.
     *
     * @param values what this rank gives
     * @param rankOf tells the rank to which a value goes; one out of range fails the call on every rank
     */
    public List<T> shuffle(Collection<T> values, ToIntFunction<T> rankOf) {
        return call("shuffle").shuffle(values, rankOf);
    }

    private ValueCollective<T> call(String name) {
        return new ValueCollective<>(communicator, codec, name);
    }
}
