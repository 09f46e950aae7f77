package dev.reprise.internal.engine;

import static com.google.common.base.Preconditions.checkState;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.reprise.api.DeadlineException;
import dev.reprise.api.PeerFailedException;
import dev.reprise.spi.Rendezvous;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Where ranks that are threads of this JVM find each other, each time that they join. */
final class Meeting {
    private final int ranks;

    /** The first rank to end, and how it did. No round can be full after that. */
    private Map.@Nullable Entry<Integer, String> gone;

    /** The entries so far. A full round is replaced, and its waiters keep it. */
    private SortedMap<Integer, byte[]> round = new TreeMap<>();

    Meeting(int ranks) {
        this.ranks = ranks;
    }

    Rendezvous rendezvous(int rank, Duration limit) {
        return new Rendezvous() {
            @Override
            public int rank() {
                return rank;
            }

            @Override
            public int size() {
                return ranks;
            }

            @Override
            public List<byte[]> allgather(byte[] mine) {
                return meet(rank, mine, limit);
            }
        };
    }

    synchronized void end(int rank, String how) {
        if (gone == null) {
            gone = Map.entry(rank, how);
        }
        notifyAll();
    }

    private synchronized List<byte[]> meet(int rank, byte[] mine, Duration limit) {
        SortedMap<Integer, byte[]> entries = round;
        checkState(entries.putIfAbsent(rank, mine) == null, "two threads of rank %s join at once", rank);
        if (entries.size() == ranks) {
            round = new TreeMap<>();
            notifyAll();
        }
        long began = System.nanoTime();
        boolean interrupted = false;
        try {
            while (entries.size() < ranks) {
                long left = NANOSECONDS.convert(limit) - (System.nanoTime() - began);
                requireHope(left, limit);
                try {
                    await(left);
                } catch (InterruptedException e) {
                    interrupted = true; // The peers count on this entry, so the interrupt is for the rank's next wait.
                }
            }
            return List.copyOf(entries.values());
        } finally {
            if (entries.size() < ranks) {
                entries.remove(rank);
            }
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Ranks share the common pool, so a worker that waits here must make room for another rank's join. */
    private void await(long nanos) throws InterruptedException {
        ForkJoinPool.managedBlock(new ForkJoinPool.ManagedBlocker() {
            @Override
            public boolean block() throws InterruptedException {
                NANOSECONDS.timedWait(Meeting.this, nanos);
                return true;
            }

            @Override
            public boolean isReleasable() {
                return false;
            }
        });
    }

    private void requireHope(long nanosLeft, Duration limit) {
        if (gone != null) {
            throw new PeerFailedException(
                    gone.getKey(), "rank " + gone.getKey() + " " + gone.getValue() + " before all ranks had joined");
        }
        if (nanosLeft <= 0) {
            throw new DeadlineException("ranks "
                    + IntStream.range(0, ranks)
                            .filter(rank -> !round.containsKey(rank))
                            .boxed()
                            .toList()
                    + " have not joined within " + limit.toMillis() + " ms");
        }
    }
}
