package dev.reprise.jmh;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.reprise.api.Datatype.DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.reprise.api.Blocks;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * Times a two-rank alltoallv as a plan, in turn with other ways to do it, in one warm JVM. Each batch is compared with
 * the first way's in the same round, a few milliseconds before, so the machine's changes of speed cancel out.
 */
public final class InTurn {
    private static final int ROUNDS = 100;

    private final Communicator world;
    private final int bytes;
    private final MemorySegment send;
    private final MemorySegment receive;
    private long calls;

    /** One way to swap the blocks. */
    public record Way(String name, Runnable exchange) {}

    /** For blocks of so many bytes, a multiple of 8. */
    public InTurn(Communicator world, int bytes) {
        checkArgument(bytes > 0 && bytes % Double.BYTES == 0, "%s bytes are no whole number of doubles", bytes);
        this.world = world;
        this.bytes = bytes;
        send = world.allocate(DOUBLE, 2L * bytes / Double.BYTES);
        receive = world.allocate(DOUBLE, 2L * bytes / Double.BYTES);
    }

    /** Call it before connecting the two. */
    public static void checkRanks(Communicator world) {
        checkArgument(world.size() == 2, "it needs 2 ranks, not %s", world.size());
    }

    /** The block for the peer. */
    public MemorySegment outgoing() {
        return send.asSlice((1L - world.rank()) * bytes, bytes);
    }

    /** The place for the peer's block. */
    public MemorySegment incoming() {
        return receive.asSlice((1L - world.rank()) * bytes, bytes);
    }

    public void copyOwnBlock() {
        long at = (long) world.rank() * bytes;
        MemorySegment.copy(send, at, receive, at, bytes);
    }

    /** Prints the first way's median time, and the median multiple of it that each other way and the plan take. */
    public void compare(Way... bare) {
        Blocks blocks = Blocks.packed((long) bytes / Double.BYTES, bytes / Double.BYTES);
        try (Plan plan = world.init(Collective.alltoallv(send, blocks, receive, blocks, DOUBLE))) {
            List<Way> ways = new ArrayList<>(List.of(bare));
            ways.add(new Way("plan", plan::run));
            double[][] micros = new double[ways.size()][ROUNDS];
            // The first time through is the warm-up.
            for (int round = 0; round < 2 * ROUNDS; round++) {
                for (int way = 0; way < ways.size(); way++) {
                    micros[way][round % ROUNDS] = batch(ways.get(way));
                }
            }
            if (world.rank() == 0) {
                report(ways, micros);
            }
        }
    }

    private void report(List<Way> ways, double[][] micros) {
        System.out.printf(Locale.ROOT, "%d bytes: %s %.1f us", bytes, ways.getFirst().name, median(micros[0]));
        for (int way = 1; way < ways.size(); way++) {
            double[] own = micros[way];
            double[] ratios = IntStream.range(0, ROUNDS)
                    .mapToDouble(round -> own[round] / micros[0][round])
                    .toArray();
            System.out.printf(Locale.ROOT, ", %s %.2f", ways.get(way).name, median(ratios));
        }
        System.out.println();
    }

    /** The mean microseconds of a call on the slower rank. The first call only brings the ranks into step. */
    private double batch(Way way) {
        int count = 2 + 6_000_000 / (bytes + 10_000);
        long spent = 0;
        for (int call = 0; call <= count; call++) {
            rewrite();
            long begin = System.nanoTime();
            way.exchange.run();
            spent += call == 0 ? 0 : System.nanoTime() - begin;
        }
        for (int owner = 0; owner < 2; owner++) {
            if (receive.get(JAVA_DOUBLE, (owner + 1L) * bytes - Double.BYTES) != calls + owner) {
                throw new AssertionError(way.name + " did not deliver the block of rank " + owner);
            }
        }
        return world.allreduce(spent / 1e3 / count, Op.MAX);
    }

    private void rewrite() {
        double value = ++calls + world.rank();
        for (long i = 0; i < send.byteSize() / Double.BYTES; i++) {
            send.setAtIndex(JAVA_DOUBLE, i, value);
        }
    }

    private static double median(double[] values) {
        return Arrays.stream(values).sorted().toArray()[values.length / 2];
    }
}
