package dev.reprise.internal.profile;

import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Who waited for whom, over all ranks.
 *
 * <p>The rank that was awaited longest need not be the slow one: the root of a tree is awaited by all its children,
 * while it waits for a slow leaf itself. So a rank answers only for the part of a peer's wait that it did not spend
 * waiting too.
 */
final class Delays {
    private final Map<Integer, Long> ownWaiting = new HashMap<>();

    /** For each rank, the longest that any one peer waited for it. */
    private final Map<Integer, Long> longestAwaited = new TreeMap<>();

    /** Takes all of one rank's waiting, and how long it waited for each peer. */
    void add(int rank, long waitingNanos, Map<Integer, Long> awaited) {
        ownWaiting.merge(rank, waitingNanos, Long::sum);
        awaited.forEach((peer, nanos) -> {
            if (peer != rank) {
                longestAwaited.merge(peer, nanos, Math::max);
            }
        });
    }

    /**
     * The rank that held up the others most, if any was waited for. One whose figures are missing is taken to have
     * waited as long as the others did on average, or it would answer for the delays of all.
     */
    Optional<Integer> slowest(BitSet missing) {
        long usual = ownWaiting.values().stream().mapToLong(Long::longValue).sum() / Math.max(1, ownWaiting.size());
        return longestAwaited.keySet().stream()
                .max(Comparator.comparingLong(
                        rank -> awaitedNanos(rank) - (missing.get(rank) ? usual : waitingNanos(rank))));
    }

    long awaitedNanos(int rank) {
        return longestAwaited.getOrDefault(rank, 0L);
    }

    long waitingNanos(int rank) {
        return ownWaiting.getOrDefault(rank, 0L);
    }
}
