import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import mpi.MPI;

/**
 * Times short programs from the command to its end, on two ranks, beside a JVM that does nothing. The commands take
 * turns, and each one's median counts. usage: bin/reprise java -cp DIR Whole [CHECKOUT...]
 */
public final class Whole {
    private static final int TURNS = 7;

    public static void main(String[] args) throws Exception {
        String classes = Path.of(Whole.class
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toURI())
                .toString();
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Map<String, List<String>> commands = new LinkedHashMap<>();
        commands.put("a bare JVM", List.of(java, "-cp", classes, Nothing.class.getName()));
        for (String checkout : args.length == 0 ? List.of(".") : List.of(args)) {
            for (Class<?> program : List.of(Nothing.class, OneAllreduce.class, Relaxation.class)) {
                for (boolean threads : List.of(false, true)) {
                    List<String> command = new ArrayList<>(List.of(checkout + "/bin/reprise", "run", "-n", "2"));
                    command.addAll(threads ? List.of("--threads") : List.of());
                    command.addAll(List.of("-cp", classes, program.getName()));
                    String ranks = threads ? "threads" : "processes";
                    commands.put("%s: %s, as %s".formatted(checkout, program.getSimpleName(), ranks), command);
                }
            }
        }

        Map<String, double[]> times = new LinkedHashMap<>();
        for (String name : commands.keySet()) {
            time(commands.get(name)); // The first launch may build the jar and the class archive.
            times.put(name, new double[TURNS]);
        }
        for (int turn = 0; turn < TURNS; turn++) {
            for (String name : commands.keySet()) {
                times.get(name)[turn] = time(commands.get(name));
            }
        }
        times.forEach((name, millis) -> {
            Arrays.sort(millis);
            System.out.printf("%5.0f ms (%.0f to %.0f)  %s%n", millis[TURNS / 2], millis[0], millis[TURNS - 1], name);
        });
    }

    private static double time(List<String> command) throws IOException, InterruptedException {
        long begin = System.nanoTime();
        int status = new ProcessBuilder(command).inheritIO().start().waitFor();
        if (status != 0) {
            throw new IOException(command + " exited with status " + status);
        }
        return (System.nanoTime() - begin) / 1e6;
    }

    /** What the launcher and the JVMs take. */
    static final class Nothing {
        public static void main(String[] args) {}
    }

    /** What joining, a first call and leaving add. */
    static final class OneAllreduce {
        public static void main(String[] args) {
            MPI.Init(args);
            double[] sum = {MPI.COMM_WORLD.getRank() + 1};
            MPI.COMM_WORLD.allReduce(sum, 1, MPI.DOUBLE, MPI.SUM);
            MPI.Finalize();
            if (sum[0] != 3) {
                throw new AssertionError(sum[0]);
            }
        }
    }

    /** Heat spreads over a ring of rows. The JIT must compile this loop and Reprise's messages at the same time. */
    static final class Relaxation {
        private static final int ROWS = 200;
        private static final int COLUMNS = 500;
        private static final int SWEEPS = 1000;

        public static void main(String[] args) {
            MPI.Init(args);
            int peer = 1 - MPI.COMM_WORLD.getRank();
            double[][] heat = new double[ROWS + 2][COLUMNS];
            double[][] next = new double[ROWS + 2][COLUMNS];
            for (double[] row : heat) {
                Arrays.fill(row, peer + 1);
            }
            for (int sweep = 0; sweep < SWEEPS; sweep++) {
                swap(heat[1], heat[ROWS + 1], peer);
                swap(heat[ROWS], heat[0], peer);
                for (int row = 1; row <= ROWS; row++) {
                    relax(heat[row - 1], heat[row], heat[row + 1], next[row]);
                }
                double[][] spare = heat;
                heat = next;
                next = spare;
            }
            double[] total = {0};
            for (int row = 1; row <= ROWS; row++) {
                total[0] += heat[row][0];
            }
            MPI.COMM_WORLD.allReduce(total, 1, MPI.DOUBLE, MPI.SUM);
            MPI.Finalize();
            if (Math.abs(total[0] - 3 * ROWS) > 1e-6 || heat[1][0] == peer + 1) {
                throw new AssertionError("heat is lost, or has not moved");
            }
        }

        private static void swap(double[] edge, double[] halo, int peer) {
            MPI.COMM_WORLD.sendRecv(edge, COLUMNS, MPI.DOUBLE, peer, 0, halo, COLUMNS, MPI.DOUBLE, peer, 0);
        }

        private static void relax(double[] above, double[] row, double[] below, double[] out) {
            for (int i = 0; i < COLUMNS; i++) {
                out[i] = (above[i] + 2 * row[i] + below[i]) / 4;
            }
        }
    }
}
