package dev.reprise.internal.bootstrap;

import dev.reprise.internal.config.Setting;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Who has come to the {@link RendezvousServer}, and who is in the job. Once all have come, it starts afresh, so that a
 * program may join a second time.
 */
final class JoinRegistry {
    private static final int MOST_NAMED = 16;

    private final SortedMap<Integer, byte[]> parts = new TreeMap<>();
    private final Map<Integer, String> processes = new HashMap<>();
    private CompletableFuture<Outcome> outcome = new CompletableFuture<>();
    private int size;
    private boolean elastic;
    private boolean started;

    /** The ranks with which the job's members were started. Null until it runs. */
    private @Nullable Set<Integer> members;

    /** A size of 0 is left to the first rank that comes. */
    JoinRegistry(int size) {
        this.size = size;
    }

    synchronized int size() {
        return size;
    }

    synchronized boolean isElastic() {
        return elastic;
    }

    synchronized boolean hasStarted() {
        return started;
    }

    /** Whether the job runs, and does so without the process that was started as that rank. */
    synchronized boolean isOutside(int rank) {
        return members != null && (rank == Hello.NEWCOMER || (rank < size && !members.contains(rank)));
    }

    synchronized boolean hasLostAll() {
        return members != null && members.isEmpty();
    }

    /** The leader of an elastic job tells who is in it. Ranks that wait to start that job have to apply instead. */
    synchronized void setMembers(Set<Integer> ranks) {
        members = new HashSet<>(ranks);
        elastic = true;
        conclude(Outcome.NOT_NOW);
    }

    /** Forgets a process that has ended. */
    synchronized void remove(int rank) {
        parts.remove(rank);
        processes.remove(rank);
        if (members != null) {
            members.remove(rank);
        }
    }

    synchronized CompletableFuture<Outcome> enter(Hello hello, byte[] part) {
        CompletableFuture<Outcome> mine = outcome;
        if (mine.isDone()) {
            return mine;
        }
        size = size == 0 ? hello.size() : size;
        elastic = processes.isEmpty() ? hello.isElastic() : elastic;
        String other = processes.putIfAbsent(hello.rank(), hello.process());
        if (hello.size() != size || hello.rank() < 0 || hello.rank() >= size) {
            fail(Outcome.mismatch("%s joined as rank %s of %s, but the job has %s ranks"
                    .formatted(hello.process(), hello.rank(), hello.size(), size)));
        } else if (other != null) {
            fail(Outcome.mismatch(
                    "two processes joined as rank %s: %s and %s".formatted(hello.rank(), other, hello.process())));
        } else if (hello.isElastic() != elastic) {
            fail(Outcome.mismatch("rank %s called Reprise.%s, unlike the ranks before it"
                    .formatted(hello.rank(), elastic ? "join" : "runElastic")));
        } else {
            parts.put(hello.rank(), part);
            if (parts.size() == size) {
                // An elastic job can start again until its leader has told of it, since no work is lost by that.
                members = elastic ? null : new HashSet<>(parts.keySet());
                conclude(Outcome.gathered(parts.values()));
            }
        }
        return mine;
    }

    private void conclude(Outcome result) {
        started = true;
        outcome.complete(result);
        parts.clear();
        processes.clear();
        outcome = new CompletableFuture<>();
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
