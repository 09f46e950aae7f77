package dev.reprise.internal.datatype;

import static com.google.common.base.Preconditions.checkArgument;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.PriorityQueue;

/** Finds views that overlap, by going through the runs of all in ascending order. */
public final class Overlaps {
    private Overlaps() {}

    /** A view that is read or written, and what messages call it. */
    public record Use(String name, MemorySegment memory, Typemap map, boolean written) {}

    private record Head(Use use, Typemap.RunIterator run) {
        long start() {
            return use.memory.address() + run.start;
        }

        long end() {
            return use.memory.address() + run.end;
        }
    }

    /**
     * Throws if one that is written overlaps one that is read or, unless that is allowed, any that is written.
     *
     * @param rule ends the message
     */
    public static void requireApart(List<Use> uses, boolean writesMayOverlap, String rule) {
        // Written memory comes first, since a segment that is read-only does not tell its array.

        IdentityHashMap<Object, List<Use>> byArray = new IdentityHashMap<>();
        for (Use use : uses.stream()
                .sorted(Comparator.comparing(each -> !each.written))
                .toList()) {
            Object array = use.memory.isNative()
                    ? MemorySegment.NULL
                    : use.memory.heapBase().orElse(null);
            if (array != null) {
                byArray.computeIfAbsent(array, _ -> new ArrayList<>()).add(use);
            } else {
                byArray.values().stream()
                        .filter(space -> space.stream()
                                .anyMatch(other -> other.memory
                                        .asOverlappingSlice(use.memory)
                                        .isPresent()))
                        .forEach(space -> space.add(use));
            }
        }
        byArray.values().forEach(space -> sweep(space, writesMayOverlap, rule));
    }

    private static void sweep(List<Use> uses, boolean writesMayOverlap, String rule) {
        PriorityQueue<Head> heads = new PriorityQueue<>(Comparator.comparingLong(Head::start));
        uses.stream()
                .map(use -> new Head(use, use.map.ascending()))
                .filter(head -> head.run.next())
                .forEach(heads::add);
        Reach read = new Reach();
        Reach written = new Reach();
        for (Head head = heads.poll(); head != null; head = heads.poll()) {
            if (head.use.written) {
                read.requireBefore(head, rule);
            }
            if (!head.use.written || !writesMayOverlap) {
                written.requireBefore(head, rule);
            }
            (head.use.written ? written : read).extend(head);
            if (head.run.next()) {
                heads.add(head);
            }
        }
    }

    /** How far the runs so far go. */
    private static final class Reach {
        private long end = Long.MIN_VALUE;
        private String name = "";

        void extend(Head head) {
            if (head.end() > end) {
                end = head.end();
                name = head.use.name;
            }
        }

        void requireBefore(Head head, String rule) {
            checkArgument(
                    head.start() >= end,
                    "%s and %s overlap at byte %s of the latter's buffer: %s",
                    name,
                    head.use.name,
                    head.run.start,
                    rule);
        }
    }
}
