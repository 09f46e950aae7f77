package dev.reprise.internal.rma;

import com.google.common.collect.ImmutableSortedMap;
import java.util.Map;

/** What one rank has done on one window. */
final class WindowStats {
    long operations;
    long bytes;
    long flushes;
    long orderingWaits;

    Map<String, Long> toMap(long piecesInFlight) {
        return ImmutableSortedMap.of(
                "operations", operations,
                "bytes", bytes,
                "flushes", flushes,
                "ordering.waits", orderingWaits,
                "in.flight", piecesInFlight);
    }
}
