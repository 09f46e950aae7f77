package dev.reprise.internal.algorithm;

import static java.util.Objects.requireNonNull;

import dev.reprise.spi.Range;
import dev.reprise.spi.Round;
import dev.reprise.spi.ScheduleBuilder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.ToLongFunction;

/**
 * Keeps track of blocks that are passed on, many to a transfer, through scratch.
 *
 * @param <B> what names a block
 */
final class PackedBlocks<B> {
    private final ScheduleBuilder builder;
    private final ToLongFunction<B> bytesOf;
    private final Map<B, Range> places = new HashMap<>();

    PackedBlocks(ScheduleBuilder builder, ToLongFunction<B> bytesOf) {
        this.builder = builder;
        this.bytesOf = bytesOf;
    }

    void hold(B block, Range place) {
        places.put(block, place);
    }

    /** Where a block was last held or expected. */
    Range find(B block) {
        return requireNonNull(places.get(block));
    }

    /** Copies blocks into one range of scratch during a round, and returns that range for sending. */
    Range pack(Round round, List<B> blocks) {
        return lay(blocks, (block, place) -> round.copy(find(block), place));
    }

    /** Returns a range of scratch that will receive packed blocks. From now on, {@link #find} looks for them there. */
    Range expect(List<B> blocks) {
        return lay(blocks, this::hold);
    }

    private Range lay(List<B> blocks, BiConsumer<B, Range> each) {
        Range parcel = builder.scratch(blocks.stream().mapToLong(bytesOf).sum());
        long offset = 0;
        for (B block : blocks) {
            long bytes = bytesOf.applyAsLong(block);
            each.accept(block, parcel.slice(offset, bytes));
            offset += bytes;
        }
        return parcel;
    }
}
