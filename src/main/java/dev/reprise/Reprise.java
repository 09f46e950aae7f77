package dev.reprise;

import static java.util.Objects.requireNonNull;

import dev.reprise.api.Checkpoint;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.PeerException;
import dev.reprise.api.PeerFailedException;
import dev.reprise.api.RankProgram;
import dev.reprise.api.Settings;
import dev.reprise.internal.bootstrap.Launchers;
import dev.reprise.internal.config.Config;
import dev.reprise.internal.elastic.ElasticRank;
import dev.reprise.internal.engine.Engine;
import dev.reprise.internal.engine.LocalJob;
import dev.reprise.internal.engine.RankLoader;
import dev.reprise.internal.engine.Transports;
import dev.reprise.spi.Rendezvous;
import java.lang.foreign.Arena;
import java.util.function.Supplier;

/**
 * One rank's membership in a job.
 *
 * {@snippet :
 * try (Reprise reprise = Reprise.join()) {
 *     Communicator world = reprise.world();
 *     MemorySegment gradient = world.allocate(Datatype.FLOAT, 1_000_000);
 *     Plan sum = world.init(Collective.allreduce(gradient, gradient, Datatype.FLOAT, Op.SUM));
 *     for (int step = 0; step < 100; step++) {
 *         sum.start();
 *         sum.await();
 *     }
 * }
 * }
 */
public final class Reprise implements AutoCloseable {
    private final Engine engine;

    /** Closes the rendezvous that rank 0 may keep, at which latecomers hear that the job has started. */
    private final Runnable closeServer;

    private Reprise(Engine engine, Runnable closeServer) {
        this.engine = engine;
        this.closeServer = closeServer;
    }

    private Reprise(Rendezvous rendezvous, Config config, Supplier<Arena> arenas) {
        this(Engine.join(rendezvous, config, Transports::open, arenas), () -> {});
    }

    /** {@return this process as a rank of the job that launched it} With no launcher, that is a world of one. */
    public static Reprise join() {
        return join(Settings.defaults());
    }

    /**
     * {@return this process as a rank of the job that launched it} With no launcher, that is a world of one.
     *
     * @param settings overrides for system properties and the environment
     */
    public static Reprise join(Settings settings) {
        Config config = Config.of(settings);
        if (RankLoader.isInUse()) {
            return new Reprise(RankLoader.join(config), () -> {});
        }
        Rendezvous rendezvous = Launchers.detect(config);
        Runnable closeServer = Launchers.keepServer(rendezvous, config);
        try {
            return new Reprise(Engine.join(rendezvous, config, Transports::open), closeServer);
        } catch (RuntimeException | Error e) {
            closeServer.run();
            throw e;
        }
    }

    /**
     * {@return a rank of a job whose members find each other in the caller's own way}
     *
     * @param rendezvous that way; it is closed before this returns
     * @param settings overrides for system properties and the environment
     */
    public static Reprise join(Rendezvous rendezvous, Settings settings) {
        return new Reprise(rendezvous, Config.of(settings), Arena::ofAuto);
    }

    /**
     * {@return a rank whose memory has an owner} For a JVM that outlives many jobs, and should not wait for the
     * collector to free what each allocated.
     *
     * @param rendezvous how the members find each other; it is closed before this returns
     * @param settings overrides for system properties and the environment
     * @param arena on closing, frees all that came from {@link Communicator#allocate(Datatype, long)}
     */
    public static Reprise join(Rendezvous rendezvous, Settings settings, Arena arena) {
        requireNonNull(arena, "arena");
        return new Reprise(rendezvous, Config.of(settings), () -> arena);
    }

    /**
     * Runs a job whose ranks are threads of this JVM, and waits for all of them. If any throws, this throws the first
     * such exception; a checked one is wrapped.
     *
     * @param ranks how many
     * @param program what each runs
     */
    public static void runLocal(int ranks, RankProgram program) {
        runLocal(ranks, Settings.defaults(), program);
    }

    /**
     * Like {@link #runLocal(int, RankProgram)}, with settings.
     *
     * @param ranks how many
     * @param settings overrides for system properties and the environment
     * @param program what each runs
     */
    public static void runLocal(int ranks, Settings settings, RankProgram program) {
        Config config = Config.of(settings);
        LocalJob.run(ranks, _ -> config, Transports::open, program);
    }

    /**
     * Joins a job that outlives its ranks, runs the program until it has returned on all of them, and closes.
     *
     * <p>Whenever a rank is lost or a newcomer is let in, the program's pending call throws a {@link PeerException},
     * which it must let pass. All that it made from its world is closed, the state is set back to the last commit, and
     * the program is called again with a new world. That can happen after it has returned on this rank.
     *
     * <p>With only shared state, the job goes on with the survivors. With own state it keeps its size, and waits for a
     * replacement up to the join timeout. A process that comes to a running job is a newcomer.
     *
     * <p>If the program throws anything else on any rank, or if state is lost, this throws on all ranks; a checked
     * exception is wrapped. If this thread is interrupted, this rank leaves and throws, and the job goes on.
     *
     * @param state what the program needs to go on from a commit; it serves one job
     * @param program what each rank runs
     */
    public static void runElastic(Checkpoint state, RankProgram program) {
        runElastic(state, Settings.defaults(), program);
    }

    /**
     * Like {@link #runElastic(Checkpoint, RankProgram)}, with settings.
     *
     * @param state what the program needs to go on from a commit; it serves one job
     * @param settings overrides for system properties and the environment
     * @param program what each rank runs
     */
    public static void runElastic(Checkpoint state, Settings settings, RankProgram program) {
        ElasticRank.run(requireNonNull(state, "state"), Config.of(settings), requireNonNull(program, "program"));
    }

    /** {@return the communicator of all ranks} */
    public Communicator world() {
        return engine.world();
    }

    /**
     * Leaves the job as {@link #close} does, but as a failure: peers that still need this rank get a
     * {@link PeerFailedException} that names the cause. If another rank failed first, they hear of that instead. Any
     * thread may call this. Once the rank has left, it does nothing.
     *
     * @param cause what the program threw
     */
    public void abandon(Throwable cause) {
        requireNonNull(cause, "cause");
        closeServer.run();
        engine.abandon(cause);
    }

    /**
     * Cancels all that is pending, delivers what was sent, and leaves the job. Memory from {@code allocate} stays
     * valid. To its peers, a process that ends without this call has failed.
     */
    @Override
    public void close() {
        closeServer.run();
        engine.close();
    }
}
