package dev.reprise.internal.engine;

import static com.google.common.base.Preconditions.checkArgument;

import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.RepriseException;
import dev.reprise.internal.algorithm.Catalog;
import dev.reprise.internal.comm.JobLayout;
import dev.reprise.internal.comm.Services;
import dev.reprise.internal.comm.Waiter;
import dev.reprise.internal.config.Config;
import dev.reprise.internal.config.Setting;
import dev.reprise.internal.config.Values;
import dev.reprise.internal.control.Control;
import dev.reprise.internal.memory.UserMemory;
import dev.reprise.internal.msg.Messenger;
import dev.reprise.internal.net.Encryption;
import dev.reprise.internal.plan.PlanFactory;
import dev.reprise.internal.profile.Profiler;
import dev.reprise.internal.progress.IdleStrategy;
import dev.reprise.internal.progress.Progress;
import dev.reprise.internal.progress.ProgressMode;
import dev.reprise.internal.progress.ProgressThread;
import dev.reprise.internal.transport.TransportContext;
import dev.reprise.spi.Rendezvous;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;

/** One rank: its memory, transports, control plane and progress. It has no static state, so a JVM can hold several. */
public final class Engine {

    private final TransportContext context;
    private final Transports transports;
    private final Control control;
    private final Progress progress;
    private final ProgressThread progressThread;
    private final PlanFactory plans;
    private final UserMemory userMemory;
    private final Communicator world;
    private final Departure departure;

    /** A rank that has no thread yet. */
    Engine(
            TransportContext context,
            Messenger messenger,
            Transports transports,
            Catalog catalog,
            List<PeerInfo> peers,
            Supplier<Arena> arenas) {
        this.context = context;
        this.transports = transports;
        Config config = context.config();
        Profiler profiler =
                new Profiler(context.rank(), config, peers.getFirst().jobId(), PeerInfo.jobStart(peers));
        control = new Control(context, messenger, transports.data(), transports.controlTransports(), profiler);
        for (PeerInfo peer : peers) {
            if (peer.debuggable()) {
                control.excuseSilence(peer.rank());
            }
        }
        boolean crowded =
                peers.get(context.rank()).isCrowded(peers, Runtime.getRuntime().availableProcessors());
        messenger.setCrowded(crowded);
        progress = new Progress(new IdleStrategy(crowded), control::poll, transports.events(), control::breakDown);
        messenger.onWork(progress::wakeSleepers);
        Waiter waiter = new Waiter(progress, control, config.duration(Setting.STALL_REPORT));
        Services services = new Services(
                config,
                progress,
                control,
                waiter,
                context.pool(),
                profiler,
                transports.data(),
                PeerInfo.layout(peers, transports.data()));
        plans = new PlanFactory(services, catalog, Values.sync(config.text(Setting.SYNC)));
        userMemory = new UserMemory(context.pool(), arenas);
        world = new EngineCommunicator(this, plans, control.world());
        progressThread = new ProgressThread(
                context.rank(),
                progress,
                ProgressMode.valueOf(
                        Values.progress(config.text(Setting.PROGRESS)).toUpperCase(Locale.ROOT)),
                () -> control.checkPeers(System.nanoTime()),
                control::beat,
                control.beatInterval());
        departure = new Departure(context, services, progressThread, transports);
    }

    public static Engine join(Rendezvous rendezvous, Config config, Function<TransportContext, Transports> opener) {
        return join(rendezvous, config, opener, Arena::ofAuto);
    }

    /**
     * Finds the other ranks, and closes the rendezvous. A rank that cannot start still takes part, to say why.
     *
     * @param arenas gives the owner of each allocation that names none
     */
    public static Engine join(
            Rendezvous rendezvous,
            Config config,
            Function<TransportContext, Transports> opener,
            Supplier<Arena> arenas) {
        try (rendezvous;
                Joining joining = prepare(rendezvous, config, opener, arenas)) {
            Engine engine = joining.complete(rendezvous.allgather(joining.entry()));
            if (Encryption.Mode.of(config) == Encryption.Mode.OWN_KEYS) {
                engine.tryConnections();
            }
            return engine;
        }
    }

    private static Joining prepare(
            Rendezvous rendezvous,
            Config config,
            Function<TransportContext, Transports> opener,
            Supplier<Arena> arenas) {
        int rank = rendezvous.rank();
        int size = rendezvous.size();
        checkArgument(rank >= 0 && rank < size, "the rendezvous gives rank %s of %s", rank, size);
        try {
            return new Joining(rendezvous, rank, size, config, opener, arenas);
        } catch (RuntimeException e) {
            Joining.reportFailure(rendezvous, config, e);
            throw e;
        }
    }

    void start() {
        progressThread.start();
    }

    /**
     * Makes a certificate that is refused fail the join: each rank writes to one that it needs tcp for, and all hear
     * how that went.
     */
    private void tryConnections() {
        Duration limit = context.config().duration(Setting.JOIN_TIMEOUT);
        JobLayout layout = plans.services().layout();
        try {
            Communicator trial = world.idup().await(limit);
            trial.send(MemorySegment.NULL, Datatype.BYTE, layout.nextUnmapped(context.rank()), 0);
            for (int peer = 0; peer < context.size(); peer++) {
                if (layout.nextUnmapped(peer) == context.rank()) {
                    trial.ireceive(MemorySegment.NULL, Datatype.BYTE, peer, 0).await(limit);
                }
            }
            trial.irun(Collective.barrier()).await(limit);
            trial.close();
        } catch (RepriseException e) {
            abandon(e);
            throw e;
        }
    }

    public Communicator world() {
        return world;
    }

    /** Leaves the job in good order. */
    public void close() {
        departure.close();
    }

    /** Leaves the job because the program threw. Peers that still need this rank are told so. */
    public void abandon(Throwable thrown) {
        departure.abandon(thrown);
    }

    Control control() {
        return control;
    }

    PlanFactory plans() {
        return plans;
    }

    Progress progress() {
        return progress;
    }

    UserMemory userMemory() {
        return userMemory;
    }

    Map<String, Long> counters() {
        Map<String, Long> counters = new TreeMap<>();
        ObjLongConsumer<String> sink = (name, count) -> counters.merge(name, count, Long::sum);
        progress.locked(() -> {
            transports.all().forEach(transport -> transport.report(sink));
            control.report(sink);
        });
        context.pool().report(sink);
        return Collections.unmodifiableMap(counters);
    }
}
