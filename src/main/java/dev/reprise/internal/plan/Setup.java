package dev.reprise.internal.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import dev.reprise.internal.algorithm.Selection;
import dev.reprise.internal.comm.Duplicate;
import dev.reprise.internal.comm.Idup;
import dev.reprise.internal.comm.Services;
import dev.reprise.internal.control.Agreement;
import dev.reprise.internal.control.AllgatherVote;
import dev.reprise.internal.control.CallContext;
import dev.reprise.internal.control.PeerExchange;
import dev.reprise.internal.control.Tags;
import dev.reprise.internal.control.Vote;
import dev.reprise.internal.exposure.DynamicWindow;
import dev.reprise.internal.exposure.Icreate;
import dev.reprise.internal.exposure.Routes;
import dev.reprise.internal.profile.Probe;
import dev.reprise.internal.schedule.AgreedFacts;
import dev.reprise.internal.schedule.Draft;
import dev.reprise.internal.schedule.Matching;
import dev.reprise.internal.schedule.ResourceNeeds;
import dev.reprise.internal.schedule.RmaSchedule;
import dev.reprise.internal.schedule.Shape;
import dev.reprise.internal.wire.WireReader;
import dev.reprise.internal.wire.WireWriter;
import dev.reprise.spi.Topology;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A plan's setup chain. Each arrow is taken when a message arrives, by whichever thread is polling, and none waits.
 *
 * <pre>
 * Duplicating ─query─► Creating ─select─► (Surveying) ─write─► Balancing ─match─► Pairing
 *                                                                                    │ lower
 *                                                Ready ◄── Committing ◄─bind─ Binding
 * </pre>
 *
 * A stage that fails throws. The plan then ends its channel, which fails the other ranks with the same cause.
 */
final class Setup {
    private final Services services;
    private final CallContext channel;
    private final CollectiveArgs call;
    private final @Nullable Probe probe;
    private Stage stage;
    private @Nullable DynamicWindow window;

    private sealed interface Stage {}

    /** Do all members make the same call? */
    private record Duplicating(Idup idup) implements Stage {}

    /** How do they reach each other, and what are their buffers like? */
    private record Creating(Icreate icreate) implements Stage {}

    /** The first rank of each host collects the others' block sizes, for an algorithm that asks for them. */
    private record Surveying(AgreedFacts facts, Selection selection, PeerExchange shapes) implements Stage {}

    /** Does every send have a receive, and how much scratch and staging does the neediest rank want? */
    private record Balancing(Selection selection, Draft draft, Agreement<DemandVote> demand) implements Stage {}

    /** The two ends of each transfer describe it to each other. */
    private record Pairing(Selection selection, Matching matching, PeerExchange offers) implements Stage {}

    /** They tell each other where their memory is. */
    private record Binding(Selection selection, RmaSchedule schedule, Binder binder, PeerExchange keys)
            implements Stage {}

    /** Has every rank got this far? Nobody replays before that is so. */
    private record Committing(Compiled compiled, Agreement<AllgatherVote> commit) implements Stage {}

    private record Ready(Compiled compiled) implements Stage {}

    private record DemandVote(ResourceNeeds demand) implements Vote<DemandVote> {
        @Override
        public void write(WireWriter out) {
            demand.write(out);
        }

        @Override
        public DemandVote merge(DemandVote higher) {
            return new DemandVote(demand.merge(higher.demand));
        }
    }

    Setup(Services services, CallContext channel, CollectiveArgs call, Idup idup, @Nullable Probe probe) {
        this.services = services;
        this.channel = channel;
        this.call = call;
        this.probe = probe;
        stage = new Duplicating(idup);
        if (probe != null) {
            probe.beginPhase();
        }
    }

    /** The compiled plan, or null while a message is missing. */
    @Nullable
    Compiled poll() {
        for (Stage next = step(); next != null; next = step()) {
            if (probe != null) {
                probe.endPhase(stageName());
                probe.beginPhase();
            }
            stage = next;
        }
        return stage instanceof Ready(Compiled compiled) ? compiled : null;
    }

    /** The plan's window, if it has been created. */
    @Nullable
    DynamicWindow createdWindow() {
        return window;
    }

