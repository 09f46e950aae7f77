package dev.reprise.jmh;

import dev.reprise.api.Collective;
import dev.reprise.api.Sync;
import dev.reprise.internal.algorithm.Catalog;
import dev.reprise.internal.schedule.AgreedFacts;
import dev.reprise.internal.schedule.Draft;
import dev.reprise.internal.schedule.Matching;
import dev.reprise.internal.schedule.PackedEdge;
import dev.reprise.internal.schedule.ResourceNeeds;
import dev.reprise.internal.schedule.RmaSchedule;
import dev.reprise.internal.schedule.Shape;
import dev.reprise.spi.Algorithm;
import dev.reprise.spi.Topology;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.infra.Blackhole;

/** The pure phases of an exchange's setup, for one rank of a periodic 3-D grid. Add {@code -prof gc} for its memory. */
public class ExchangeBenchmark extends Defaults {
    private static final long FACE_BYTES = 32 << 10;

    @Param({"64", "4096"})
    public int ranks;

    private final Algorithm direct = Catalog.load(Optional.empty()).named(Collective.Kind.ALLTOALLV, "direct");
    private final Map<Integer, byte[]> offers = new HashMap<>();
    private AgreedFacts facts;
    private ResourceNeeds demand;

    @Setup
    public void compilePeers() {
        Topology topology = Topology.of(IntStream.range(0, ranks).toArray(), "tcp", false);
        facts = new AgreedFacts(Collective.Kind.ALLTOALLV, FACE_BYTES, Long.BYTES, true, 0, false, true, topology);
        demand = IntStream.range(0, ranks)
                .mapToObj(rank -> draftOf(rank).demand())
                .reduce(ResourceNeeds::merge)
                .orElseThrow();
        for (int peer : draftOf(0).cut(demand).peers()) {
            offers.put(peer, draftOf(peer).cut(demand).offerTo(0));
        }
    }

    private Draft draftOf(int rank) {
        int side = (int) Math.round(Math.cbrt(ranks));
        List<PackedEdge> edges = new ArrayList<>();
        for (int stride : new int[] {1, -1, side, -side, side * side, -side * side}) {
            edges.add(
                    new PackedEdge(Math.floorMod(rank + stride, ranks), edges.size() * FACE_BYTES, FACE_BYTES, false));
        }
        return Draft.write(
                direct,
                facts,
                new Shape(rank, 1, Shape.Side.of(edges), Shape.Side.of(edges), OptionalLong.empty()),
                Map.of());
    }

    @Benchmark
    public RmaSchedule compile(Blackhole sink) {
        Matching cut = draftOf(0).cut(demand);
        IntStream.of(cut.peers()).forEach(peer -> sink.consume(cut.offerTo(peer)));
        return cut.lower(Sync.PASSIVE, offers, _ -> false);
    }
}
