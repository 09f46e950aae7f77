package dev.reprise.internal.algorithm;

import dev.reprise.spi.Chunks;
import dev.reprise.spi.Range;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** One range for each member of a team. */
@FunctionalInterface
interface Parts {
    Range at(int member);

    /**
     * Returns the parts of consecutive members in as few ranges as possible. Two ranks that cut their buffers in the
     * same way get ranges of the same lengths.
     */
    default List<Range> span(int from, int to) {
        return IntStream.range(from, to).mapToObj(this::at).toList();
    }

    /** A {@link #span} that may wrap around the ring of members. */
    default List<Range> arc(int from, int count, int members) {
        List<Range> ranges = new ArrayList<>(span(from, Math.min(from + count, members)));
        if (from + count > members) {
            ranges.addAll(span(0, from + count - members));
        }
        return ranges;
    }

    /** Cuts a range into even parts that lie side by side, so that a span is a single range. */
    static Parts split(Range whole, int members) {
        return split(whole, 0, members);
    }

    /** Cuts a range into even parts for only the members from {@code first} up to {@code end}. */
    static Parts split(Range whole, int first, int end) {
        Chunks chunks = whole.split(end - first);
        return new Parts() {
            @Override
            public Range at(int member) {
                return chunks.at(member - first);
            }

            @Override
            public List<Range> span(int from, int to) {
                return List.of(chunks.span(from - first, to - first));
            }
        };
    }
}
