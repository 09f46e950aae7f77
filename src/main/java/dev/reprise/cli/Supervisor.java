package dev.reprise.cli;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.reprise.api.CancelledException;
import dev.reprise.api.PeerFailedException;
import dev.reprise.cli.Host.Exit;
import dev.reprise.cli.Host.Signal;
import dev.reprise.internal.bootstrap.RendezvousServer;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/**
 * Watches the processes of a job on all its hosts, replaces those that are lost, ends them when one fails or the
 * launcher is told to stop, and gives the verdict.
 */
final class Supervisor implements AutoCloseable {
    private static final Duration TIME_TO_REPORT = Duration.ofSeconds(5);
    private static final Duration TIME_TO_DIE = Duration.ofSeconds(1);
    private static final Duration LONGEST_SHUTDOWN = Duration.ofSeconds(15);

    private sealed interface Event {}

    private record Ended(Host.Rank process) implements Event {}

    private record Order(Signal signal) implements Event {}

    private final Hosts hosts;
    private final RendezvousServer server;
    private final Console console;
    private final boolean keepGoing;
    private int restarts;

    private final SortedMap<Integer, Host.Rank> running = new TreeMap<>();

    /** The exits that bear on the job's status, in order. That of a process which is outside the job does not. */
    private final List<Exit> exits = new ArrayList<>();

    /** The lost ranks that do not count for the job's status, unless all are lost. */
    private final Set<Integer> survivable = new HashSet<>();

    /** Each rank's latest loss, also if it was replaced. */
    private final Map<Integer, Exit> losses = new HashMap<>();

    private final SequencedSet<Integer> aborted = new LinkedHashSet<>();
    private final Set<Integer> dismissed = new HashSet<>();
    private final BlockingQueue<Event> events = new LinkedBlockingQueue<>();
    private final CountDownLatch closed = new CountDownLatch(1);
    private final Thread hook = new Thread(this::shutDown, "reprise-shutdown");
    private List<Integer> terminated = List.of();
    private List<Integer> finished = List.of();
    private boolean ending;
    private boolean shuttingDown;

    Supervisor(Hosts hosts, RendezvousServer server, Console console, boolean keepGoing, int restarts) {
        this.hosts = hosts;
        this.server = server;
        this.console = console;
        this.keepGoing = keepGoing;
        this.restarts = restarts;
        Runtime.getRuntime().addShutdownHook(hook);
    }

    /** Starts so many ranks, and returns the job's exit status once all have ended. */
    int run(int size) throws IOException {
        for (int rank = 0; rank < size; rank++) {
            start(rank, rank == 0);
        }
        while (!running.isEmpty()) {
            // A switch over both would be linked here, which takes a twentieth of a short job's time.
            Event event = Uninterruptibles.takeUninterruptibly(events);
            if (event instanceof Ended ended) {
                note(ended.process().collect());
            } else {
                obey(((Order) event).signal());
            }
        }
        console.drain();
        if (!keepGoing && !ending && !shuttingDown) {
            countLateLosses();
        }
        return verdict();
    }

