package dev.reprise.api;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.math.LongMath;
import com.google.common.primitives.Ints;
import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.types.Faces;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The ranks of a communicator as a Cartesian grid, in row-major order. Local and immutable. */
public final class Grid {
    private static final int MOST_HALO_DIMENSIONS = 6;

    private final int[] shape;
    private final boolean[] periodic;
    private final int[] coordinates;

    private Grid(int rank, int[] shape, boolean[] periodic) {
        this.shape = shape;
        this.periodic = periodic;
        coordinates = new int[shape.length];
        int rest = rank;
        for (int dimension = shape.length - 1; dimension >= 0; dimension--) {
            coordinates[dimension] = rest % shape[dimension];
            rest /= shape[dimension];
        }
    }

    /**
     * {@return the shape that is as square as can be, largest first} Its longest and shortest side differ least.
     *
     * @param ranks the product of its sides
     * @param dimensions how many sides
     */
    public static int[] balance(int ranks, int dimensions) {
        checkArgument(ranks >= 1, "a grid needs at least 1 rank, not %s", ranks);
        checkArgument(dimensions >= 1, "a grid needs at least 1 dimension, not %s", dimensions);
        int[] divisors = IntStream.rangeClosed(1, (int) Math.sqrt(ranks))
                .filter(divisor -> ranks % divisor == 0)
                .flatMap(divisor -> IntStream.of(divisor, ranks / divisor))
                .filter(divisor -> divisor > 1)
                .distinct()
                .sorted()
                .toArray();
        int[] sides = new int[dimensions];
        Arrays.fill(sides, 1);
        int[] best = sides.clone();
        best[0] = ranks;
        factorise(ranks, divisors, sides, 0, best);
        return best;
    }

    /**
     * Tries the falling sides from one dimension on, smallest first, so that of equally good shapes the first stays.
     */
    private static void factorise(int rest, int[] divisors, int[] sides, int dimension, int[] best) {
        int last = sides.length - 1;
        if (rest == 1 && sides[0] - sides[last] < best[0] - best[last]) {
            System.arraycopy(sides, 0, best, 0, sides.length);
        } else if (rest > 1 && dimension <= last) {
            int longest = dimension == 0 ? rest : Math.min(rest, sides[dimension - 1]);
            for (int i = 0; i < divisors.length && divisors[i] <= longest; i++) {
                if (rest % divisors[i] == 0 && LongMath.saturatedPow(divisors[i], last + 1 - dimension) >= rest) {
                    sides[dimension] = divisors[i];
                    factorise(rest / divisors[i], divisors, sides, dimension + 1, best);
                }
            }
            sides[dimension] = 1;
        }
    }

    /**
     * {@return this rank's place in a grid} Sends nothing.
     *
     * @param ranks the members
     * @param shape how many lie along each dimension; copied
     * @param periodic for each dimension, whether it wraps around; with none given, none does
     * @throws IllegalArgumentException if the shape does not hold exactly these ranks
     */
    public static Grid of(Communicator ranks, int[] shape, boolean... periodic) {
        int[] sides = shape.clone();
        checkArgument(sides.length >= 1, "a grid needs at least 1 dimension, not 0");
        long places = 1;
        for (int dimension = 0; dimension < sides.length; dimension++) {
            checkArgument(
                    sides[dimension] >= 1, "dimension %s needs at least 1 rank, not %s", dimension, sides[dimension]);
            places = LongMath.saturatedMultiply(places, sides[dimension]);
        }
        if (places != ranks.size()) {
            throw new IllegalArgumentException("a grid of %s holds %d ranks, but the communicator has %d"
                    .formatted(Ints.join(" x ", sides), places, ranks.size()));
        }
        checkArgument(
                periodic.length == 0 || periodic.length == sides.length,
                "a grid of %s dimensions needs as many periodic flags, or none, not %s",
                sides.length,
                periodic.length);
        return new Grid(ranks.rank(), sides, Arrays.copyOf(periodic, sides.length));
    }

    /** {@return how many ranks lie along each dimension} */
    public int[] shape() {
        return shape.clone();
    }

    /** {@return this rank's place along each dimension, from 0} */
    public int[] coordinates() {
        return coordinates.clone();
    }

