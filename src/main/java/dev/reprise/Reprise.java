package dev.reprise;

import static java.util.Objects.requireNonNull;

import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.PeerFailedException;
import dev.reprise.api.RankProgram;
import dev.reprise.api.Settings;
import dev.reprise.internal.bootstrap.Launchers;
import dev.reprise.internal.config.Config;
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

    private Reprise(Engine engine) {
        this.engine = engine;
    }

    private Reprise(Rendezvous rendezvous, Config config, Supplier<Arena> arenas) {
        this(Engine.join(rendezvous, config, Transports::open, arenas));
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
        return RankLoader.isInUse()
                ? new Reprise(RankLoader.join(config))
                : new Reprise(Launchers.detect(config), config, Arena::ofAuto);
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
        engine.abandon(requireNonNull(cause, "cause"));
    }

    /**
     * Cancels all that is pending, delivers what was sent, and leaves the job. Memory from {@code allocate} stays
     * valid. To its peers, a process that ends without this call has failed.
     */
    @Override
    public void close() {
        engine.close();
    }
}
