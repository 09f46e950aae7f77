package dev.reprise.internal.engine;

import static dev.reprise.api.Datatype.LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.api.Blocks;
import dev.reprise.api.Collective;
import dev.reprise.api.Collective.Kind;
import dev.reprise.api.Communicator;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import dev.reprise.api.Sync;
import dev.reprise.internal.algorithm.Catalog;
import dev.reprise.internal.engine.Simulation.Network;
import dev.reprise.internal.schedule.AgreedFacts;
import dev.reprise.spi.Facts;
import dev.reprise.spi.Topology;
import dev.reprise.testing.Placement;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The shipped rules against every other algorithm, in virtual time. {@code -Dsimulation.ranks=256,1024} tries larger
 * jobs.
 */
class DefaultRulesTest {
    private static final Catalog CATALOG = Catalog.load(Optional.empty());
    private static final double TOLERANCE = 1.5;
    /** They make a transfer for each pair of ranks, which takes minutes to simulate beyond this. */
    private static final int MOST_RANKS_FOR_DENSE = 64;

    private static final Set<String> DENSE = Set.of("direct", "two-shot", "ring", "pairwise", "scatter-allgather");
    private static final long MOST_BYTES_IN_ALL = 128 << 20;

    static IntStream sizes() {
        return Arrays.stream(System.getProperty("simulation.ranks", "16,64").split(","))
                .mapToInt(Integer::parseInt);
    }

    @ParameterizedTest
    @MethodSource("sizes")
    @Tag("heavy")
    @Timeout(1800)
    void noAlgorithmIsMuchFasterThanTheDefault(int size) {
        Topology topology = Placement.A_HOST_EACH.of(size);
        List<String> misses = new ArrayList<>();
        try (Simulation simulation = new Simulation(size, Network.ETHERNET, 1)) {
            for (Kind kind : List.of(
                    Kind.BARRIER,
                    Kind.ALLREDUCE,
                    Kind.REDUCE,
                    Kind.BROADCAST,
                    Kind.REDUCE_SCATTER,
                    Kind.ALLGATHER,
                    Kind.GATHER,
                    Kind.GATHERV,
                    Kind.SCATTER,
                    Kind.SCATTERV,
                    Kind.ALLTOALL)) {
                for (long bytes :
                        kind == Kind.BARRIER ? new long[] {0} : new long[] {8, 1 << 10, 16 << 10, 128 << 10, 2 << 20}) {
                    Facts facts = new AgreedFacts(kind, bytes, Long.BYTES, true, 0, false, true, topology);
                    String chosen =
                            CATALOG.select(facts, null, Sync.AUTO).algorithm().name();
                    if (footprint(kind, bytes, size) > (size > 256 ? MOST_BYTES_IN_ALL / 8 : MOST_BYTES_IN_ALL)
                            || !isAffordable(kind, chosen, size)) {
                        continue;
                    }
                    Map<String, Long> micros = new TreeMap<>();
                    CATALOG.algorithms(kind).stream()
                            .filter(algorithm ->
                                    algorithm.appliesTo(facts) && isAffordable(kind, algorithm.name(), size))
                            .forEach(algorithm -> micros.put(
                                    algorithm.name(), time(simulation, kind, bytes, algorithm.name()) / 1000));
                    String row = "%d ranks, %s of %d bytes: %s, among %s".formatted(size, kind, bytes, chosen, micros);
                    System.out.println(row);
                    if (micros.get(chosen) > TOLERANCE * Collections.min(micros.values())) {
                        misses.add(row);
                    }
                }
            }
        }
        assertThat(misses).isEmpty();
    }

    private static boolean isAffordable(Kind kind, String algorithm, int size) {
        return size <= MOST_RANKS_FOR_DENSE
                || !DENSE.contains(algorithm)
                || (isRooted(kind) && algorithm.equals("direct"));
    }

    private static boolean isRooted(Kind kind) {
        return Set.of(Kind.REDUCE, Kind.BROADCAST, Kind.GATHER, Kind.GATHERV, Kind.SCATTER, Kind.SCATTERV)
                .contains(kind);
    }

    private static long footprint(Kind kind, long bytes, int size) {
        return bytes * size * (isRooted(kind) || kind == Kind.ALLREDUCE ? 1 : size);
    }

    /** Of one replay that all ranks start at once. */
    private static long time(Simulation simulation, Kind kind, long bytes, String algorithm) {
        Plan[] plans = new Plan[simulation.ranks().size()];
        try (Arena arena = Arena.ofConfined()) {
            simulation.run(rank -> {
                plans[rank.number()] = rank.world()
                        .init(describe(rank.world(), kind, bytes / Long.BYTES, arena)
                                .withAlgorithm(algorithm));
                rank.await(plans[rank.number()].setup(), _ -> {});
            });
            long nanos = simulation.run(rank -> rank.replay(plans[rank.number()], () -> {}));
            simulation.run(rank -> rank.await(plans[rank.number()].cancel(), _ -> {}));
            return nanos;
        }
    }

    private static Collective describe(Communicator world, Kind kind, long count, Arena arena) {
        MemorySegment one = world.allocate(LONG, count, arena);
        long blocks = kind == Kind.ALLREDUCE || kind == Kind.REDUCE
                ? 1
                : isRooted(kind) && (world.rank() > 0 || kind == Kind.BROADCAST) ? 0 : world.size();
        MemorySegment all = world.allocate(LONG, count * blocks, arena);
        Blocks even = Blocks.packed(
                LongStream.generate(() -> count).limit(world.size()).toArray());
        return switch (kind) {
            case ALLREDUCE -> Collective.allreduce(one, all, LONG, Op.SUM);
            case REDUCE -> Collective.reduce(one, all, LONG, Op.SUM, 0);
            case BROADCAST -> Collective.broadcast(one, LONG, 0);
            case REDUCE_SCATTER -> Collective.reduceScatter(all, one, LONG, Op.SUM);
            case ALLGATHER -> Collective.allgather(one, all, LONG);
            case GATHER -> Collective.gather(one, all, LONG, 0);
            case GATHERV -> Collective.gatherv(one, all, even, LONG, 0);
            case SCATTER -> Collective.scatter(all, one, LONG, 0);
            case SCATTERV -> Collective.scatterv(all, even, one, LONG, 0);
            case ALLTOALL -> Collective.alltoall(world.allocate(LONG, count * blocks, arena), all, LONG);
            default -> Collective.barrier();
        };
    }
}
