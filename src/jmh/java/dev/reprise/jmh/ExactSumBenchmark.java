package dev.reprise.jmh;

import dev.reprise.api.ExactSum;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Benchmark;

/** A million doubles, summed exactly and by a plain loop. */
public class ExactSumBenchmark extends Defaults {
    private final double[] terms =
            new SplittableRandom(1).doubles(1_000_000, -1, 1).toArray();

    @Benchmark
    public double exact() {
        return new ExactSum().add(MemorySegment.ofArray(terms)).value();
    }

    @Benchmark
    public double plain() {
        double sum = 0;
        for (double term : terms) {
            sum += term;
        }
        return sum;
    }
}