    /**
     * {@return the rank so many places away, or {@link Communicator#NO_RANK} past an open edge}
     *
     * @param dimension along which
     * @param step may be negative
     */
    public int neighbour(int dimension, int step) {
        checkArgument(
                dimension >= 0 && dimension < shape.length,
                "dimension %s is not in 0..%s",
                dimension,
                shape.length - 1);
        int[] steps = new int[shape.length];
        steps[dimension] = step;
        return rankAt(steps);
    }

    /**
     * {@return the exchange that fills an array's ghost cells from the neighbours' interiors} Ghost cells that have no
     * neighbour, past an open edge, are left alone. Neighbours' blocks may differ only along the dimensions in which
     * they are apart.
     *
     * @param array this rank's block, with its ghost cells on every side. Dimensions after the grid's go whole
     * @param width how many layers of ghost cells there are
     * @param corners whether to fill the edges and corners too, and not only the faces
     * @throws IllegalArgumentException if the array has too few dimensions, or an interior narrower than {@code width}
     */
    @Boundary
    public Collective halo(View array, int width, boolean corners) {
        long[] lengths = array.shape();
        checkArgument(width >= 0, "the width %s is negative", width);
        checkArgument(
                lengths.length >= shape.length,
                "the array has %s dimensions, but the grid %s",
                lengths.length,
                shape.length);
        checkArgument(
                shape.length <= MOST_HALO_DIMENSIONS,
                "a halo has at most %s dimensions, not %s",
                MOST_HALO_DIMENSIONS,
                shape.length);
        for (int dimension = 0; dimension < shape.length; dimension++) {
            long interior = lengths[dimension] - 2L * width;
            checkArgument(
                    interior >= width,
                    "a ghost layer of %s is wider than the interior of dimension %s, which is %s",
                    width,
                    dimension,
                    interior);
        }
        return Collective.exchange(faces(array, width, corners, true), faces(array, width, corners, false));
    }

    private Faces faces(View array, int width, boolean corners, boolean sent) {
        int[] recipe = new int[2 + 2 * shape.length];
        recipe[0] = shape.length << 2 | (corners ? 2 : 0) | (sent ? 1 : 0);
        recipe[1] = width;
        for (int dimension = 0; dimension < shape.length; dimension++) {
            recipe[2 + 2 * dimension] = periodic[dimension] ? -shape[dimension] : shape[dimension];
            recipe[3 + 2 * dimension] = coordinates[dimension];
        }
        return new Faces(array, recipe, () -> cut(array, width, corners, sent));
    }

    private List<Edge> cut(View array, int width, boolean corners, boolean sent) {
        List<Edge> edges = new ArrayList<>();
        // All ranks take the directions in one order, so edges pair up even where one peer lies in several.
        int[] ahead = new int[shape.length];
        int[] behind = new int[shape.length];
        for (Arrays.fill(ahead, -1); ahead[0] <= 1; nextDirection(ahead)) {
            int steps = 0;
            for (int dimension = 0; dimension < ahead.length; dimension++) {
                behind[dimension] = -ahead[dimension];
                steps += Math.abs(ahead[dimension]);
            }
            if (steps == 1 || (steps > 1 && corners)) {
                int[] side = sent ? ahead : behind;
                edges.add(new Edge(rankAt(side), array.layer(side, width, sent ? width : 0)));
            }
        }
        return edges;
    }

    /** Counts with the digits -1, 0 and 1. After the last direction, the first digit is 2. */
    private static void nextDirection(int[] steps) {
        int dimension = steps.length - 1;
        while (++steps[dimension] > 1 && dimension > 0) {
            steps[dimension--] = -1;
        }
    }

    private int rankAt(int[] steps) {
        int rank = 0;
        for (int dimension = 0; dimension < shape.length; dimension++) {
            long place = (long) coordinates[dimension] + steps[dimension];
            if (!periodic[dimension] && (place < 0 || place >= shape[dimension])) {
                return Communicator.NO_RANK;
            }
            rank = rank * shape[dimension] + Math.floorMod(place, shape[dimension]);
        }
        return rank;
    }

    @Override
    public String toString() {
        return Arrays.toString(coordinates) + " in a grid of " + Ints.join(" x ", shape);
    }
}
