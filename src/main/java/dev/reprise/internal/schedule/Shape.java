package dev.reprise.internal.schedule;

import dev.reprise.api.Blocks;
import dev.reprise.internal.wire.WireReader;
import dev.reprise.internal.wire.WireWriter;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * One rank's buffers, as far as a schedule cares. They have been checked against the collective's rules.
 *
 * @param elementBytes the unit of the blocks' counts and displacements
 * @param input empty where the rank sends nothing; for a broadcast, the buffer on every rank
 * @param output empty where the rank receives nothing; for a broadcast, the buffer on every rank
 * @param inPlaceShift present if input byte {@code i} is the same memory as output byte {@code i + shift}. It is 0 for
 *     the same buffer; in a gather or an allgather the input may be the rank's own block of the output, and in a
 *     scatter or a reduce-scatter the output may be its own block of the input, or in a reduce-scatter the input's
 *     start. If absent, no input and output blocks overlap
 */
public record Shape(int rank, int elementBytes, Side input, Side output, OptionalLong inPlaceShift) {
    public static Shape read(WireReader in) {
        int rank = in.getInt();
        int elementBytes = in.getInt();
        Side input = Side.read(in);
        Side output = Side.read(in);
        OptionalLong shift = in.getBoolean() ? OptionalLong.of(in.getLong()) : OptionalLong.empty();
        return new Shape(rank, elementBytes, input, output, shift);
    }

    /** The same with an input that is {@link Form#CONVERTED}, and so out of its peers' reach. */
    public Shape convertingInput() {
        Side converted = new Side(input.bytes, input.blocks, false, Form.CONVERTED, null);
        return new Shape(rank, elementBytes, converted, output, inPlaceShift);
    }

    public void write(WireWriter out) {
        out.putInt(rank).putInt(elementBytes);
        input.write(out);
        output.write(out);
        out.putBoolean(inPlaceShift.isPresent());
        inPlaceShift.ifPresent(out::putLong);
    }

    /** How the bytes that a schedule names lie in a buffer. */
    public enum Form {
        FLAT,
        /** In several runs. They can be pulled or pushed, but a staged fragment is gathered first. */
        SCATTERED,
        /** As other values, which binding scales or rounds as they are read. Only an input says so. */
        CONVERTED
    }

    /**
     * One buffer.
     *
     * @param blocks one for each rank, also where all are equal; null if the buffer is one whole
     * @param allocated whether peers and transports can reach it. Otherwise only Copy and Reduce steps of this rank may
     *     touch it, and a Put to a peer that is mapped
     * @param edges only in an exchange, whose buffer is its views, as if they were packed one after the other
     */
    public record Side(
            long bytes,
            @Nullable Blocks blocks,
            boolean allocated,
            Form form,
            @Nullable List<PackedEdge> edges) {
        public static final Side UNUSED = new Side(0, null, true);

        public Side(long bytes, @Nullable Blocks blocks, boolean allocated) {
            this(bytes, blocks, allocated, Form.FLAT, null);
        }

        /** The sends or the receives of an exchange. */
        public static Side of(List<PackedEdge> edges) {
            long bytes = edges.isEmpty()
                    ? 0
                    : edges.getLast().offset() + edges.getLast().bytes();
            return new Side(bytes, null, edges.stream().anyMatch(PackedEdge::reachable), Form.FLAT, edges);
        }

        private static Side read(WireReader in) {
            long bytes = in.getLong();
            boolean allocated = in.getBoolean();
            return new Side(bytes, in.getBoolean() ? Blocks.of(in.getLongs(), in.getLongs()) : null, allocated);
        }

        private void write(WireWriter out) {
            out.putLong(bytes).putBoolean(allocated).putBoolean(blocks != null);
            if (blocks != null) {
                long[] values = new long[blocks.size()];
                Arrays.setAll(values, blocks::count);
                out.putLongs(values);
                Arrays.setAll(values, blocks::displacement);
                out.putLongs(values);
            }
        }
    }
}
