package dev.reprise.internal.elastic;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import dev.reprise.api.CancelledException;
import dev.reprise.api.Checkpoint;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.PeerFailedException;
import dev.reprise.api.RankProgram;
import dev.reprise.api.RepriseException;
import dev.reprise.api.Request;
import dev.reprise.internal.bootstrap.Applicant;
import dev.reprise.internal.bootstrap.Entrance;
import dev.reprise.internal.bootstrap.Launchers;
import dev.reprise.internal.bootstrap.OutcomeFile;
import dev.reprise.internal.bootstrap.TurnedAway;
import dev.reprise.internal.config.Config;
import dev.reprise.internal.config.Setting;
import dev.reprise.internal.config.Values;
import dev.reprise.internal.engine.Engine;
import dev.reprise.internal.engine.Joining;
import dev.reprise.internal.engine.PendingEngine;
import dev.reprise.internal.engine.RankLoader;
import dev.reprise.internal.engine.Team;
import dev.reprise.internal.engine.Transports;
import dev.reprise.internal.memory.Collector;
import dev.reprise.internal.net.Encryption;
import dev.reprise.internal.types.LiveState;
import dev.reprise.internal.wire.Log;
import dev.reprise.internal.wire.WireVersion;
import java.lang.foreign.Arena;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs a {@link Member} and its program on the caller's thread, and gets this process into the job. */
public final class ElasticRank implements Driver {
    /** Each holds the job up, so a process that the members cannot reach must not try for ever. */
    private static final int MOST_INVITATIONS = 10;

    /** What the program allocated from a closed engine waits for the collector, which does not feel native memory. */
    private static final long MOST_STRANDED_BYTES = 256L << 20;

    private final LiveState live;
    private final Config config;
    private final RankProgram program;
    private final @Nullable Entrance entrance;
    private final Member member;
    private @Nullable Runnable nextStep;
    private @Nullable Throwable failure;
    private @Nullable RuntimeException shutOutBy;
    private boolean ended;
    private boolean warm;
    private int invitations;
    private long strandedBytes;

    private ElasticRank(LiveState live, Config config, RankProgram program, @Nullable Entrance entrance, Arena arena) {
        this.live = live;
        this.config = config;
        this.program = program;
        this.entrance = entrance;
        member = entrance == null
                ? new Member(live, this, arena, 0, Duration.ZERO)
                : new Member(live, this, arena, entrance.origin(), config.duration(Setting.JOIN_TIMEOUT));
    }

    public static void run(Checkpoint checkpoint, Config config, RankProgram program) {
        LiveState live = LiveState.claim(checkpoint);
        try (Arena arena = Arena.ofShared();
                Entrance entrance = RankLoader.isInUse()
                        ? null
                        : Launchers.entrance(config, describe(live, config)).orElse(null)) {
            new ElasticRank(live, config, program, entrance, arena).run();
        }
    }

    /** All that a newcomer must have in common with the job. A misfit that got further would fail those beside it. */
    private static String describe(LiveState live, Config config) {
        return Store.describe(live) + ", with wire version " + WireVersion.CURRENT + ", transports "
                + new TreeSet<>(Values.transports(config.text(Setting.TRANSPORTS))) + " and encryption "
                + Encryption.Mode.of(config);
    }

    private void run() {
        try {
            while (!ended) {
                join();
                takePart();
            }
        } catch (RuntimeException | Error e) {
            if (shutOutBy != null && !shutOutBy.equals(e)) {
                e.addSuppressed(shutOutBy);
            }
            failure = e;
            throw e;
        } finally {
            member.leave();
        }
        if (failure != null) {
            Throwables.throwIfUnchecked(failure);
            throw new RepriseException("a rank threw " + failure, failure);
        }
    }

    /** Returns when the job has ended, or has shut this rank out. */
    private void takePart() {
        while (nextStep != null) {
            try {
                drain();
            } catch (RepriseException e) {
                checkInterrupt();
                nextStep = null;
                member.onFailure(e);
            }
        }
    }

    private void drain() {
        for (Runnable step = nextStep; step != null; step = nextStep) {
            nextStep = null;
            step.run();
        }
    }

