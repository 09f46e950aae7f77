package dev.reprise.internal.engine;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Throwables;
import dev.reprise.api.RankProgram;
import dev.reprise.api.RepriseException;
import dev.reprise.internal.config.Config;
import dev.reprise.internal.transport.TransportContext;
import dev.reprise.spi.Rendezvous;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.function.IntFunction;

/** A job whose ranks are threads of this JVM. */
public final class LocalJob {
    /** After a failure the other ranks get this long to end by themselves, and are then interrupted. */
    private static final Duration GRACE = Duration.ofSeconds(5);

    private static final Duration GLANCE = Duration.ofMillis(100);

    private final Meeting meeting;
    private final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();

    private LocalJob(int ranks) {
        meeting = new Meeting(ranks);
    }

    /** Runs every rank to its end, and throws the first failure, with the others suppressed. */
    public static void run(
            int ranks,
            IntFunction<Config> configs,
            Function<TransportContext, Transports> opener,
            RankProgram program) {
        checkArgument(ranks >= 1, "a job needs at least 1 rank, not %s", ranks);
        LocalJob job = new LocalJob(ranks);
        List<Thread> threads = new ArrayList<>();
        for (int rank = 0; rank < ranks; rank++) {
            Rendezvous rendezvous = job.meeting.rendezvous(rank, ChronoUnit.FOREVER.getDuration());
            Config config = configs.apply(rank);
            threads.add(Thread.ofPlatform()
                    .name("reprise-rank-" + rank)
                    .unstarted(() -> job.runRank(rendezvous, config, opener, program)));
        }
        threads.forEach(Thread::start);
        job.awaitAll(threads);
        job.throwFirstFailure();
    }

    private void runRank(
            Rendezvous rendezvous, Config config, Function<TransportContext, Transports> opener, RankProgram program) {
        Engine engine = null;
        try {
            engine = Engine.join(rendezvous, config, opener);
            program.run(engine.world());
            engine.close();
        } catch (Throwable thrown) {
            // Noted before the peers hear of it, so that the cause comes before its consequences.
            failures.add(thrown);
            meeting.end(rendezvous.rank(), "threw " + thrown);
            if (engine != null) {
                engine.abandon(thrown);
            }
        }
    }

    private void awaitAll(List<Thread> threads) {
        boolean interrupted = false;
        long calmUntil = System.nanoTime();
        for (Thread thread : threads) {
            while (thread.isAlive()) {
                try {
                    calmUntil = failures.isEmpty() ? System.nanoTime() : calmUntil;
                    if (!thread.join(GLANCE)
                            && !failures.isEmpty()
                            && System.nanoTime() - calmUntil > GRACE.toNanos()) {
                        threads.forEach(Thread::interrupt);
                    }
                } catch (InterruptedException e) {
                    interrupted = true;
                    threads.forEach(Thread::interrupt);
                }
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void throwFirstFailure() {
        Throwable first = failures.poll();
        if (first != null) {
            failures.stream().filter(later -> !later.equals(first)).forEach(first::addSuppressed);
            Throwables.throwIfUnchecked(first);
            throw new RepriseException("a rank threw " + first, first);
        }
    }
}
