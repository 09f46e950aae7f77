import static dev.reprise.api.Datatype.DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;

import dev.reprise.Reprise;
import dev.reprise.api.Communicator;
import dev.reprise.api.Grid;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import dev.reprise.api.View;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * Times the halo exchange of a periodic cube, as {@link Replay} times collectives.
 * usage: Halo halo-slow|halo-fast persistent shared|heap SIDE...
 */
public final class Halo implements AutoCloseable {
    private final Communicator world;
    private final Grid grid;
    private final int side;
    private final long[] strides;
    private final Arena arena = Arena.ofShared();
    private final MemorySegment cube;
    private final Plan plan;
    private long round;

    private Halo(Communicator world, String[] args, int side) {
        this.world = world;
        this.side = side;
        int[] shape = {1, 1, 1};
        shape[args[0].equals("halo-slow") ? 0 : 2] = world.size();
        grid = Grid.of(world, shape, true, true, true);
        int padded = side + 2;
        strides = new long[] {(long) padded * padded, padded, 1};
        int points = padded * padded * padded;
        cube = args[2].equals("heap")
                ? MemorySegment.ofArray(new double[points])
                : world.allocate(DOUBLE, points, arena);
        plan = world.init(grid.halo(View.of(cube, DOUBLE, padded, padded, padded), 1, false));
    }

    /** The index of a point in plane 0 across a dimension. */
    private long point(int dimension, int i, int j) {
        return i * strides[dimension == 0 ? 1 : 0] + j * strides[dimension == 2 ? 1 : 2];
    }

    private void prepare() {
        double value = ++round + world.rank();
        for (int d = 0; d < 3; d++) {
            for (int i = 1; i <= side; i++) {
                for (int j = 1; j <= side; j++) {
                    cube.setAtIndex(JAVA_DOUBLE_UNALIGNED, point(d, i, j) + strides[d], value);
                    cube.setAtIndex(JAVA_DOUBLE_UNALIGNED, point(d, i, j) + side * strides[d], value);
                }
            }
        }
    }

    private void check() {
        for (int face = 0; face < 6; face++) {
            int d = face / 2;
            double expected = round + grid.neighbour(d, face % 2 == 0 ? -1 : 1);
            for (int k = 0; k < side * side; k++) {
                long index = point(d, k / side + 1, k % side + 1) + face % 2 * (side + 1) * strides[d];
                if (cube.getAtIndex(JAVA_DOUBLE_UNALIGNED, index) != expected) {
                    throw new AssertionError("face " + face);
                }
            }
        }
    }

    /** Mean seconds per replay, on the slowest rank. The faces are rewritten, untimed, before each. */
    private double batch(long calls) {
        long spent = 0;
        for (long n = 0; n < calls; n++) {
            prepare();
            long begin = System.nanoTime();
            plan.start();
            plan.await();
            spent += System.nanoTime() - begin;
        }
        check();
        return world.allreduce(spent / 1e9 / calls, Op.MAX);
    }

    @Override
    public void close() {
        plan.close();
        arena.close();
    }

    public static void main(String[] args) {
        try (Reprise reprise = Reprise.join()) {
            for (int side : new int[] {16, 64}) {
                try (Halo warm = new Halo(reprise.world(), args, side)) {
                    for (double spent = 0; spent < 1.2; ) {
                        spent += 200 * warm.batch(200);
                    }
                }
            }
            for (String side : Arrays.copyOfRange(args, 3, args.length)) {
                try (Halo halo = new Halo(reprise.world(), args, Integer.parseInt(side))) {
                    halo.batch(5);
                    long calls = (long) (0.02 / halo.batch(20)) + 3;
                    double[] means = new double[9];
                    Arrays.setAll(means, _ -> halo.batch(calls));
                    Arrays.sort(means);
                    if (reprise.world().rank() == 0) {
                        System.out.println(args[0] + "," + args[1] + "," + side + "," + means[4] * 1e6);
                    }
                }
            }
        }
    }
}
