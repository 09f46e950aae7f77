package dev.reprise;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import dev.reprise.api.Collective;
import dev.reprise.api.Collective.Kind;
import dev.reprise.api.Datatype;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import dev.reprise.api.Sync;
import dev.reprise.internal.schedule.AgreedFacts;
import dev.reprise.internal.schedule.Limits;
import dev.reprise.spi.Topology;
import dev.reprise.testing.Arithmetic;
import dev.reprise.testing.BufferKind;
import dev.reprise.testing.Job;
import dev.reprise.testing.Link;
import dev.reprise.testing.Matrix;
import dev.reprise.testing.Placement;
import dev.reprise.testing.Trial;
import dev.reprise.testing.Ucx;
import dev.reprise.testing.Workload;
import dev.reprise.testing.Workload.InPlace;
import java.lang.foreign.MemorySegment;
import java.nio.DoubleBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import net.jqwik.api.AfterFailureMode;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.RandomDistribution;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.Tag;
import net.jqwik.api.Tuple;
import net.jqwik.api.constraints.IntRange;

/**
 * Any collective, through the public API, leaves every byte as the sequential reference does. One try is one job that
 * runs several collectives, each as a plan and by one-shot calls.
 */
@PropertyDefaults(
        shrinking = ShrinkingMode.OFF,
        edgeCases = EdgeCasesMode.NONE,
        afterFailure = AfterFailureMode.PREVIOUS_SEED)
@Tag("slow")
class CollectivePropertiesTest {
    private static final Duration LIMIT = Duration.ofMinutes(2);
    private static final int COLLECTIVES_IN_A_JOB = 10;
    private static final int REPLAYS = 5;
    private static final int CALLS = 3;

    /** The draw names the algorithm, among those that apply; with none, the rules choose. */
    record Case(Workload.Spec spec, Sync sync, Optional<Integer> algorithmDraw) {}

    record Run(int ranks, List<Case> cases) {}

    @Property(tries = 20, seed = "1")
    void overSharedMemory(@ForAll("runs") Run run) {
        check(run, Link.SHM);
    }

    @Property(tries = 10, seed = "2")
    void overATransportThatDelaysRefusesAndReorders(@ForAll("runs") Run run) {
        check(run, Link.CHAOS);
    }

    @Property(tries = 3, seed = "3")
    void overTcp(@ForAll("runs") Run run) {
        check(run, Link.TCP);
    }

    @Property(tries = 3, seed = "4")
    void overSharedMemoryInsideHostsAndTcpBetween(@ForAll("runs") Run run) {
        check(run, Link.MIXED);
    }

    @net.jqwik.api.Tag("heavy")
    @Property(tries = 50, seed = "5")
    void atLengthOverEveryLinkThatNeedsNothingInstalled(
            @ForAll("largerRuns") Run run, @ForAll("builtInLinks") Link link) {
        check(run, link);
    }

    @net.jqwik.api.Tag("heavy")
    @Property(tries = 8, seed = "7")
    void overUcx(@ForAll("largerRuns") Run run) {
        Ucx.assumeAvailable();
        check(run, Link.UCX);
    }

    @Property(tries = 6, seed = "6")
    void inexactSumsHaveTheSameBitsOnEveryRankAndInEveryReplay(
            @ForAll @IntRange(min = 2, max = 9) int ranks,
            @ForAll @IntRange(min = 1, max = 10_000) int count,
            @ForAll Sync sync) {
        List<String> algorithms = Matrix.entries().stream()
                .filter(entry -> entry.kind() == Kind.ALLREDUCE)
                .map(entry -> entry.algorithm().name())
                .toList();
        Map<String, Set<DoubleBuffer>> results = new ConcurrentHashMap<>();
        assertTimeoutPreemptively(
                LIMIT,
                () -> Job.of(ranks).run(world -> {
                    double[] input = new SplittableRandom(world.rank())
                            .doubles(count, -1, 1)
                            .toArray();
                    MemorySegment sum = world.allocate(Datatype.DOUBLE, count);
                    for (String algorithm : algorithms) {
                        Collective allreduce = Collective.allreduce(sum, sum, Datatype.DOUBLE, Op.SUM);
                        try (Plan plan =
                                world.init(allreduce.withAlgorithm(algorithm).withSync(sync))) {
                            for (int replay = 0; replay < 2; replay++) {
                                sum.copyFrom(MemorySegment.ofArray(input));
                                plan.run();
                                results.computeIfAbsent(algorithm, _ -> ConcurrentHashMap.newKeySet())
                                        .add(DoubleBuffer.wrap(sum.toArray(JAVA_DOUBLE)));
                            }
                        }
                    }
                }));
        assertThat(results).containsOnlyKeys(algorithms);
        results.forEach((algorithm, distinct) ->
                assertThat(distinct.size()).as(algorithm).isOne());
    }

