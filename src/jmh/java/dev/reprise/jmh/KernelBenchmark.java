package dev.reprise.jmh;

import dev.reprise.api.Datatype;
import dev.reprise.api.Op;
import dev.reprise.cli.bench.Buffers;
import dev.reprise.internal.config.Values;
import dev.reprise.internal.kernel.Copies;
import dev.reprise.internal.kernel.Kernel;
import dev.reprise.internal.kernel.Kernels;
import dev.reprise.internal.memory.NativeAccess;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** A sum against copies of the same length, within one core's caches as far as it fits. */
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class KernelBenchmark extends Defaults {
    private static final int BYTES_WHILE_POLLUTING = 264;

    @Param({"DOUBLE", "BFLOAT16"})
    public Datatype type;

    @Param({"8", "16K", "32M"})
    public String bytes;

    /** Whether every datatype and kind of segment has been used first, which mixes the JDK's type profiles. */
    @Param({"false", "true"})
    public boolean polluted;

    private Arena arena;
    private Kernel kernel;
    private MemorySegment array;
    private long length;
    private long left;
    private long right;
    private long out;

    @Setup
    public void allocate() {
        if (polluted) {
            pollute();
        }
        arena = Arena.ofShared();
        kernel = Kernels.of(type, Op.SUM);
        length = Values.bytes(bytes);
        array = Buffers.array(type, length / type.byteSize());
        left = arena.allocate(length, NativeAccess.LINE_PAIR).address();
        right = arena.allocate(length, NativeAccess.LINE_PAIR).address();
        out = arena.allocate(length, NativeAccess.LINE_PAIR).address();
    }

    private static void pollute() {
        for (int round = 0; round < 2000; round++) {
            for (Datatype other : Datatype.values()) {
                MemorySegment values = Buffers.array(other, BYTES_WHILE_POLLUTING);
                for (Op op : List.of(Op.SUM, Op.PRODUCT, Op.MIN, Op.MAX)) {
                    Kernels.of(other, op).combine(values, 0, values, 0, values, 0, BYTES_WHILE_POLLUTING);
                }
                Copies.copy(values, 0, values, 128, round % 128);
            }
        }
    }

    @Benchmark
    public void sumByAddress() {
        kernel.combine(left, right, out, length);
    }

    @Benchmark
    public void sumIntoArray() {
        kernel.combine(array, 0, NativeAccess.ALL, right, array, 0, length);
    }

    @Benchmark
    public void copyByAddress() {
        Copies.copy(left, out, length);
    }

    @Benchmark
    public void copyIntoArray() {
        Copies.copy(NativeAccess.ALL, left, array, 0, length);
    }

    @Benchmark
    public void plainCopy() {
        MemorySegment.copy(NativeAccess.ALL, left, NativeAccess.ALL, out, length);
    }

    @TearDown
    public void free() {
        arena.close();
    }
}