    private void join() {
        if (entrance != null) {
            // One that has been a member must not found the job again, or the work would start over.
            while (!(entrance.hasRank() && shutOutBy == null && found(entrance)) && !apply(entrance)) {
                entrance.stepBack();
            }
        } else if (shutOutBy != null) {
            throw shutOutBy;
        } else if (RankLoader.isInUse()) {
            member.enter(new Team(RankLoader.join(config)), true);
        } else {
            member.enter(new Team(Engine.join(Launchers.detect(config), config, Transports::open)), true);
        }
    }

    private boolean found(Entrance at) {
        try {
            member.enter(new Team(Engine.join(at.found(), config, Transports::open)), true);
            return true;
        } catch (TurnedAway running) {
            return false;
        }
    }

    private boolean apply(Entrance at) {
        if (invitations == MOST_INVITATIONS) {
            throw new RepriseException("the job has invited this process " + invitations
                    + " times, but each join has failed; the logs of its ranks tell why");
        }
        // A job with own state is waiting for this process already, and would gain nothing.
        if (!warm && live.own().isEmpty()) {
            warm = true;
            WarmUp.run(config);
        }
        try {
            at.apply();
            invitations++;
            try (PendingEngine pending =
                    prepare(at.rendezvous().rank(), at.rendezvous().size())) {
                member.enter(new Team(pending.complete(at.accept(pending.entry()))), false);
            }
            at.withdraw();
            return true;
        } catch (TurnedAway | PeerFailedException changed) {
            Log.get().log(System.Logger.Level.DEBUG, "the job has changed while this process applied", changed);
            return false;
        }
    }

    @Override
    public <T> void await(Request<T> request, Consumer<T> next) {
        nextStep = () -> next.accept(request.await());
    }

    @Override
    public void run(Communicator communicator, Collective collective, Runnable next) {
        nextStep = () -> {
            communicator.run(collective);
            next.run();
        };
    }

    @Override
    public void pause(Duration time, Runnable next) {
        nextStep = () -> {
            LockSupport.parkNanos(time.toNanos());
            checkInterrupt();
            next.run();
        };
    }

    @Override
    public long nanoTime() {
        return System.nanoTime();
    }

    @Override
    public PendingEngine prepare(int rank, int size) {
        return new Joining(requireNonNull(entrance).rendezvous(), rank, size, config, Transports::open, Arena::ofAuto);
    }

    @Override
    public void leave(Team team) {
        strandedBytes += team.allocatedBytes();
        if (failure == null) {
            team.engine().close();
        } else {
            team.engine().abandon(failure);
        }
    }

    @Override
    public void lead(long foundedAt, List<Integer> origins) {
        if (entrance != null) {
            entrance.lead(foundedAt, origins);
        }
    }

    @Override
    public void follow() {
        if (entrance != null) {
            entrance.withdraw();
        }
    }

    @Override
    public List<Applicant> applicants() {
        return entrance == null ? List.of() : entrance.applicants();
    }

    @Override
    public void runProgram(Communicator world) {
        invitations = 0;
        warm = true;
        if (strandedBytes > MOST_STRANDED_BYTES) {
            strandedBytes = 0;
            Collector.run();
        }
        Throwable thrown = null;
        live.setCommitter(this::commit);
        try {
            program.run(world);
        } catch (Throwable e) {
            thrown = e;
        } finally {
            live.setCommitter(null);
        }
        if (thrown instanceof InterruptedException) {
            Thread.currentThread().interrupt();
        }
        checkInterrupt();
        member.onProgramEnd(thrown);
    }

    private void commit() {
        if (entrance != null) {
            entrance.checkSoleJob();
        }
        member.commit(() -> {});
        drain();
    }

    @Override
    public void onEnd(@Nullable Throwable verdict, List<Integer> origins) {
        ended = true;
        failure = verdict;
        if (entrance != null) {
            entrance.announceEnd();
        }
        if (verdict == null) {
            config.optional(Setting.OUTCOME_FILE)
                    .ifPresent(file -> new OutcomeFile(Path.of(file)).addFinished(origins));
        }
    }

    @Override
    public void onShutOut(RuntimeException cause) {
        Log.get().log(System.Logger.Level.WARNING, "this process is out of the job: {0}", cause.getMessage());
        shutOutBy = cause;
    }

    /** Every wait of a thread that is interrupted fails at once, so it can take no part in a recovery. */
    private static void checkInterrupt() {
        if (Thread.currentThread().isInterrupted()) {
            throw new CancelledException("this rank was interrupted, and has left the job");
        }
    }
}
