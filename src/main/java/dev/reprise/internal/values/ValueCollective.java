package dev.reprise.internal.values;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.reprise.api.Datatype.BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import dev.reprise.api.Codec;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Op;
import dev.reprise.api.RepriseException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One rank's part in one collective of values. Each has the same steps:
 *
 * <pre>
 * encode, swap sizes, allocate, AGREE, move the bytes, decode, AGREE
 * </pre>
 *
 * A rank on which a local step throws goes on with nothing as far as the next agreement, where all ranks learn of it.
 * So nobody waits for a rank that has given up, and either all ranks return or all throw.
 *
 * <p>The collective that moves the bytes is named after the values' type. The engine compares names, and so finds and
 * reports ranks whose types differ.
 *
 * <p>A block is its values and then their count as an int, or has no bytes if it has no values.
 */
public final class ValueCollective<T> {
    private static final int MOST_CAUSE_CHARS = 1000;

    private final Communicator communicator;
    private final Codec<T> codec;
    private final String call;
    private @Nullable Throwable failure;

    public ValueCollective(Communicator communicator, Codec<T> codec, String call) {
        this.communicator = communicator;
        this.codec = codec;
        this.call = call;
    }

    /** Only the root asks for the value, and all ranks are told if that throws. */
    public T broadcast(Supplier<T> value, int root) {
        boolean atRoot = communicator.rank() == root;
        List<T> values = move(
                pack(() -> atRoot ? encode(value.get()) : Packed.empty(1), 1),
                1,
                (sent, received) -> {
                    received[0] = sent[0];
                    return Collective.broadcast(received, root);
                },
                (sent, received) -> Collective.broadcast(received.data().copyFrom(sent.data()), BYTE, root));
        return values.getFirst();
    }

    public List<T> gather(T value, int root) {
        return move(
                pack(() -> encode(value), 1),
                communicator.size(),
                (sent, received) -> Collective.gather(sent, received, root),
                (sent, received) -> Collective.gatherv(sent.data(), received.data(), received.blocks(), BYTE, root));
    }

    public List<T> allgather(T value) {
        return move(
                pack(() -> encode(value), 1),
                communicator.size(),
                Collective::allgather,
                (sent, received) -> Collective.allgatherv(sent.data(), received.data(), received.blocks(), BYTE));
    }

    public List<T> shuffle(Collection<T> values, ToIntFunction<T> rankOf) {
        int ranks = communicator.size();
        return move(
                pack(() -> encode(values, rankOf, ranks), ranks),
                ranks,
                Collective::alltoall,
                (sent, received) ->
                        Collective.alltoallv(sent.data(), sent.blocks(), received.data(), received.blocks(), BYTE));
    }

    private List<T> move(
            Packed sent,
            int sources,
            BiFunction<long[], long[], Collective> ofSizes,
            BiFunction<Packed, Packed, Collective> ofBytes) {
        long[] sizes = new long[sources];
        run(ofSizes.apply(sent.sizes(), sizes), "values");
        Packed received = pack(() -> Packed.allocate(sizes), sources);
        agree();
        run(ofBytes.apply(sent, received), TypeCodec.nameOf(codec));
        List<T> values = attempt(() -> decode(received), List.of());
        agree();
        return values;
    }

    private Packed encode(T value) throws IOException {
        return encode(Collections.singleton(value), _ -> 0, 1);
    }

    private Packed encode(Collection<T> values, ToIntFunction<T> rankOf, int ranks) throws IOException {
        Encoder[] blocks = new Encoder[ranks];
        Arrays.setAll(blocks, _ -> new Encoder());
        int[] counts = new int[ranks];
        for (T value : values) {
            int rank = rankOf.applyAsInt(value);
            checkArgument(rank >= 0 && rank < ranks, "rankOf gave %s, which is not in 0..%s", rank, ranks - 1);
            codec.write(value, blocks[rank]);
            counts[rank]++;
        }
        for (int rank = 0; rank < ranks; rank++) {
            if (counts[rank] > 0) {
                blocks[rank].writeInt(counts[rank]);
            }
        }
        return Packed.of(blocks);
    }

    private List<T> decode(Packed received) throws IOException {
        ArrayList<T> values = new ArrayList<>();
        for (int source = 0; source < received.blocks().size(); source++) {
            MemorySegment block = received.block(source);
            if (block.byteSize() > 0) {
                long end = block.byteSize() - Integer.BYTES;
                int count = new Decoder(block.asSlice(end)).readInt();
                values.ensureCapacity(values.size() + (int) Math.clamp(count, 0, end));
                Decoder in = new Decoder(block.asSlice(0, end));
                for (int i = 0; i < count; i++) {
                    values.add(codec.read(in));
                }
                in.requireEnd();
            }
        }
        return values;
    }

    private Packed pack(Callable<Packed> step, int blocks) {
        return attempt(step, Packed.empty(blocks));
    }

    /** Errors count too: a full heap or a cyclic value must not leave the peers waiting. */
    private <R> R attempt(Callable<R> step, R nothing) {
        if (failure == null) {
            try {
                return step.call();
            } catch (Exception | Error e) {
                failure = e;
            }
        }
        return nothing;
    }

    /** If a step has thrown on any rank, this throws on all, with what was thrown on the lowest such rank. */
    private void agree() {
        long[] lowest = {failure == null ? communicator.size() : communicator.rank()};
        run(Collective.allreduce(lowest, Op.MIN), "values");
        int failed = (int) lowest[0];
        if (failed == communicator.size()) {
            return;
        }
        byte[] cause = (failure == null ? "" : describe(failure)).getBytes(UTF_8);
        int[] length = {cause.length};
        run(Collective.broadcast(length, failed), "values");
        cause = Arrays.copyOf(cause, length[0]);
        run(Collective.broadcast(cause, failed), "values");
        String message = call + " of values: on rank " + failed + ", " + new String(cause, UTF_8);
        throw failure == null ? new RepriseException(message) : new RepriseException(message, failure);
    }

    /** The peers are waiting for this text, so it comes even if the causes form a loop or a toString throws. */
    private static String describe(Throwable thrown) {
        String text = thrown.getClass().getName();
        try {
            text = requireNonNull(thrown.toString());
            String root = Throwables.getRootCause(thrown).toString();
            text = text.contains(root) ? text : text + ", caused by " + root;
        } catch (RuntimeException | Error e) {
            text += " (describing it threw " + e.getClass().getName() + ")";
        }
        return Ascii.truncate(text, MOST_CAUSE_CHARS, "...");
    }

    private void run(Collective step, String subject) {
        try {
            communicator.run(step.withName(call + " of " + subject));
        } catch (RuntimeException e) {
            if (failure != null) {
                e.addSuppressed(failure);
            }
            throw e;
        }
    }
}
