package dev.reprise.internal.schedule;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Operations of one rank that run together. All read the state before the round, and no two write the same byte. */
final class LogicalRound {
    private final List<Send> sends = new ArrayList<>();
    private final List<Combine> combines = new ArrayList<>();
    private final NavigableMap<Long, Combine> writers = new TreeMap<>();

    /** A send, or a signal if the source is empty. */
    record Send(int peer, Extent source) {}

    /**
     * A reduction from left to right. With one operand it is a copy or a receive; with no result, a wait for a signal.
     */
    record Combine(List<Source> operands, Extent result) {
        static Combine copy(Extent source, Extent destination) {
            return new Combine(List.of(source), destination);
        }

        int receives() {
            int count = 0;
            for (Source operand : operands) {
                count += operand instanceof Source.From ? 1 : 0;
            }
            return count;
        }

        boolean changesNothing() {
            return operands.size() == 1
                    && operands.getFirst() instanceof Extent only
                    && only.isSameMemory(result)
                    && !only.buffer().isConverted();
        }

        /** The same operation, with each operand of this rank's replaced. */
        Combine reading(UnaryOperator<Extent> replacement) {
            List<Source> replaced = new ArrayList<>(operands.size());
            for (Source operand : operands) {
                replaced.add(operand instanceof Extent extent ? replacement.apply(extent) : operand);
            }
            return new Combine(replaced, result);
        }
    }

    void add(Send send) {
        sends.add(send);
    }

    void add(Combine combine) {
        Extent result = combine.result();
        Combine rival = writerOf(result);
        if (rival != null) {
            throw new IllegalArgumentException(
                    "one round writes both " + rival.result() + " and " + result + ", which overlap");
        }
        combines.add(combine);
        if (!result.isEmpty()) {
            writers.put(result.start(), combine);
        }
    }

    List<Send> sends() {
        return sends;
    }

    List<Combine> combines() {
        return combines;
    }

    boolean isEmpty() {
        return sends.isEmpty() && combines.isEmpty();
    }

    /**
     * How many rooms a send gets if its fragments must be copied for a transport. A second lets it copy one fragment
     * while the last awaits its acknowledgement. Other transfers fill that wait as well, and take no more of the cache.
     */
    int roomsPerSend() {
        return sends.size() == 1 && combines.stream().allMatch(combine -> combine.receives() == 0) ? 2 : 1;
    }

    /** The operation that writes into an extent, if any; of several, the one that writes furthest up. */
    @Nullable
    Combine writerOf(Extent extent) {
        Map.Entry<Long, Combine> below = extent.isEmpty() ? null : writers.lowerEntry(extent.end());
        return below != null && below.getValue().result().end() > extent.start() ? below.getValue() : null;
    }

    boolean readsWhatItWrites() {
        for (Combine combine : combines) {
            for (Source operand : combine.operands()) {
                if (operand instanceof Extent extent && writerOf(extent) != null) {
                    return true;
                }
            }
        }
        return !hazards().isEmpty();
    }

    /** The start of each range that the round both sends and writes. */
    Set<Long> hazards() {
        Set<Long> starts = new HashSet<>();
        for (Send send : sends) {
            if (writerOf(send.source()) != null) {
                starts.add(send.source().start());
            }
        }
        return starts;
    }
}
