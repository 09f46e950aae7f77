package dev.reprise.internal.datatype;

import dev.reprise.internal.memory.NativeAccess;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Loops that step through two strided maps at once, from the innermost. Level 0 is the bytes of a run of both. */
record LoopNest(long fromOffset, long toOffset, List<Level> levels) {
    private static final int LINE_BYTES = NativeAccess.LINE;

    /** A tile is a few cache lines wide. */
    private static final int TILE_BYTES = 4 * LINE_BYTES;

    record Level(long count, long fromStride, long toStride) {}

    /** Splits the levels of each map where the other's end. Null if they do not divide, as 3 x 4 and 4 x 3. */
    static @Nullable LoopNest of(StridedMap from, StridedMap to) {
        List<Level> levels = new ArrayList<>();
        int fromLevel = 0;
        int toLevel = 0;
        long fromTaken = 1;
        long toTaken = 1;
        while (from.bytes() > 0 && fromLevel < from.levels() && toLevel < to.levels()) {
            long fromLeft = from.count(fromLevel) / fromTaken;
            long toLeft = to.count(toLevel) / toTaken;
            long count = Math.min(fromLeft, toLeft);
            if (Math.max(fromLeft, toLeft) % count != 0) {
                return null;
            }
            levels.add(new Level(count, from.stride(fromLevel) * fromTaken, to.stride(toLevel) * toTaken));
            fromTaken = count == fromLeft ? 1 : fromTaken * count;
            toTaken = count == toLeft ? 1 : toTaken * count;
            fromLevel += count == fromLeft ? 1 : 0;
            toLevel += count == toLeft ? 1 : 0;
        }
        return new LoopNest(from.offset(), to.offset(), levels);
    }

    /**
     * The same pairs of bytes, in an order that suits the cache. In a transpose, neighbours on one side lie far apart
     * on the other, so each cache line there would be fetched once for each of its runs. So the innermost loop is cut
     * into tiles, and the loop that is short on the other side goes round each tile.
     */
    LoopNest tiled() {
        if (levels.size() < 3 || levels.getFirst().count >= LINE_BYTES) {
            return this;
        }
        Level inner = levels.get(1);
        ToLongFunction<Level> onFarSide = inner.fromStride < inner.toStride ? Level::toStride : Level::fromStride;
        Level across = Collections.min(levels.subList(1, levels.size()), Comparator.comparingLong(onFarSide));
        if (across.equals(inner) || onFarSide.applyAsLong(across) >= LINE_BYTES) {
            return this;
        }
        long width = Math.min(inner.count, TILE_BYTES / levels.getFirst().count);
        while (inner.count % width != 0) {
            width--;
        }
        List<Level> order = new ArrayList<>(levels);
        order.remove(across);
        order.set(1, new Level(inner.count / width, inner.fromStride * width, inner.toStride * width));
        order.addAll(1, List.of(new Level(width, inner.fromStride, inner.toStride), across));
        return new LoopNest(fromOffset, toOffset, order);
    }

    /** The source's bytes in this order. */
    StridedMap from() {
        return new StridedMap(fromOffset, column(Level::count), column(Level::fromStride));
    }

    /** The destination's bytes in this order. */
    StridedMap to() {
        return new StridedMap(toOffset, column(Level::count), column(Level::toStride));
    }

    long[] column(ToLongFunction<Level> value) {
        return levels.stream().mapToLong(value).toArray();
    }
}
