import dev.reprise.Reprise;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import dev.reprise.api.View;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongFunction;
import java.util.stream.LongStream;

/**
 * Times plans of gradients that take turns: 200 tensors beside one flat buffer of their total, or that buffer with and
 * without a 16-bit wire type. usage: bin/reprise run -n 2 Gradients.java tensors|wire [LONGEST_TENSOR]
 */
public final class Gradients {
    private static final int TENSORS = 200;

    public static void main(String[] args) {
        long longest = args.length > 1 ? Long.parseLong(args[1]) : 1 << 18;
        // As in a network, there are as many biases and norms of a few elements as there are large weights.
        long[] lengths = new SplittableRandom(1)
                .doubles(TENSORS)
                .mapToLong(share -> (long) Math.pow((double) longest, share))
                .toArray();
        try (Reprise reprise = Reprise.join()) {
            Communicator world = reprise.world();
            LongFunction<MemorySegment> allocated = count -> world.allocate(Datatype.FLOAT, count);
            switch (args[0]) {
                case "tensors" -> {
                    // The JIT takes a core for the first seconds, so this case is timed again below.
                    timeTensors(world, "allocated, while warming up", allocated, lengths, Op.SUM);
                    for (Op op : List.of(Op.SUM, Op.AVERAGE)) {
                        timeTensors(world, "allocated", allocated, lengths, op);
                        timeTensors(
                                world, "arrays", count -> MemorySegment.ofArray(new float[(int) count]), lengths, op);
                    }
                }
                case "wire" ->
                    timeWireTypes(world, allocated.apply(LongStream.of(lengths).sum()));
                default -> throw new IllegalArgumentException("'" + args[0] + "' is neither 'tensors' nor 'wire'");
            }
        }
    }

    private static void timeTensors(
            Communicator world, String memory, LongFunction<MemorySegment> source, long[] lengths, Op op) {
        MemorySegment flat = source.apply(LongStream.of(lengths).sum());
        List<View> tensors = LongStream.of(lengths)
                .mapToObj(length -> View.of(source.apply(length), Datatype.FLOAT))
                .toList();
        double[] micros =
                time(world, 3, Collective.allreduce(flat, flat, Datatype.FLOAT, op), Collective.allreduce(tensors, op));
        print(
                world,
                "%s of %d KiB, %s: flat %.0f us, %d tensors %.0f us, %.2f times as long"
                        .formatted(
                                op,
                                flat.byteSize() >> 10,
                                memory,
                                micros[0],
                                TENSORS,
                                micros[1],
                                micros[1] / micros[0]));
    }

    private static void timeWireTypes(Communicator world, MemorySegment flat) {
        Collective mean = Collective.allreduce(flat, flat, Datatype.FLOAT, Op.AVERAGE);
        double[] micros =
                time(world, 6, mean, mean.withWireType(Datatype.BFLOAT16), mean.withWireType(Datatype.FLOAT16));
        print(
                world,
                "%d KiB: FLOAT %.0f us; BFLOAT16 %.0f us, %.2f times as fast; FLOAT16 %.0f us, %.2f times as fast"
                        .formatted(
                                flat.byteSize() >> 10,
                                micros[0],
                                micros[1],
                                micros[0] / micros[1],
                                micros[2],
                                micros[0] / micros[2]));
    }

    /** The median replay of each, over the later half of so many seconds, when the JIT is done. */
    private static double[] time(Communicator world, int seconds, Collective... calls) {
        List<Plan> plans = Arrays.stream(calls).map(world::init).toList();
        double[][] micros = new double[calls.length][1 << 16];
        long end = System.nanoTime() + seconds * 1_000_000_000L;
        int rounds = 0;
        for (; rounds < micros[0].length && world.allreduce(end - System.nanoTime(), Op.MIN) > 0; rounds++) {
            for (int i = 0; i < calls.length; i++) {
                world.barrier();
                long begin = System.nanoTime();
                plans.get(i).run();
                micros[i][rounds] = world.allreduce((System.nanoTime() - begin) / 1e3, Op.MAX);
            }
        }
        plans.forEach(Plan::close);
        int all = rounds;
        return Arrays.stream(micros)
                .mapToDouble(
                        times -> Arrays.stream(times, all / 2, all).sorted().toArray()[all / 4])
                .toArray();
    }

    private static void print(Communicator world, String line) {
        if (world.rank() == 0) {
            System.out.println(line);
        }
    }
}
