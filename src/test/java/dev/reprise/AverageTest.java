package dev.reprise;

import static dev.reprise.api.Datatype.BFLOAT16;
import static dev.reprise.api.Datatype.DOUBLE;
import static dev.reprise.api.Datatype.FLOAT;
import static dev.reprise.api.Datatype.FLOAT16;
import static dev.reprise.api.Op.AVERAGE;
import static dev.reprise.testing.Floats.RUN_AND_INIT;
import static dev.reprise.testing.Floats.fill;
import static dev.reprise.testing.Floats.read;
import static dev.reprise.testing.Floats.round;
import static dev.reprise.testing.Floats.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.reprise.api.Blocks;
import dev.reprise.api.Collective;
import dev.reprise.api.Collective.Kind;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.MismatchException;
import dev.reprise.api.Op;
import dev.reprise.internal.algorithm.Catalog;
import dev.reprise.spi.Algorithm;
import dev.reprise.testing.BufferKind;
import dev.reprise.testing.EveryLink;
import dev.reprise.testing.Job;
import dev.reprise.testing.Link;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AverageTest {
    private static final Catalog CATALOG = Catalog.load(Optional.empty());
    private static final List<Datatype> FLOATING = List.of(FLOAT, DOUBLE, FLOAT16, BFLOAT16);

    /** Small whole numbers, whose sums every type holds. */
    private static double term(int rank, int index) {
        return (rank * 7 + index * 3) % 11 - 3;
    }

    private static double mean(Datatype type, int ranks, int index) {
        return round(
                type, Arrays.stream(values(ranks, rank -> term(rank, index))).sum() / ranks);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 7})
    void everyReductionAndAlgorithmGivesTheMean(int ranks) {
        Job.of(ranks).run(world -> {
            int turn = 0;
            for (Kind kind :
                    List.of(Kind.ALLREDUCE, Kind.REDUCE, Kind.REDUCE_SCATTER, Kind.SCAN, Kind.EXCLUSIVE_SCAN)) {
                for (Algorithm algorithm : CATALOG.algorithms(kind)) {
                    if (!Catalog.isBuiltIn(algorithm)) {
                        continue;
                    }
                    for (int variant = 0; variant < 4; variant++) {
                        boolean scan = kind == Kind.SCAN || kind == Kind.EXCLUSIVE_SCAN;
                        Datatype type = FLOATING.get((turn++ + turn / 4) % (scan ? 2 : 4));
                        int block = 1500;
                        int count = kind == Kind.REDUCE_SCATTER ? block * ranks : block;
                        boolean inPlace = (variant + world.rank() / 2) % 2 == 0;
                        MemorySegment send = fill(world.allocate(type, count), type, i -> term(world.rank(), i));
                        MemorySegment recv = inPlace ? send : BufferKind.array(type, block);
                        RUN_AND_INIT
                                .get(variant / 2)
                                .accept(world, describe(kind, send, recv, type).withAlgorithm(algorithm.name()));

                        int terms = !scan ? ranks : kind == Kind.SCAN ? world.rank() + 1 : world.rank();
                        int first = kind == Kind.REDUCE_SCATTER ? block * world.rank() : 0;
                        if (terms > 0 && (kind != Kind.REDUCE || world.rank() == 0)) {
                            assertThat(Arrays.copyOf(read(recv, type), block))
                                    .as("%s by %s of %s, variant %s", kind, algorithm.name(), type, variant)
                                    .isEqualTo(values(block, i -> mean(type, terms, first + i)));
                        } else if (inPlace) {
                            assertThat(read(send, type)).isEqualTo(values(count, i -> term(world.rank(), i)));
                        }
                        if (!inPlace) {
                            assertThat(read(send, type)).isEqualTo(values(count, i -> term(world.rank(), i)));
                        }
                    }
                }
            }
        });
    }

    private static Collective describe(Kind kind, MemorySegment send, MemorySegment recv, Datatype type) {
        return switch (kind) {
            case ALLREDUCE -> Collective.allreduce(send, recv, type, AVERAGE);
            case REDUCE -> Collective.reduce(send, recv, type, AVERAGE, 0);
            case REDUCE_SCATTER -> Collective.reduceScatter(send, recv, type, AVERAGE);
            case SCAN -> Collective.scan(send, recv, type, AVERAGE);
            default -> Collective.exclusiveScan(send, recv, type, AVERAGE);
        };
    }

    @Test
    void unevenBlocksAndScalarsHaveAMeanToo() {
        Job.of(3).run(world -> {
            assertThat(world.allreduce(world.rank() * 3.0, AVERAGE)).isEqualTo(3);
            Blocks blocks = Blocks.packed(5, 0, 3000);
            for (Datatype type : FLOATING) {
                for (var executor : RUN_AND_INIT) {
                    MemorySegment send = fill(BufferKind.array(type, 3005), type, i -> term(world.rank(), i));
                    MemorySegment recv = world.allocate(type, blocks.count(world.rank()));
                    executor.accept(world, Collective.reduceScatterv(send, blocks, recv, type, AVERAGE));
                    int first = (int) blocks.displacement(world.rank());
                    assertThat(read(recv, type))
                            .isEqualTo(values((int) blocks.count(world.rank()), i -> mean(type, 3, first + i)));
                }
            }
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 5, 6})
    void theLargestValuesDoNotOverflow(int ranks) {
        double[] largest = {Float.MAX_VALUE, Double.MAX_VALUE, 65_504, 0x1.fep127};
        Job.of(ranks).run(world -> {
            for (int t = 0; t < largest.length; t++) {
                Datatype type = FLOATING.get(t);
                double value = largest[t];
                for (var executor : RUN_AND_INIT) {
                    for (boolean ring : new boolean[] {false, true}) {
                        MemorySegment data = fill(world.allocate(type, 64), type, i -> i % 2 == 0 ? value : -value);
                        Collective mean = Collective.allreduce(data, data, type, AVERAGE);
                        executor.accept(world, ring ? mean.withAlgorithm("ring") : mean);
                        for (double result : read(data, type)) {
                            assertThat(Math.abs(result) / value).isCloseTo(1, withinPercentage(1));
                        }
                    }
                }
            }
        });
    }

    @Test
    void halvesAreSummedAsFloatsSoNeitherEndOfTheirRangeIsLost() {
        double[] same = {40_000, 0x1p-24, Double.POSITIVE_INFINITY, Double.NaN};
        Job.of(5).run(world -> {
            for (var executor : RUN_AND_INIT) {
                MemorySegment data = fill(BufferKind.array(FLOAT16, same.length), FLOAT16, i -> same[i]);
                executor.accept(world, Collective.allreduce(data, data, FLOAT16, AVERAGE));
                assertThat(read(data, FLOAT16)).isEqualTo(same);
            }
        });
    }

    @EveryLink
    void aLargeMeanHasTheBitsOfTheSumDivided(Link link) {
        Job.of(3).over(link).run(world -> assertBitsOfSum(world, 300_001, null));
    }

    /** These need so much scratch that they run slice by slice. */
    @ParameterizedTest
    @CsvSource({"recursive-doubling", "rabenseifner", "direct"})
    void soHasOneThatIsCutIntoSlices(String algorithm) {
        Job.of(3).run(world -> assertBitsOfSum(world, 1_300_001, algorithm));
    }

    private static void assertBitsOfSum(Communicator world, int count, String algorithm) {
        double[] own = new SplittableRandom(world.rank()).doubles(count, -1, 1).toArray();
        double[] expected = null;
        for (Op op : List.of(Op.SUM, AVERAGE)) {
            for (var executor : RUN_AND_INIT) {
                MemorySegment data = world.allocate(DOUBLE, count).copyFrom(MemorySegment.ofArray(own));
                Collective call = Collective.allreduce(data, data, DOUBLE, op);
                executor.accept(world, algorithm == null ? call : call.withAlgorithm(algorithm));
                double[] result = read(data, DOUBLE);
                if (op == Op.SUM) {
                    expected = values(count, i -> result[i] / world.size());
                } else {
                    assertThat(Arrays.mismatch(result, expected)).isEqualTo(-1);
                }
            }
        }
    }

    @Test
    void aMeanIsNoSum() {
        Job.of(2).run(world -> {
            float[] data = new float[4];
            Op op = world.rank() == 0 ? AVERAGE : Op.SUM;
            for (var executor : RUN_AND_INIT) {
                assertThatThrownBy(() -> executor.accept(world, Collective.allreduce(data, op)))
                        .isInstanceOf(MismatchException.class)
                        .hasMessageContainingAll("AVERAGE", "SUM");
            }
            assertThatThrownBy(() -> world.allreduce(1L, AVERAGE)).hasMessageContaining("a floating type, not LONG");
        });
    }
}
