import static dev.reprise.api.Datatype.DOUBLE;
import static dev.reprise.api.Datatype.LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.reprise.Reprise;
import dev.reprise.api.Blocks;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Edge;
import dev.reprise.api.ExactSum;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import dev.reprise.api.Shuffled;
import dev.reprise.api.View;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Solves A x = b by conjugate gradients, scaled by the diagonal, for a symmetric positive definite A from a Matrix
 * Market file, and the b whose x is all ones. Each rank holds some rows. One shuffle tells it which of its values the
 * others need, and a plan over indexed views then sends those in every iteration.
 *
 * <pre>bin/reprise run -n 4 examples/SparseSolve.java examples/plate.mtx</pre>
 */
public final class SparseSolve {
    /** An x that is further from the true one is no solution. */
    private static final double LARGEST_ERROR = 1e-4;

    private static final String NOT_AN_ENTRY = "%s: '%s' is not two whole numbers and a finite value";

    private record Entry(int row, int column, double value) {}

    /** Its order, and the entries of this rank's rows. */
    private record Matrix(int order, List<Entry> entries) {}

    private SparseSolve() {}

    public static void main(String[] args) throws IOException {
        if (args.length != 1) {
            throw new IllegalArgumentException("usage: SparseSolve FILE.mtx");
        }
        try (Reprise reprise = Reprise.join()) {
            solve(reprise.world(), read(Path.of(args[0]), reprise.world()));
        }
    }

    private static int ownerOf(long row, int order, Communicator world) {
        return (int) (row * world.size() / order);
    }

    private static void solve(Communicator world, Matrix matrix) {
        int order = matrix.order();
        int[] rows = IntStream.range(0, order)
                .filter(row -> ownerOf(row, order, world) == world.rank())
                .toArray();
        double[] solution = new double[order];
        double[] residual = new double[order];
        double[] direction = new double[order];
        double[] product = new double[order];
        double[] diagonal = new double[order];
        double[] scaled = new double[order];
        for (Entry entry : matrix.entries()) {
            residual[entry.row()] += entry.value();
            diagonal[entry.row()] += entry.row() == entry.column() ? entry.value() : 0;
        }
        for (int i : rows) {
            require(
                    diagonal[i] > 0,
                    "the matrix is not positive definite: row %d has %s on the diagonal",
                    i + 1,
                    diagonal[i]);
            scaled[i] = residual[i] / diagonal[i];
        }
        Plan ghosts = world.init(exchangeOf(direction, matrix, world));

        double initial = dot(residual, scaled, rows, world);
        double squaredNorm = initial;
        double kept = 0;
        int iterations = 0;
        // Exact arithmetic would need one iteration for each unknown at most. Rounding can make it many times that.
        long limit = 100L * order + 100_000;
        for (; squaredNorm > initial * 1e-30; iterations++) {
            require(iterations < limit, "no convergence in %d iterations: the matrix is too ill-conditioned", limit);
            for (int i : rows) {
                direction[i] = scaled[i] + kept * direction[i];
                product[i] = 0;
            }
            ghosts.run();
            matrix.entries().forEach(entry -> product[entry.row()] += entry.value() * direction[entry.column()]);
            double curvature = dot(direction, product, rows, world);
            require(curvature > 0, "the matrix is not positive definite: it is singular or indefinite");
            double step = squaredNorm / curvature;
            for (int i : rows) {
                solution[i] += step * direction[i];
                residual[i] -= step * product[i];
                scaled[i] = residual[i] / diagonal[i];
            }
            double next = dot(residual, scaled, rows, world);
            kept = next / squaredNorm;
            squaredNorm = next;
        }
        double error = world.allreduce(
                Arrays.stream(rows)
                        .mapToDouble(i -> Math.abs(solution[i] - 1))
                        .max()
                        .orElse(0),
                Op.MAX);
        require(
                error <= LARGEST_ERROR,
                "the matrix is singular, or nearly: A x = b holds, but x is off by %.1e",
                error);
        if (world.rank() == 0) {
            System.out.printf("solved %d unknowns in %d iterations, largest error %.1e%n", order, iterations, error);
        }
    }

    /** Fills the elements of a vector that this rank's rows need and others own. */
    private static Collective exchangeOf(double[] vector, Matrix matrix, Communicator world) {
        long[] needed = matrix.entries().stream()
                .mapToLong(Entry::column)
                .filter(column -> ownerOf(column, matrix.order(), world) != world.rank())
                .sorted()
                .distinct()
                .toArray();
        long[] counts = new long[world.size()];
        Arrays.stream(needed).forEach(column -> counts[ownerOf(column, matrix.order(), world)]++);
        Blocks neededFrom = Blocks.packed(counts);
        Shuffled wanted = world.shuffle(MemorySegment.ofArray(needed), neededFrom, LONG);
        return Collective.exchange(
                edges(vector, wanted.data().toArray(JAVA_LONG), wanted.blocks()), edges(vector, needed, neededFrom));
    }

