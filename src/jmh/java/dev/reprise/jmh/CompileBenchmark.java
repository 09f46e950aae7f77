package dev.reprise.jmh;

import dev.reprise.api.Collective.Kind;
import dev.reprise.api.Sync;
import dev.reprise.internal.algorithm.Catalog;
import dev.reprise.internal.algorithm.Selection;
import dev.reprise.internal.algorithm.Words;
import dev.reprise.internal.config.Values;
import dev.reprise.internal.schedule.AgreedFacts;
import dev.reprise.internal.schedule.Draft;
import dev.reprise.internal.schedule.Matching;
import dev.reprise.internal.schedule.ResourceNeeds;
import dev.reprise.internal.schedule.RmaSchedule;
import dev.reprise.internal.schedule.Shape;
import dev.reprise.internal.schedule.Shapes;
import dev.reprise.spi.Algorithm;
import dev.reprise.spi.Topology;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/** The pure phases of setup, for the rank that is root and leads its host. Its peers' offers are made beforehand. */
@Warmup(iterations = 8, time = 1)
public class CompileBenchmark extends Defaults {
    private static final int RANK = 0;

    @Param("allreduce")
    public String collective;

    @Param({"2", "16", "256", "4096"})
    public int ranks;

    @Param("1")
    public int ranksPerHost;

    @Param({"recursive-doubling", "circulant"})
    public String algorithm;

    @Param("1M")
    public String bytes;

    @Param("PASSIVE")
    public Sync sync;

    private final Catalog catalog = Catalog.load(Optional.empty());
    private final Map<Integer, byte[]> offers = new HashMap<>();
    private AgreedFacts facts;
    private Algorithm chosen;
    private Draft draft;
    private ResourceNeeds demand;
    private Matching matching;

    @Setup
    public void compilePeers() {
        Kind kind = Words.collective(collective);
        int[] hosts = IntStream.range(0, ranks).map(rank -> rank / ranksPerHost).toArray();
        Topology topology = Topology.of(hosts, "tcp", false);
        facts = new AgreedFacts(kind, Values.bytes(bytes), Double.BYTES, true, RANK, false, true, topology);
        chosen = catalog.select(facts, catalog.named(kind, algorithm), sync).algorithm();
        demand = IntStream.range(0, ranks)
                .mapToObj(rank -> draftOf(rank).demand())
                .reduce(ResourceNeeds::merge)
                .orElseThrow();
        draft = draftOf(RANK);
        matching = draft.cut(demand);
        for (int peer : matching.peers()) {
            offers.put(peer, draftOf(peer).cut(demand).offerTo(RANK));
        }
    }

    private Draft draftOf(int rank) {
        Map<Integer, Shape> hostShapes = new HashMap<>();
        if (chosen.readsHostBlocks() && rank % ranksPerHost == 0) {
            facts.topology().ranksOn(rank / ranksPerHost).forEach(local -> hostShapes.put(local, shapeOf(local)));
        }
        return Draft.write(chosen, facts, shapeOf(rank), hostShapes);
    }

    private Shape shapeOf(int rank) {
        return Shapes.regular(facts.kind(), rank, ranks, facts.bytes(), Double.BYTES, RANK, false, true);
    }

    private static List<byte[]> offersOf(Matching cut) {
        return IntStream.of(cut.peers()).mapToObj(cut::offerTo).toList();
    }

    @Benchmark
    public Selection select() {
        return catalog.select(facts, null, Sync.AUTO);
    }

    @Benchmark
    public ResourceNeeds write() {
        return draftOf(RANK).demand();
    }

    @Benchmark
    public List<byte[]> match() {
        return offersOf(draft.cut(demand));
    }

    @Benchmark
    public RmaSchedule lower() {
        return matching.lower(sync, offers, _ -> false);
    }

    @Benchmark
    public RmaSchedule whole(Blackhole sink) {
        Draft written = draftOf(RANK);
        sink.consume(written.demand());
        Matching cut = written.cut(demand);
        sink.consume(offersOf(cut));
        return cut.lower(sync, offers, _ -> false);
    }
}