    @Override
    public void close() {
        obey(Signal.KILL);
        closed.countDown();
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException e) {
            // The JVM is shutting down, and the latch has just let the hook go.
        }
    }

    private void start(int rank, boolean input) throws IOException {
        Host.Rank process = hosts.start(rank, input);
        running.put(rank, process);
        console.follow(rank, process.out(), process.err());
        Thread.ofPlatform().daemon().name("reprise-exit").start(() -> {
            process.awaitEnd();
            events.add(new Ended(process));
        });
    }

    private void obey(Signal signal) {
        running.values().forEach(process -> process.signal(signal));
        if (signal == Signal.SHUT_DOWN) {
            shuttingDown = true;
            order(Signal.KILL, TIME_TO_REPORT);
        } else if (signal == Signal.TERMINATE) {
            terminated = List.copyOf(running.keySet());
            order(Signal.KILL, TIME_TO_DIE);
        }
    }

    private void note(Exit exit) throws IOException {
        int rank = exit.rank();
        running.remove(rank);
        aborted.addAll(exit.aborted());
        if (!exit.finished().isEmpty()) {
            finished = exit.finished();
        }
        if (dismissed.contains(rank)) {
            server.ended(rank, exit.how());
            return;
        }
        if (exit.isLoss()) {
            losses.put(rank, exit);
        }
        boolean bearable = exit.status() != 0 && !ending && !shuttingDown && !aborted.contains(rank);
        if (bearable && exit.isLoss() && canReplace()) {
            restarts--;
            console.say(describe(exit) + "; starting a replacement, with " + restarts + " more allowed");
            server.replace(rank);
            start(rank, false);
            return;
        }
        boolean elastic = server.isElastic();
        boolean outside = elastic && server.isOutside(rank);
        if (bearable && outside && !running.keySet().stream().allMatch(server::isOutside)) {
            console.say(describe(exit) + "; the job goes on without it");
            server.ended(rank, exit.how());
            return;
        }
        // Nobody makes up for a member that is lost once the job is done, and it may have been writing the results.
        boolean forgiven = keepGoing || (elastic && exit.isLoss() && (outside || !anyEndedByItself()));
        exits.add(exit);
        if (exit.status() == 0 && elastic) {
            dismissOutsiders();
        }
        server.ended(rank, exit.how());
        if (forgiven && exit.isLoss()) {
            survivable.add(rank);
        }
        if (bearable && forgiven) {
            console.say(describe(exit));
        } else if (exit.status() != 0 && !ending && !shuttingDown) {
            ending = true;
            order(Signal.TERMINATE, TIME_TO_REPORT);
        }
    }

    /** Only now is it sure which losses the job has outlived, since a member may die before any has exited. */
    private void countLateLosses() {
        for (int rank : finished) {
            Exit loss = losses.get(rank);
            if (loss != null && exits.stream().noneMatch(exit -> exit.rank() == rank && !exit.isLoss())) {
                console.say(describe(loss) + " after the job's last step, so its results may be missing");
                survivable.remove(rank);
                exits.add(loss);
            }
        }
    }

    /** A job that is not elastic takes a replacement only until its ranks have met. */
    private boolean canReplace() {
        return restarts > 0 && (server.isElastic() || !server.hasStarted()) && !anyEndedByItself() && hosts.anyLeft();
    }

    /** The job is done, so it will never take in a late replacement, or a stopped rank that it has given up on. */
    private void dismissOutsiders() {
        running.forEach((rank, process) -> {
            if (server.isOutside(rank) && dismissed.add(rank)) {
                process.signal(Signal.KILL);
            }
        });
    }

    private boolean anyEndedByItself() {
        return exits.stream().anyMatch(exit -> !exit.isLoss());
    }

    private String describe(Exit exit) {
        return hosts.nameOf(exit.rank()) + " "
                + (aborted.contains(exit.rank()) ? "aborted the job with status " + exit.status() : exit.how());
    }

    private int verdict() {
        Optional<Exit> first = cause();
        if (first.isPresent() && (ending || console.uncaught(first.get().rank()).isPresent())) {
            String failure = describe(first.get())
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
        boolean survived = anyEndedByItself();
        Optional<Exit> failure = exits.stream()
                .filter(exit -> exit.status() != 0 && !(survived && survivable.contains(exit.rank())))
                .min(Comparator.comparing(this::isConsequence));
        // Without --keep-going, an abort may be no more than a fatal error handler's answer to an earlier failure.
        boolean failedFirst = !keepGoing
                && failure.filter(exit -> !aborted.contains(exit.rank()) && !isConsequence(exit))
                        .isPresent();
        return aborted.isEmpty() || failedFirst
                ? failure
                : exits.stream()
                        .filter(exit -> exit.rank() == aborted.getFirst())
                        .findFirst()
                        .or(() -> failure);
    }

    /** A rank that throws tells its peers as it unwinds, so they may well exit before it does. */
    private boolean isConsequence(Exit exit) {
        return exit.hostLoss() == null
                && console.uncaught(exit.rank())
                        .map(cause -> cause.contains(CancelledException.class.getName())
                                || cause.contains(PeerFailedException.class.getName()))
                        .orElse(terminated.contains(exit.rank()));
    }

    private void order(Signal signal, Duration delay) {
        CompletableFuture.delayedExecutor(delay.toNanos(), TimeUnit.NANOSECONDS, Runnable::run)
                .execute(() -> events.add(new Order(signal)));
    }

    /** The launcher has had SIGINT, SIGTERM or SIGHUP. */
    private void shutDown() {
        events.add(new Order(Signal.SHUT_DOWN));
        // If the time runs out, the reaper takes over.
        var _ = Uninterruptibles.awaitUninterruptibly(closed, LONGEST_SHUTDOWN);
    }
}