    private static List<Edge> edges(double[] vector, long[] indices, Blocks byPeer) {
        return IntStream.range(0, byPeer.size())
                .filter(peer -> byPeer.count(peer) > 0)
                .mapToObj(peer -> {
                    long[] some = Arrays.stream(indices)
                            .skip(byPeer.displacement(peer))
                            .limit(byPeer.count(peer))
                            .toArray();
                    return new Edge(peer, View.indexed(MemorySegment.ofArray(vector), DOUBLE, some));
                })
                .toList();
    }

    private static double dot(double[] left, double[] right, int[] rows, Communicator world) {
        ExactSum sum = new ExactSum();
        Arrays.stream(rows).forEach(i -> sum.add(left[i] * right[i]));
        return world.exactSum(sum);
    }

    /** Takes the coordinate format, general or symmetric. Whatever is above its banner is skipped. */
    private static Matrix read(Path file, Communicator world) throws IOException {
        try (Stream<String> text = Files.lines(file, StandardCharsets.ISO_8859_1)) {
            Iterator<String> lines = text.map(line -> line.replace("\u00c2\u00a0", " ") // UTF-8's no-break space.
                            .toLowerCase(Locale.ROOT)
                            .replaceAll("[\\s\\x00\\x85\\xa0,;\"]+", " ")
                            .strip())
                    .dropWhile(line -> !line.matches(".*% ?matrixmarket matrix .*"))
                    .iterator();
            String banner = lines.hasNext() ? lines.next() : "";
            require(
                    banner.matches(".* matrix coordinate (real|double|integer) (general|symmetric)( .*)?"),
                    "%s needs a line '%%%%MatrixMarket matrix coordinate real symmetric' (or double,"
                            + " integer, general), and has %s",
                    file,
                    banner.isEmpty() ? "none in plain text" : "'" + banner + "'");
            double[] sizes = nextNumbers(lines, file);
            require(sizes.length > 0, "%s ends before its sizes", file);
            require(sizes[0] == sizes[1], "%s is %.0f x %.0f, and must be square", file, sizes[0], sizes[1]);
            int order = (int) sizes[0];
            boolean symmetric = banner.matches(".* matrix coordinate \\w+ symmetric.*");
            List<Entry> entries = new ArrayList<>();
            // By the place above the diagonal, in this rank's rows: what stands there, and what at its mirror image.
            Map<List<Integer>, double[]> pairs = new HashMap<>();
            long count = 0;
            for (double[] fields = nextNumbers(lines, file); fields.length > 0; fields = nextNumbers(lines, file)) {
                Entry entry = new Entry((int) fields[0] - 1, (int) fields[1] - 1, fields[2]);
                int low = Math.min(entry.row(), entry.column());
                int high = Math.max(entry.row(), entry.column());
                count++;
                require(low >= 0 && high < order, "%s: entry %d lies outside 1..%d", file, count, order);
                if (low != high && ownerOf(low, order, world) == world.rank()) {
                    pairs.computeIfAbsent(List.of(low + 1, high + 1), _ -> new double[2])[entry.row() == low ? 0 : 1] +=
                            entry.value();
                }
                Stream.of(entry, new Entry(entry.column(), entry.row(), entry.value()))
                        .limit(symmetric && low != high ? 2 : 1)
                        .filter(each -> ownerOf(each.row(), order, world) == world.rank())
                        .forEach(entries::add);
            }
            require(sizes[2] == count, "%s has %d entries, but its sizes say %.0f", file, count, sizes[2]);
            pairs.forEach((place, pair) -> {
                if (symmetric) {
                    require(
                            pair[0] == 0 || pair[1] == 0,
                            "%s lists both %s and its mirror image, so its banner must say general",
                            file,
                            place);
                } else {
                    require(
                            Math.abs(pair[0] - pair[1]) <= 1e-12 * Math.abs(pair[0]),
                            "%s is not symmetric: %s is %s, and its mirror image %s",
                            file,
                            place,
                            pair[0],
                            pair[1]);
                }
            });
            return new Matrix(order, entries);
        }
    }

    /** The numbers of the next line that is neither blank nor a comment; none at the end of the file. */
    private static double[] nextNumbers(Iterator<String> lines, Path file) {
        while (lines.hasNext()) {
            String line = lines.next().replaceFirst(" ?%.*", "");
            if (!line.isEmpty()) {
                // Fortran writes a d for the exponent's e, and NumPy's savetxt writes indices as floating point.
                require(
                        line.matches("([-+]?(\\d+\\.?\\d*|\\.\\d+)([ed][-+]?\\d+)?( |$)){3}"),
                        NOT_AN_ENTRY,
                        file,
                        line);
                double[] numbers = Arrays.stream(line.replace('d', 'e').split(" "))
                        .mapToDouble(Double::parseDouble)
                        .toArray();
                require(
                        numbers[0] % 1 == 0 && numbers[1] % 1 == 0 && Double.isFinite(numbers[2]),
                        NOT_AN_ENTRY,
                        file,
                        line);
                return numbers;
            }
        }
        return new double[0];
    }

    private static void require(boolean condition, String complaint, Object... values) {
        if (!condition) {
            throw new IllegalArgumentException(complaint.formatted(values));
        }
    }
}
