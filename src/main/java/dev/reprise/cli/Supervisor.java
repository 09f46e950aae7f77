package dev.reprise.cli;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.reprise.api.CancelledException;
import dev.reprise.api.PeerFailedException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Watches the processes of a job, ends them when one fails or the launcher is told to stop, and gives the verdict. */
final class Supervisor implements AutoCloseable {
    private static final Duration TIME_TO_REPORT = Duration.ofSeconds(5);
    private static final Duration TIME_TO_DIE = Duration.ofSeconds(1);
    private static final Duration LONGEST_SHUTDOWN = Duration.ofSeconds(15);

    sealed interface Event {}

    private enum Order implements Event {
        /** The launcher has had SIGINT, SIGTERM or SIGHUP. */
        SHUT_DOWN,
        TERMINATE,
        KILL
    }

    /** The end of a rank. Java, like a shell, gives death by a signal as 128 plus its number. */
    record Exit(int rank, int status) implements Event {
        private static final int SIGNALLED = 128;
        private static final int LAST_SIGNAL = 64;

        boolean bySignal() {
            return status > SIGNALLED && status <= SIGNALLED + LAST_SIGNAL;
        }

        String how() {
            return bySignal() ? "was killed by signal " + (status - SIGNALLED) : "exited with status " + status;
        }

        @Override
        public String toString() {
            return "rank " + rank + " " + how();
        }
    }

    private final Console console;
    private final boolean keepGoing;

    /** A rank that aborts first adds its number to this file, since no exit status tells an abort from a failure. */
    private final Path aborts;

    private final SortedMap<Integer, Process> running = new TreeMap<>();
    private final List<Exit> exits = new ArrayList<>();
    private final BlockingQueue<Event> events = new LinkedBlockingQueue<>();
    private final CountDownLatch closed = new CountDownLatch(1);
    private final Thread hook = new Thread(this::shutDown, "reprise-shutdown");
    private List<Integer> terminated = List.of();
    private boolean ending;
    private boolean shuttingDown;

    Supervisor(Console console, boolean keepGoing, Path aborts) {
        this.aborts = aborts;
        this.console = console;
        this.keepGoing = keepGoing;
        Runtime.getRuntime().addShutdownHook(hook);
    }

    /** Takes the next rank. */
    void add(Process process) {
        int rank = running.size();
        running.put(rank, process);
        console.follow(rank, process.getInputStream(), process.getErrorStream());
        // Not Process.onExit, which waits for the process's streams to be free.
        Thread.ofPlatform().daemon().name("reprise-exit").start(() -> events.add(new Exit(rank, statusOf(process))));
    }

    /** Returns the job's exit status once every rank has ended. */
    int await(Consumer<Exit> listener) {
        while (!running.isEmpty()) {
            // A switch over both would be linked here, which takes a twentieth of a short job's time.
            Event event = Uninterruptibles.takeUninterruptibly(events);
            if (event instanceof Exit exit) {
                listener.accept(exit);
                note(exit);
            } else {
                obey((Order) event);
            }
        }
        console.drain();
        return verdict();
    }

    @Override
    public void close() {
        signalAll(ProcessHandle::destroyForcibly);
        closed.countDown();
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException e) {
            // The JVM is shutting down, and the latch has just let the hook go.
        }
    }

    private void obey(Order order) {
        switch (order) {
            case SHUT_DOWN -> {
                shuttingDown = true;
                running.values().forEach(process -> process.toHandle().destroy());
                order(Order.KILL, TIME_TO_REPORT);
            }
            case TERMINATE -> {
                terminated = List.copyOf(running.keySet());
                signalAll(ProcessHandle::destroy);
                order(Order.KILL, TIME_TO_DIE);
            }
            case KILL -> signalAll(ProcessHandle::destroyForcibly);
        }
    }

    private void note(Exit exit) {
        running.remove(exit.rank());
        exits.add(exit);
        if (exit.status() == 0 || shuttingDown) {
            return;
        }
        if (keepGoing && !ending && !aborted().contains(exit.rank())) {
            console.say(exit.toString());
        } else if (!ending) {
            ending = true;
            order(Order.TERMINATE, TIME_TO_REPORT);
        }
    }

    private int verdict() {
        Optional<Exit> first = cause();
        if (first.isPresent() && (ending || console.uncaught(first.get().rank()).isPresent())) {
            String failure = (aborted().contains(first.get().rank())
                            ? "rank " + first.get().rank() + " aborted the job with status "
                                    + first.get().status()
                            : first.get().toString())
                    + console.uncaught(first.get().rank())
                            .map(cause -> ": " + cause)
                            .orElse("");
            console.say(
                    terminated.isEmpty()
                            ? failure
                            : "%s; ended ranks %s, which still ran %s s later"
                                    .formatted(failure, terminated, TIME_TO_REPORT.toSeconds()));
        }
        return first.map(Exit::status).orElse(0);
    }

    /** The exit that gives the job its status, unless all went well. */
    private Optional<Exit> cause() {
        boolean survived = keepGoing && exits.stream().anyMatch(exit -> !exit.bySignal());
        Optional<Exit> failure = exits.stream()
                .filter(exit -> exit.status() != 0 && !(survived && exit.bySignal()))
                .min(Comparator.comparing(this::isConsequence));
        List<Integer> aborted = aborted();
        // Without --keep-going, an abort may be no more than a fatal error handler's answer to an earlier failure.
        boolean failedFirst = !keepGoing
                && failure.filter(exit -> !aborted.contains(exit.rank()) && !isConsequence(exit))
                        .isPresent();
        return aborted.isEmpty() || failedFirst
                ? failure
                : exits.stream()
                        .filter(exit -> exit.rank() == aborted.getFirst())
                        .findFirst();
    }

    /** The ranks that have aborted, in the order in which they did. */
    private List<Integer> aborted() {
        try {
            return Files.readAllLines(aborts).stream().map(Integer::valueOf).toList();
        } catch (NoSuchFileException e) {
            return List.of(); // Something has cleared the temporary folder, and a rank that aborts says so.
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A rank that throws tells its peers as it unwinds, so they may well exit before it does. */
    private boolean isConsequence(Exit exit) {
        return console.uncaught(exit.rank())
                .map(cause -> cause.contains(CancelledException.class.getName())
                        || cause.contains(PeerFailedException.class.getName()))
                .orElse(terminated.contains(exit.rank()));
    }

    /** Signals through the handles, because {@link Process#destroy} would also cut off the last output. */
    private void signalAll(Consumer<ProcessHandle> signal) {
        for (Process process : running.values()) {
            List<ProcessHandle> descendants = process.descendants().toList();
            signal.accept(process.toHandle());
            descendants.forEach(signal);
        }
    }

    private void order(Order order, Duration delay) {
        CompletableFuture.delayedExecutor(delay.toNanos(), TimeUnit.NANOSECONDS, Runnable::run)
                .execute(() -> events.add(order));
    }

    private void shutDown() {
        events.add(Order.SHUT_DOWN);
        // If the time runs out, the reaper takes over.
        var _ = Uninterruptibles.awaitUninterruptibly(closed, LONGEST_SHUTDOWN);
    }

    private static int statusOf(Process process) {
        try {
            return process.waitFor();
        } catch (InterruptedException e) {
            throw new AssertionError("nobody else knows this thread", e);
        }
    }
}
