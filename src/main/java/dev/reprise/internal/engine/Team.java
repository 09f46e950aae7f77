package dev.reprise.internal.engine;

import dev.reprise.api.Communicator;
import dev.reprise.api.Request;
import dev.reprise.internal.comm.Creation;
import dev.reprise.internal.comm.Services;
import dev.reprise.internal.control.Context;
import dev.reprise.internal.progress.Progress;
import java.util.List;
import java.util.function.BooleanSupplier;

/** The communicator that a rank keeps for recovery, while all its others come and go with their work. */
public final class Team {
    private final Engine engine;
    private final Services services;
    private final Context context;
    private final Communicator communicator;

    /** All ranks of the engine. */
    public Team(Engine engine) {
        this(engine, engine.control().world(), engine.world());
    }

    private Team(Engine engine, Context context, Communicator communicator) {
        this.engine = engine;
        this.context = context;
        this.communicator = communicator;
        services = engine.plans().services();
    }

    public Engine engine() {
        return engine;
    }

    public Communicator communicator() {
        return communicator;
    }

    /** The same number for members on one host. */
    public int hostOf(int member) {
        return services.layout().hosts()[communicator.worldRank(member)];
    }

    /**
     * Closes every other communicator of this rank, so that no peer waits for it on any. Returns a test of whether
     * their work has let go of its buffers.
     */
    public BooleanSupplier closeAllOthers() {
        Progress progress = services.progress();
        List<Context> closed = progress.lockedGet(() ->
                services.control().closeAllBut(context, services.control().causeOfClosing("has left its program")));
        return () ->
                progress.await(() -> closed.stream().allMatch(Context::isQuiet), 0, false) == Progress.Outcome.REACHED;
    }

    public Request<Team> ishrink() {
        return Creation.ishrink(
                services,
                context,
                true,
                child -> new Team(engine, child, new EngineCommunicator(engine, engine.plans(), child)));
    }

    /** What the engine holds of native memory, most of which is the program's. */
    public long allocatedBytes() {
        return services.pool().usedBytes();
    }
}
