package dev.reprise;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.api.ExactSum;
import java.lang.foreign.MemorySegment;
import java.math.BigDecimal;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExactSumTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5})
    void nothingOverflowsOnTheWayHoweverTheTermsAreDivided(int ranks) {
        double[] terms = {1e308, 1e308, -1e308, -1e308, 1};
        Reprise.runLocal(ranks, world -> {
            for (int division = 0; division < Math.pow(ranks, terms.length); division++) {
                int code = division;
                double[] mine = IntStream.range(0, terms.length)
                        .filter(i -> code / (int) Math.pow(ranks, i) % ranks == world.rank())
                        .mapToDouble(i -> terms[i])
                        .toArray();
                assertThat(world.exactSum(MemorySegment.ofArray(mine))).isEqualTo(1.0);
            }
        });
    }

    @Test
    void randomTermsRoundAsTheirBigDecimalSumDoes() {
        Random random = new Random(5);
        for (int trial = 0; trial < 400; trial++) {
            int spread = 1 << random.nextInt(12);
            int lowest = random.nextInt(-1080, 1025 - spread / 2);
            double[] terms = random.doubles(random.nextInt(trial % 20 == 0 ? 3000 : 12), -1, 1)
                    .map(x -> Math.scalb(x, Math.min(1024, lowest + random.nextInt(spread))))
                    .filter(Double::isFinite)
                    .toArray();
            double expected = DoubleStream.of(terms)
                    .mapToObj(BigDecimal::new)
                    .reduce(BigDecimal.ZERO, BigDecimal::add)
                    .doubleValue();
            ExactSum one = new ExactSum();
            DoubleStream.of(terms).forEach(one::add);
            assertThat(one.value() + 0.0).as("trial %d", trial).isEqualTo(expected);
            assertThat(new ExactSum()
                            .add(new ExactSum().add(MemorySegment.ofArray(terms)))
                            .value())
                    .isEqualTo(one.value());
        }
    }

    @ParameterizedTest
    @CsvSource({
        "Infinity, -1e308, Infinity",
        "Infinity, -Infinity, NaN",
        "NaN, 1, NaN",
        "-0.0, -0.0, -0.0",
        "-0.0, 0.0, 0.0",
        "1, -1, 0.0",
        "1.7e308, 1.7e308, Infinity",
        "9007199254740992, 1, 9007199254740992",
        "4.9e-324, 4.9e-324, 1e-323"
    })
    void twoTermsOnTwoRanksAddAsInIeee754(double left, double right, double sum) {
        Reprise.runLocal(
                2,
                world -> assertThat(
                                Double.valueOf(world.exactSum(new ExactSum().add(world.rank() == 0 ? left : right))))
                        .isEqualTo(Double.valueOf(sum)));
    }
}
