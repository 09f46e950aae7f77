package dev.reprise.cli.bench;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.reprise.Reprise;
import dev.reprise.api.Collective;
import dev.reprise.api.Collective.Kind;
import dev.reprise.api.Datatype;
import dev.reprise.api.Sync;
import dev.reprise.testing.Job;
import java.time.Duration;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class ReplayTimerTest {
    private static final ReplayTimer.Effort BRIEF =
            new ReplayTimer.Effort(Duration.ZERO, OptionalInt.of(0), OptionalInt.of(2));

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void everyCollectiveIsTimedAndPassesItsCheck(int ranks) {
        Job.of(ranks).run(world -> {
            try (ReplayTimer timer = new ReplayTimer(world)) {
                for (Kind kind : Kind.values()) {
                    Datatype type = Datatype.values()[kind.ordinal() % Datatype.values().length];
                    Buffers buffers = Buffers.values()[kind.ordinal() % Buffers.values().length];
                    long bytes = kind == Kind.BARRIER ? 0 : 2100L * type.byteSize();
                    Measurement result =
                            timer.measure(new Trial(kind, bytes, type, buffers, null, Sync.AUTO, null), BRIEF);
                    assertThat(result.replays()).isEqualTo(2);
                    assertThat(result.p50()).isPositive().isLessThanOrEqualTo(result.p99());
                }
            }
        });
    }

    @Test
    void ranksAgreeOnTheMeasurementOfWhatWasAskedFor() {
        Set<Measurement> results = ConcurrentHashMap.newKeySet();
        Job.of(4).run(world -> {
            try (ReplayTimer timer = new ReplayTimer(world)) {
                Trial ring =
                        Trial.of(Kind.ALLREDUCE, 4096).withAlgorithm("ring").withSync(Sync.PSCW);
                results.add(timer.measure(ring, Duration.ofMillis(10)));
            }
        });
        assertThat(results).singleElement().satisfies(result -> {
            assertThat(result.algorithm()).isEqualTo("ring");
            assertThat(result.sync()).isEqualTo(Sync.PSCW);
            assertThat(result.algorithmBandwidth() * result.mean()).isCloseTo(4.096, within(1e-9));
            assertThat(result.busBandwidth() / result.algorithmBandwidth()).isCloseTo(1.5, within(1e-9));
        });
    }

    @Test
    void unevenCountsAreReplayedAndTheBusiestRankSetsTheBandwidth() {
        CountMatrix counts = CountMatrix.parse("100,0,3000\n0,0,0\n7,500,900");
        Trial trial = new Trial(Kind.ALLTOALLV, 12_000, Datatype.INT, Buffers.SHARED, null, Sync.AUTO, counts);
        Job.of(3).run(world -> {
            try (ReplayTimer timer = new ReplayTimer(world)) {
                Measurement result = timer.measure(trial, BRIEF);
                assertThat(result.algorithmBandwidth() * result.mean()).isCloseTo(15.6, within(1e-9));
                assertThat(result.busBandwidth() * result.mean()).isCloseTo(12.0, within(1e-9));
            }
        });
    }

    @Test
    void aStaleOrSpoiltResultFailsTheCheck() {
        Job.of(2).run(world -> {
            try (Workload work = new Workload(world, Trial.of(Kind.ALLREDUCE, 32_000))) {
                work.rewrite();
                world.run(work.collective());
                work.check();

                work.collective().recv().setAtIndex(JAVA_DOUBLE, 3999, 0.5);
                assertThatThrownBy(work::check)
                        .hasMessageContaining("wrong result")
                        .hasMessageContaining("element 3999");
                work.rewrite();
                assertThatThrownBy(work::check).hasMessageContaining("element 0 ");
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void everyKindOfCallIsTimedAndChecked(Calls calls) {
        Reprise.runLocal(4, world -> {
            try (ReplayTimer timer = new ReplayTimer(world, calls)) {
                ReplayTimer.Effort effort = new ReplayTimer.Effort(Duration.ZERO, OptionalInt.of(1), OptionalInt.of(3));
                assertThat(timer.measure(Trial.of(Collective.Kind.ALLREDUCE, 80_000), effort)
                                .replays())
                        .isEqualTo(3);
            }
        });
    }
}
