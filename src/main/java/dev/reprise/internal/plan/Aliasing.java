package dev.reprise.internal.plan;

import dev.reprise.api.Blocks;
import dev.reprise.internal.schedule.Shape;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.TreeMap;

/**
 * Judges how a call's buffers overlap. That is a matter of blocks, not segments: a halo exchange within one array is
 * legal.
 */
final class Aliasing {
    private Aliasing() {}

    /** Bytes of one block, counted from the start of the receive buffer. */
    private record Extent(long begin, long end, String buffer, int block) {
        @Override
        public String toString() {
            return block < 0 ? "the " + buffer + " buffer" : buffer + " block " + block;
        }
    }

    /**
     * Present if the call is in place: see {@link Shape#inPlaceShift}. Throws if its blocks overlap in any other way.
     */
    static OptionalLong inPlaceShift(BufferLayout layout, int rank, int elementBytes, boolean reduces) {
        BufferLayout.Side input = layout.input();
        BufferLayout.Side output = layout.output();
        if (output.blocks() != null) {
            requireApart(List.of(), extents(output, 0, elementBytes, "receive"));
        }
        if (input.memory().asOverlappingSlice(output.memory()).isEmpty()) {
            return OptionalLong.empty();
        }
        long shift = input.memory().address() - output.memory().address();
        if (shift == 0 && input.blocks() != null && output.blocks() == null && reduces) {
            // As in MPI, a reduce-scatter may leave its result at the start of its input.
            return OptionalLong.of(0);
        }
        if (isInPlace(input, output, shift, rank, elementBytes)) {
            if (input.blocks() != null && output.blocks() == null) {
                requireApart(List.of(), extents(input, shift, elementBytes, "send"));
            }
            return OptionalLong.of(shift);
        }
        requireApart(extents(input, shift, elementBytes, "send"), extents(output, 0, elementBytes, "receive"));
        return OptionalLong.empty();
    }

    static boolean isSameMemory(MemorySegment one, MemorySegment other) {
        return one.equals(other) && one.byteSize() == other.byteSize() && one.byteSize() > 0;
    }

    private static boolean isInPlace(
            BufferLayout.Side input, BufferLayout.Side output, long shift, int rank, int elementBytes) {
        Blocks sent = input.blocks();
        Blocks received = output.blocks();
        if (sent == null && received != null) {
            return isOwnBlock(input.memory(), shift, received, rank, elementBytes);
        }
        if (sent != null && received == null) {
            return isOwnBlock(output.memory(), -shift, sent, rank, elementBytes);
        }
        return shift == 0 && Objects.equals(sent, received);
    }

    private static boolean isOwnBlock(MemorySegment part, long offset, Blocks blocks, int rank, int elementBytes) {
        return part.byteSize() == blocks.count(rank) * elementBytes
                && offset == blocks.displacement(rank) * elementBytes;
    }

    private static List<Extent> extents(BufferLayout.Side side, long shift, int elementBytes, String buffer) {
        Blocks blocks = side.blocks();
        if (blocks == null) {
            return List.of(new Extent(shift, shift + side.memory().byteSize(), buffer, -1));
        }
        List<Extent> extents = new ArrayList<>();
        for (int block = 0; block < blocks.size(); block++) {
            if (blocks.count(block) > 0) {
                long begin = shift + blocks.displacement(block) * elementBytes;
                extents.add(new Extent(begin, begin + blocks.count(block) * elementBytes, buffer, block));
            }
        }
        return extents;
    }

    /** What is read may overlap itself. What is written may overlap nothing. */
    private static void requireApart(List<Extent> read, List<Extent> written) {
        NavigableMap<Long, Extent> writes = new TreeMap<>();
        for (Extent extent : written) {
            requireClear(extent, writes, "blocks that are written must not overlap");
            writes.put(extent.begin, extent);
        }
        for (Extent extent : read) {
            requireClear(extent, writes, "send and receive must be apart, or exactly the same memory to work in place");
        }
    }

    private static void requireClear(Extent extent, NavigableMap<Long, Extent> writes, String rule) {
        Map.Entry<Long, Extent> nearest = writes.lowerEntry(extent.end);
        if (nearest != null && nearest.getValue().end > extent.begin) {
            Extent other = nearest.getValue();
            long bytes = Math.min(extent.end, other.end) - Math.max(extent.begin, other.begin);
            throw new IllegalArgumentException(extent + " and " + other + " overlap by " + bytes + " bytes: " + rule);
        }
    }
}
