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
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Solves A x = b by conjugate gradients, for a symmetric positive definite A from a Matrix Market file, and the b whose
 * x is all ones. Each rank holds some rows. One shuffle tells it which of its values the others need, and a plan over
 * indexed views then sends those in every iteration.
 *
 * <pre>bin/reprise run -n 4 examples/SparseSolve.java examples/plate.mtx</pre>
 */
public final class SparseSolve {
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
        matrix.entries().forEach(entry -> residual[entry.row()] += entry.value());
        Plan ghosts = world.init(exchangeOf(direction, matrix, world));

        double initial = dot(residual, residual, rows, world);
        double squaredNorm = initial;
        double kept = 0;
        int iterations = 0;
        for (; squaredNorm > initial * 1e-24; iterations++) {
            for (int i : rows) {
                direction[i] = residual[i] + kept * direction[i];
                product[i] = 0;
            }
            ghosts.run();
            matrix.entries().forEach(entry -> product[entry.row()] += entry.value() * direction[entry.column()]);
            double step = squaredNorm / dot(direction, product, rows, world);
            if (!(step > 0) || iterations > 20L * order) {
                throw new IllegalArgumentException("no convergence: is the matrix symmetric and positive definite?");
            }
            for (int i : rows) {
                solution[i] += step * direction[i];
                residual[i] -= step * product[i];
            }
            double next = dot(residual, residual, rows, world);
            kept = next / squaredNorm;
            squaredNorm = next;
        }
        double error = world.allreduce(
                Arrays.stream(rows)
                        .mapToDouble(i -> Math.abs(solution[i] - 1))
                        .max()
                        .orElse(0),
                Op.MAX);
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

    /** Takes the coordinate format, real or integer, general or symmetric. Whatever is above its banner is skipped. */
    private static Matrix read(Path file, Communicator world) throws IOException {
        try (Stream<String> text = Files.lines(file, StandardCharsets.ISO_8859_1)) {
            Iterator<String> lines = text.map(line -> line.toLowerCase(Locale.ROOT)
                            .replaceAll("[\\s,;]+", " ")
                            .strip())
                    .dropWhile(line -> !line.contains("%%matrixmarket"))
                    .filter(line -> line.contains("%%matrixmarket") || !(line.isEmpty() || line.startsWith("%")))
                    .iterator();
            String banner = lines.hasNext() ? lines.next() : "";
            if (!banner.matches(".* matrix coordinate (real|integer) (general|symmetric)") || !lines.hasNext()) {
                throw new IllegalArgumentException(file
                        + " needs a line '%%MatrixMarket matrix coordinate real symmetric' (or integer, or"
                        + " general), and then its sizes");
            }
            double[] sizes = numbers(lines.next(), file);
            int order = (int) sizes[0];
            List<Entry> entries = new ArrayList<>();
            long count = 0;
            for (; lines.hasNext(); count++) {
                double[] fields = numbers(lines.next(), file);
                Entry entry = new Entry((int) fields[0] - 1, (int) fields[1] - 1, fields[2]);
                if (Math.min(entry.row(), entry.column()) < 0 || Math.max(entry.row(), entry.column()) >= order) {
                    throw new IllegalArgumentException(file + ": entry " + (count + 1) + " lies outside 1.." + order);
                }
                boolean mirrored = banner.endsWith("symmetric") && entry.row() != entry.column();
                Stream.of(entry, new Entry(entry.column(), entry.row(), entry.value()))
                        .limit(mirrored ? 2 : 1)
                        .filter(each -> ownerOf(each.row(), order, world) == world.rank())
                        .forEach(entries::add);
            }
            if (sizes[1] != order || sizes[2] != count) {
                throw new IllegalArgumentException("%s has %d entries, and must be square and match its sizes %s"
                        .formatted(file, count, Arrays.toString(sizes)));
            }
            return new Matrix(order, entries);
        }
    }

    private static double[] numbers(String line, Path file) {
        if (!line.matches("\\d+ \\d+ [-+]?(\\d+\\.?\\d*|\\.\\d+)(e[-+]?\\d+)?")) {
            throw new IllegalArgumentException(file + ": '" + line + "' is not two whole numbers and a value");
        }
        return Arrays.stream(line.split(" ")).mapToDouble(Double::parseDouble).toArray();
    }
}