    String stageName() {
        return stage.getClass().getSimpleName().toLowerCase(Locale.ROOT);
    }

    private @Nullable Stage step() {
        return switch (stage) {
            case Duplicating s -> then(s.idup.poll(), this::icreate);
            case Creating s -> then(s.icreate.poll(), this::select);
            case Surveying s -> then(s.shapes.poll(), shapes -> write(s.facts, s.selection, shapes));
            case Balancing s -> then(s.demand.poll(), all -> match(s.selection, s.draft.cut(all.demand)));
            case Pairing s -> then(s.offers.poll(), offers -> lower(s.selection, s.matching, offers));
            case Binding s -> then(s.keys.poll(), keys -> bind(s, keys));
            case Committing s -> then(s.commit.poll(), _ -> new Ready(s.compiled));
            case Ready _ -> null;
        };
    }

    private static <T> @Nullable Stage then(@Nullable T result, Function<T, Stage> next) {
        return result == null ? null : next.apply(result);
    }

    private Stage icreate(Duplicate duplicate) {
        Topology known = call.edges() == null
                ? duplicate.topology()
                : channel.context()
                        .constant(Topology.class, () -> services.layout().topologyOf(channel.group()));
        return new Creating(new Icreate(Routes.query(duplicate, services.transports()), call.traits(), known));
    }

    private Stage select(DynamicWindow created) {
        window = created;
        AgreedFacts facts = call.facts(created);
        Selection selection = call.select(facts);
        if (!selection.algorithm().readsHostBlocks()) {
            return write(facts, selection, Map.of());
        }
        int rank = channel.group().rank();
        List<Integer> host = facts.topology().ranksOn(facts.topology().hostOf(rank));
        boolean first = host.getFirst() == rank;
        int[] destinations = first ? new int[0] : new int[] {host.getFirst()};
        int[] sources = first ? Ints.toArray(host.subList(1, host.size())) : new int[0];
        WireWriter shape = new WireWriter();
        call.shape().write(shape);
        return new Surveying(
                facts,
                selection,
                new PeerExchange(channel, Tags.HOST_BLOCKS, destinations, _ -> shape.toBytes(), sources));
    }

    private Stage write(AgreedFacts facts, Selection selection, Map<Integer, byte[]> hostShapes) {
        Map<Integer, Shape> shapes = new HashMap<>();
        hostShapes.forEach((rank, shape) -> shapes.put(rank, Shape.read(new WireReader(shape))));
        Draft draft = Draft.write(selection.algorithm(), facts, call.shape(window().routes()), shapes);
        DemandVote mine = new DemandVote(draft.demand());
        return new Balancing(
                selection,
                draft,
                new Agreement<>(channel, Tags.DEMAND, mine, in -> new DemandVote(ResourceNeeds.read(in))));
    }

    private Stage match(Selection selection, Matching matching) {
        int[] peers = matching.peers();
        window().pairWith(peers);
        return new Pairing(selection, matching, new PeerExchange(channel, Tags.OFFER, peers, matching::offerTo, peers));
    }

    private Stage lower(Selection selection, Matching matching, Map<Integer, byte[]> offers) {
        Routes routes = window().routes();
        RmaSchedule schedule = matching.lower(
                selection.sync(), offers, peer -> routes.endpoint(peer).maps());
        PlanMemory memory = new PlanMemory(window(), services.pool(), call, schedule);
        int[] peers = matching.peers();
        // Each partner's offer shows that it has paired with this rank.
        window().expose();
        PeerExchange keys = new PeerExchange(channel, Tags.KEYS, peers, memory::keysFor, peers);
        return new Binding(
                selection,
                schedule,
                new Binder(window(), call, memory, services.profiler().tracesSteps() ? probe : null),
                keys);
    }

    private Stage bind(Binding binding, Map<Integer, byte[]> keys) {
        Replay replay = binding.binder.bind(binding.schedule, keys);
        Compiled compiled = new Compiled(binding.selection, binding.schedule, window(), replay);
        return new Committing(compiled, AllgatherVote.barrier(channel, Tags.COMMIT));
    }

    private DynamicWindow window() {
        return requireNonNull(window);
    }
}
