package dev.reprise.cli;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.reprise.api.PeerException;
import dev.reprise.internal.engine.RankLoader;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Runs a program's ranks as threads of this JVM, ends the job when one throws or exits, and gives the verdict. */
final class ThreadJob {
    /** Once a rank has ended the job, the others get this long to finish, or to report an earlier cause. */
    private static final Duration TIME_TO_REPORT = Duration.ofSeconds(5);

    /** How a rank has ended the job: by an exception, or by a call of {@code exit} with this stack trace. */
    private record Cause(int rank, String how, int status, Throwable trace, boolean thrown) {
        /** A rank that throws tells its peers as it unwinds, so they may well end before it does. */
        boolean isConsequence() {
            return Throwables.getCausalChain(trace).stream().anyMatch(PeerException.class::isInstance);
        }
    }

    private final Set<Integer> ending = ConcurrentHashMap.newKeySet();
    private final SortedSet<Integer> running = new TreeSet<>();
    private final List<Cause> causes = new ArrayList<>();

    private ThreadJob() {}

    /** Returns the job's exit status. Ranks may still run then, so the caller must end the JVM. */
    static int run(int ranks, String classPath, String className, List<String> arguments) throws IOException {
        ThreadJob job = new ThreadJob();
        List<Thread> threads = new ArrayList<>();
        for (RankLoader rank : RankLoader.forJob(ranks, Program.urls(classPath))) {
            MainMethod main = MainMethod.of(className, rank);
            String name = "rank-" + rank.rank();
            Thread thread = new Thread(new ThreadGroup(name), () -> job.runRank(rank, main, arguments), name);
            thread.setContextClassLoader(rank);
            threads.add(thread);
            job.running.add(rank.rank());
        }
        ExitCalls.listen(job::exit);
        threads.forEach(Thread::start);
        return job.await();
    }

    private void runRank(RankLoader rank, MainMethod main, List<String> arguments) {
        try {
            main.call(arguments.toArray(new String[0]));
            awaitOtherThreads();
            end(rank, null);
        } catch (Throwable thrown) {
            end(rank, threw(rank, thrown));
        }
    }

    /** Like a process, a rank lives until its last thread that is no daemon has ended. */
    private static void awaitOtherThreads() {
        ThreadGroup group = Thread.currentThread().getThreadGroup();
        for (boolean more = true; more; ) {
            Thread[] threads = new Thread[group.activeCount() + 1];
            int count = group.enumerate(threads);
            more = count == threads.length;
            for (Thread thread : Arrays.copyOf(threads, count)) {
                if (!thread.isDaemon() && !thread.equals(Thread.currentThread())) {
                    Uninterruptibles.joinUninterruptibly(thread);
                    more = true;
                }
            }
        }
    }

    private static Cause threw(RankLoader rank, Throwable thrown) {
        return new Cause(rank.rank(), "threw " + thrown, 1, thrown, true);
    }

    /** Holds a rank's call of {@code exit} for ever, so that the other ranks can finish what they are saying. */
    private void exit(Throwable call, int status) {
        RankLoader.ofCaller().ifPresent(rank -> {
            StackTraceElement caller = Arrays.stream(call.getStackTrace())
                    .filter(frame -> frame.getModuleName() == null)
                    .findFirst()
                    .orElse(call.getStackTrace()[0]);
            String how = caller.getClassName().startsWith("mpi.")
                    ? "aborted the job with status " + status
                    : "called System.exit(" + status + ") at " + caller;
            end(rank, new Cause(rank.rank(), how, status, call, false));
            Uninterruptibles.awaitUninterruptibly(new CountDownLatch(1));
        });
    }

    private void end(RankLoader rank, @Nullable Cause cause) {
        if (cause != null) {
            note(cause); // Before the peers hear of it, so that a cause comes before its consequences.
        }
        if (!ending.add(rank.rank())) {
            return; // Another of its threads has ended this rank.
        }
        try {
            rank.leave(
                    cause == null ? "ended" : cause.how(), cause == null || cause.status() == 0 ? null : cause.trace());
        } catch (RuntimeException | Error undelivered) {
            note(threw(rank, undelivered));
        } finally {
            synchronized (this) {
                running.remove(rank.rank());
                notifyAll();
            }
        }
    }

    private synchronized void note(Cause cause) {
        if (cause.thrown() && !cause.isConsequence()) {
            printTrace(cause);
        }
        causes.add(cause);
        notifyAll();
    }

    private static void printTrace(Cause cause) {
        System.err.print("Exception in rank " + cause.rank() + " " + Throwables.getStackTraceAsString(cause.trace()));
    }

    private synchronized int await() {
        try {
            // An exit with 0 ends only its rank, as among processes: another may still be writing the results.
            while (!running.isEmpty() && causes.stream().allMatch(cause -> cause.status() == 0)) {
                wait();
            }
            long deadline = System.nanoTime() + TIME_TO_REPORT.toNanos();
            while (!running.isEmpty() && deadline - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            throw new AssertionError("no rank knows this thread", e);
        }
        return causes.isEmpty() ? 0 : verdict();
    }

    /** The first failure counts; or else an exit with 0, which may have made others fail; or else such a failure. */
    private int verdict() {
        Cause first = causes.stream()
                .min(Comparator.comparing(Cause::isConsequence).thenComparing(cause -> cause.status() == 0))
                .orElseThrow();
        if (first.isConsequence()) {
            printTrace(first);
        }
        if (!running.isEmpty() || causes.stream().anyMatch(cause -> cause.status() != 0)) {
            String rest = running.isEmpty()
                    ? ""
                    : "; ended ranks %s, which still ran %s s later".formatted(running, TIME_TO_REPORT.toSeconds());
            System.err.println("reprise: rank " + first.rank() + " " + first.how() + rest);
        }
        return first.status();
    }
}
