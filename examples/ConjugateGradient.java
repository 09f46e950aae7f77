import static dev.reprise.api.Datatype.DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.reprise.Reprise;
import dev.reprise.api.Communicator;
import dev.reprise.api.ExactSum;
import dev.reprise.api.Grid;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import dev.reprise.api.View;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;

/**
 * Solves Poisson's equation in the unit cube by conjugate gradients. Each rank holds a block of a 3-D grid, and one
 * plan fills its ghost cells in every iteration. The sums are exact, so any number of ranks prints the same residuals.
 *
 * <pre>bin/reprise run -n 4 examples/ConjugateGradient.java</pre>
 */
public final class ConjugateGradient {
    /** Unknowns along each edge. Around them lies a border of zeros. */
    private static final int N = 64;

    private static final double SPACING = 1.0 / (N + 1);
    private static final double TOLERANCE = 1e-10;
    private static final int MOST_ITERATIONS = 500;

    private final Communicator world;

    /** By dimension, how many points lie before this rank's, and how many are its own. */
    private final int[] before = new int[3];

    private final int[] own = new int[3];
    private final int row;
    private final int plane;
    private final double[] solution;
    private final double[] residual;
    private final double[] product;
    private final MemorySegment direction;
    private final Plan halo;

    private ConjugateGradient(Communicator world) {
        this.world = world;
        Grid grid = Grid.of(world, Grid.balance(world.size(), 3));
        for (int d = 0; d < 3; d++) {
            before[d] = N * grid.coordinates()[d] / grid.shape()[d];
            own[d] = N * (grid.coordinates()[d] + 1) / grid.shape()[d] - before[d];
        }
        row = own[2] + 2;
        plane = (own[1] + 2) * row;
        solution = new double[(own[0] + 2) * plane];
        residual = new double[solution.length];
        product = new double[solution.length];

        // Any memory can be sent, but peers read this kind where it lies. And init returns at once.
        direction = world.allocate(DOUBLE, solution.length);
        halo = world.init(grid.halo(View.of(direction, DOUBLE, own[0] + 2, own[1] + 2, own[2] + 2), 1, false));
    }

    public static void main(String[] args) {
        try (Reprise reprise = Reprise.join()) {
            new ConjugateGradient(reprise.world()).solve();
        }
    }

    private void solve() {
        // The problem whose solution is a product of three arches.
        points().forEach(i -> residual[i] =
                8 * SPACING * SPACING * (arch(i, 0) * arch(i, 1) + (arch(i, 0) + arch(i, 1)) * arch(i, 2)));
        int[] inner = points().filter(i -> !isOnSurface(i)).toArray();
        int[] surface = points().filter(this::isOnSurface).toArray();
        int[] all = points().toArray();
        double initial = advance(all, 0);
        double squaredNorm = initial;
        double kept = 0;
        for (int iteration = 1; squaredNorm >= initial * TOLERANCE * TOLERANCE; iteration++) {
            if (iteration > MOST_ITERATIONS) {
                throw new IllegalStateException("not converged after " + MOST_ITERATIONS + " iterations");
            }
            for (int i : all) {
                direction.setAtIndex(JAVA_DOUBLE, i, residual[i] + kept * at(i));
            }
            ExactSum dot = new ExactSum();
            halo.start();
            multiply(inner, dot); // These need no ghost cells, so they overlap the exchange.
            halo.await();
            multiply(surface, dot);
            double next = advance(all, squaredNorm / world.exactSum(dot));
            kept = next / squaredNorm;
            squaredNorm = next;
            if (iteration % 20 == 0) {
                print("iteration %3d   residual %s", iteration, Math.sqrt(next / initial));
            }
        }
        double error = points().mapToDouble(i -> Math.abs(solution[i] - arch(i, 0) * arch(i, 1) * arch(i, 2)))
                .max()
                .orElse(0);
        double largest = world.allreduce(error, Op.MAX);
        if (!(largest < 1e-8)) {
            throw new IllegalStateException("converged to a wrong solution, which is off by " + largest);
        }
        print("converged: %d unknowns on %d ranks, largest error %.1e", N * N * N, world.size(), largest);
    }

    /** Applies the operator to the direction at some points, and adds to their dot product. */
    private void multiply(int[] points, ExactSum dot) {
        for (int i : points) {
            product[i] =
                    6 * at(i) - (at(i - 1) + at(i + 1) + at(i - row) + at(i + row) + at(i - plane) + at(i + plane));
            dot.add(at(i) * product[i]);
        }
    }

    /** Steps along the direction, and returns the residual's squared norm. */
    private double advance(int[] points, double step) {
        ExactSum squares = new ExactSum();
        for (int i : points) {
            solution[i] += step * at(i);
            residual[i] -= step * product[i];
            squares.add(residual[i] * residual[i]);
        }
        return world.exactSum(squares);
    }

    /** The indices of this rank's own points. */
    private IntStream points() {
        return IntStream.range(0, solution.length).filter(i -> depth(i) > 0);
    }

    private boolean isOnSurface(int index) {
        return depth(index) == 1;
    }

    /** How far a point lies from the ghost cells. */
    private int depth(int index) {
        return IntStream.range(0, 3)
                .map(d -> Math.min(place(index, d), own[d] + 1 - place(index, d)))
                .min()
                .orElseThrow();
    }

    private int place(int index, int dimension) {
        return dimension == 0 ? index / plane : dimension == 1 ? index % plane / row : index % row;
    }

    /** A parabola from 0 up to 1 and back along one dimension, which the stencil differentiates exactly. */
    private double arch(int index, int dimension) {
        double x = (before[dimension] + place(index, dimension)) * SPACING;
        return 4 * x * (1 - x);
    }

    private double at(int index) {
        return direction.getAtIndex(JAVA_DOUBLE, index);
    }

    private void print(String format, Object... values) {
        if (world.rank() == 0) {
            System.out.println(format.formatted(values));
        }
    }
}