    @Provide
    Arbitrary<Link> builtInLinks() {
        return Arbitraries.of(Link.SHM, Link.CHAOS, Link.TCP, Link.MIXED);
    }

    @Provide
    Arbitrary<Run> runs() {
        return runsOf(bytes(Limits.DEFAULT.mappedFragmentBytes() * 5 / 4));
    }

    @Provide
    Arbitrary<Run> largerRuns() {
        return runsOf(bytes(Limits.DEFAULT.networkFragmentBytes() * 5 / 4));
    }

    private static Arbitrary<Run> runsOf(Arbitrary<Long> sizes) {
        return Arbitraries.of(1, 2, 3, 4, 5, 6, 7, 8, 9)
                .flatMap(ranks -> Combinators.combine(
                                specs(ranks, sizes),
                                Arbitraries.of(Sync.class),
                                Arbitraries.integers().between(0, 1000).optional(0.5))
                        .as(Case::new)
                        .list()
                        .ofSize(COLLECTIVES_IN_A_JOB)
                        .map(cases -> new Run(ranks, cases)));
    }

    private static Arbitrary<Workload.Spec> specs(int ranks, Arbitrary<Long> sizes) {
        Arbitrary<Kind> kinds =
                Arbitraries.oneOf(Arbitraries.of(Kind.ALLREDUCE, Kind.ALLTOALLV), Arbitraries.of(Kind.class));
        Arbitrary<Arithmetic> arithmetics = Arbitraries.frequencyOf(
                Tuple.of(2, Arbitraries.of(Arithmetic.builtIn())), Tuple.of(1, Arbitraries.of(Arithmetic.usersOwn())));
        Arbitrary<List<BufferKind>> buffers = Arbitraries.oneOf(
                Arbitraries.just(List.of(BufferKind.ALLOCATED)),
                Arbitraries.of(BufferKind.class).map(List::of),
                Arbitraries.just(List.of(BufferKind.values())));
        return Combinators.combine(
                        kinds, arithmetics, sizes, Arbitraries.of(InPlace.class), buffers, Arbitraries.longs())
                .as((kind, arithmetic, bytes, inPlace, kindsOfBuffer, seed) -> new Workload.Spec(
                        kind,
                        ranks,
                        arithmetic,
                        Math.ceilDiv(bytes, arithmetic.unitBytes()),
                        inPlace,
                        kindsOfBuffer,
                        seed));
    }

    /** Mostly small, and now and then enough to be pulled, pushed or cut into fragments. */
    private static Arbitrary<Long> bytes(long most) {
        return Arbitraries.frequencyOf(
                Tuple.of(1, Arbitraries.just(0L)),
                Tuple.of(8, evenly(1, 200)),
                Tuple.of(8, evenly(200, 2 * Limits.DEFAULT.inlineBytes())),
                Tuple.of(2, evenly(Limits.DEFAULT.inlineBytes(), most)));
    }

    private static Arbitrary<Long> evenly(long least, long most) {
        return Arbitraries.longs().between(least, most).withDistribution(RandomDistribution.uniform());
    }

    private static void check(Run run, Link link) {
        Topology topology = Placement.over(link).of(run.ranks);
        List<Trial> trials =
                run.cases.stream().map(each -> trialOf(each, topology)).toList();
        Job job = Job.of(run.ranks).over(link).seed(run.cases.getFirst().spec.seed());
        assertTimeoutPreemptively(
                LIMIT,
                () -> job.run(world -> {
                    for (Trial trial : trials) {
                        trial.replay(world, REPLAYS);
                        trial.call(world, CALLS);
                    }
                }));
    }

    private static Trial trialOf(Case each, Topology topology) {
        Workload workload = new Workload(each.spec);
        AgreedFacts facts = workload.facts(topology);
        List<String> fitting = Matrix.entries().stream()
                .filter(entry ->
                        entry.kind() == facts.kind() && entry.algorithm().appliesTo(facts))
                .map(entry -> entry.algorithm().name())
                .toList();
        return new Trial(
                workload,
                collective -> each.algorithmDraw
                        .map(draw -> collective.withAlgorithm(fitting.get(draw % fitting.size())))
                        .orElse(collective)
                        .withSync(each.sync));
    }
}
