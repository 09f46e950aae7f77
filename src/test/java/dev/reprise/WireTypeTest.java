package dev.reprise;

import static dev.reprise.api.Datatype.BFLOAT16;
import static dev.reprise.api.Datatype.FLOAT;
import static dev.reprise.api.Datatype.FLOAT16;
import static dev.reprise.testing.Floats.RUN_AND_INIT;
import static dev.reprise.testing.Floats.fill;
import static dev.reprise.testing.Floats.read;
import static dev.reprise.testing.Floats.round;
import static dev.reprise.testing.Floats.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.reprise.api.Collective;
import dev.reprise.api.Datatype;
import dev.reprise.api.MismatchException;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import dev.reprise.testing.BufferKind;
import dev.reprise.testing.EveryLink;
import dev.reprise.testing.Job;
import dev.reprise.testing.Link;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WireTypeTest {
    private static double term(int rank, int index) {
        return (float) (100 * Math.sin(rank * 1e6 + index));
    }

    /** The manual's rule: each term is rounded, they are added as floats in rank order, and the result is rounded. */
    private static double result(Datatype wire, Op op, int ranks, int index) {
        float sum = 0;
        for (int rank = 0; rank < ranks; rank++) {
            sum += (float) round(wire, term(rank, index));
        }
        return round(wire, op == Op.AVERAGE ? sum / ranks : sum);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 50_000})
    void smallTermsAreNotLostBesideALargeOne(int count) {
        Job.of(4).run(world -> {
            for (var executor : RUN_AND_INIT) {
                float[] data = new float[count];
                Arrays.fill(data, world.rank() == 0 ? 256 : 1);
                executor.accept(world, Collective.allreduce(data, Op.SUM).withWireType(BFLOAT16));
                assertThat(data).containsOnly(260);
            }
        });
    }

    @EveryLink
    void everyLinkRoundsAsTheManualSays(Link link) {
        assertRounding(Job.of(3).over(link), 140_001);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 5})
    void soDoesEveryNumberOfRanks(int ranks) {
        assertRounding(Job.of(ranks), 3);
        assertRounding(Job.of(ranks), 9001);
    }

    private static void assertRounding(Job job, int block) {
        job.run(world -> {
            int ranks = world.size();
            int count = block * ranks;
            double[] own = values(count, i -> term(world.rank(), i));
            try (BufferKind.Source source = new BufferKind.Source(world)) {
                for (Op op : List.of(Op.SUM, Op.AVERAGE)) {
                    Datatype wire = (op == Op.SUM) == (ranks % 2 == 1) ? BFLOAT16 : FLOAT16;
                    double[] expected = values(count, i -> result(wire, op, ranks, i));
                    int turn = world.rank() + (op == Op.SUM ? 0 : 1);
                    for (int which = 0; which < 6; which++) {
                        BufferKind kind = BufferKind.values()[turn++ % 4];
                        MemorySegment send = fill(source.create(kind, FLOAT, count), FLOAT, i -> own[i]);
                        int results = which < 4 ? count : block;
                        MemorySegment recv = (turn + which / 2) % 2 == 0 ? send : world.allocate(FLOAT, results);
                        Collective call = switch (which / 2) {
                            case 0 -> Collective.allreduce(send, recv, FLOAT, op);
                            case 1 -> Collective.reduce(send, recv, FLOAT, op, ranks - 1);
                            default -> Collective.reduceScatter(send, recv, FLOAT, op);
                        };
                        RUN_AND_INIT.get(which % 2).accept(world, call.withWireType(wire));
                        int first = which < 4 ? 0 : block * world.rank();
                        if (which / 2 != 1 || world.rank() == ranks - 1) {
                            assertThat(Arrays.mismatch(read(recv, FLOAT), 0, results, expected, first, first + results))
                                    .as("%s with %s as %s, from %s", call, op, wire, kind)
                                    .isEqualTo(-1);
                        }
                    }
                }
            }
        });
    }

    @Test
    void whatIsNotFiniteStaysSoAndFloat16HasLessRange() {
        Job.of(2).run(world -> {
            float oddNan = Float.intBitsToFloat(0x7f80_0001);
            for (Datatype wire : List.of(BFLOAT16, FLOAT16)) {
                float[] data = {oddNan, Float.NEGATIVE_INFINITY, 40_960, 0x1p100f, -0f};
                world.run(Collective.allreduce(data, Op.AVERAGE).withWireType(wire));
                float large = wire == BFLOAT16 ? 0x1p100f : Float.POSITIVE_INFINITY;
                assertThat(data).isEqualTo(new float[] {Float.NaN, Float.NEGATIVE_INFINITY, 40_960, large, -0f});
                assertThat(Float.floatToRawIntBits(data[0])).isEqualTo(Float.floatToRawIntBits(Float.NaN));
            }
        });
    }

    @Test
    void aCallKeepsItsSumsWithinTheMemoryOfAPlan() {
        Job.of(3).with("memory.limit", "16M").run(world -> {
            float[] data = new float[5_000_001];
            Arrays.fill(data, world.rank());
            world.run(Collective.reduce(data, data, Op.SUM, 0).withWireType(BFLOAT16));
            world.run(Collective.allreduce(data, Op.AVERAGE).withWireType(FLOAT16));
            float[] expected = new float[data.length];
            Arrays.fill(expected, 2);
            assertThat(Arrays.mismatch(data, expected)).isEqualTo(-1);
        });
    }

    @Test
    void halfTheBytesTravel() {
        Job.of(2).over(Link.TCP).run(world -> {
            MemorySegment data = world.allocate(FLOAT, 1 << 20);
            Plan plan =
                    world.init(Collective.allreduce(data, data, FLOAT, Op.SUM).withWireType(FLOAT16));
            plan.setup().await();
            long before = world.counters().get("tcp.bytes");
            plan.run();
            assertThat(world.counters().get("tcp.bytes") - before).isCloseTo(data.byteSize() / 2, withinPercentage(1));
        });
    }

    @Test
    void anotherWireTypeIsAMismatchAlsoAfterCallsThatAgreed() {
        Job.of(2).run(world -> {
            Collective sum = Collective.allreduce(new float[8], Op.SUM);
            for (var executor : RUN_AND_INIT) {
                for (Datatype other : List.of(FLOAT16, FLOAT)) {
                    executor.accept(world, sum.withWireType(BFLOAT16));
                    Collective call = sum.withWireType(world.rank() == 0 ? BFLOAT16 : other);
                    assertThatThrownBy(() -> executor.accept(world, call))
                            .isInstanceOf(MismatchException.class)
                            .hasMessageContaining("the wire type is BFLOAT16 on rank 0");
                }
            }
        });
    }
}
