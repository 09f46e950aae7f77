package dev.reprise.internal.bootstrap;

import dev.reprise.internal.config.Setting;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Who has come to the {@link RendezvousServer}. Once all have, it starts afresh, so that a program may join a second
 * time.
 */
final class JoinRegistry {
    private static final int MOST_NAMED = 16;

    private final int size;
    private final SortedMap<Integer, byte[]> parts = new TreeMap<>();
    private final Map<Integer, String> processes = new HashMap<>();
    private CompletableFuture<Outcome> outcome = new CompletableFuture<>();

    JoinRegistry(int size) {
        this.size = size;
    }

    synchronized CompletableFuture<Outcome> enter(Hello hello, byte[] part) {
        CompletableFuture<Outcome> mine = outcome;
        if (mine.isDone()) {
            return mine;
        }
        String other = processes.putIfAbsent(hello.rank(), hello.process());
        if (hello.size() != size || hello.rank() < 0 || hello.rank() >= size) {
            fail(Outcome.mismatch("%s joined as rank %s of %s, but the job has %s ranks"
                    .formatted(hello.process(), hello.rank(), hello.size(), size)));
        } else if (other != null) {
            fail(Outcome.mismatch(
                    "two processes joined as rank %s: %s and %s".formatted(hello.rank(), other, hello.process())));
        } else {
            parts.put(hello.rank(), part);
            if (parts.size() == size) {
                mine.complete(Outcome.gathered(parts.values()));
                parts.clear();
                processes.clear();
                outcome = new CompletableFuture<>();
            }
        }
        return mine;
    }

    /** Fails those who wait, and all who come later, unless an earlier failure has done so. */
    synchronized void fail(Outcome failure) {
        outcome.complete(failure);
    }

    /** Gives up on the ranks that are missing from {@code gathering}, if it is still open. */
    synchronized void expire(CompletableFuture<Outcome> gathering) {
        if (!gathering.isDone()) {
            fail(Outcome.late(absence(size, rank -> !parts.containsKey(rank))));
        }
    }

    /** The error for ranks that never came, where the launcher cannot tell which. */
    static String absenceOfSome(int size) {
        return "not all %s ranks joined in time (%s sets the limit)".formatted(size, Setting.JOIN_TIMEOUT.variable());
    }

    /** The error for ranks that never came. */
    static String absence(int size, IntPredicate absent) {
        List<String> ranks = IntStream.range(0, size)
                .filter(absent)
                .mapToObj(Integer::toString)
                .toList();
        String named = String.join(", ", ranks.subList(0, Math.min(ranks.size(), MOST_NAMED)));
        String more = ranks.size() > MOST_NAMED ? " and " + (ranks.size() - MOST_NAMED) + " more" : "";
        return "%s %s%s of %s did not join in time (%s sets the limit)"
                .formatted(ranks.size() == 1 ? "rank" : "ranks", named, more, size, Setting.JOIN_TIMEOUT.variable());
    }
}
