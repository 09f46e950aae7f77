package dev.reprise.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The examples check their own results. Three ranks do not divide the grid evenly. */
@Timeout(180)
@Tag("slow")
class ExamplesTest {
    @ParameterizedTest
    @CsvSource({
        "ConjugateGradient, converged: 262144 unknowns on 3 ranks",
        "SampleSort, round 5: sorted",
        "HeatEquation, the same bits as one rank"
    })
    void examplesRunAsProcesses(String name, String finalMessage) throws IOException {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        int status = Launch.of(3).output(output, output).run("examples/" + name + ".java", List.of());
        assertThat(output.toString(StandardCharsets.UTF_8)).contains(finalMessage);
        assertThat(status).isZero();
    }

    @Test
    void survivorsEndWithTheWeightsOfAnUndisturbedRank(@TempDir Path folder) throws Exception {
        try (Started alone = new Started(folder, Started.REPRISE, "run", "-n", "1", "examples/Survivors.java");
                Started job = new Started(
                        folder, Started.REPRISE, "run", "-n", "3", "--restarts", "1", "examples/Survivors.java")) {
            assertThat(alone.result().getLast()).matches("y = (2\\.99|3\\.00).* x \\+ (1\\.99|2\\.00).*");
            assertThat(job.result())
                    .anyMatch(line -> line.startsWith("step 40: training on"))
                    .endsWith(alone.result().getLast());
        }
    }

    @Test
    @Tag("heavy")
    void theSolverPrintsTheSameResidualsOnAnyNumberOfRanks() throws IOException {
        Set<List<String>> residuals = new HashSet<>();
        for (int ranks : new int[] {1, 2, 3, 4, 8}) {
            ByteArrayOutputStream output = new ByteArrayOutputStream();
            assertThat(Launch.of(ranks).output(output, output).run("examples/ConjugateGradient.java", List.of()))
                    .isZero();
            residuals.add(output.toString(StandardCharsets.UTF_8)
                    .lines()
                    .filter(line -> line.contains("residual"))
                    .toList());
        }
        assertThat(residuals).singleElement().matches(lines -> lines.size() > 3);
    }

    @Test
    void theSparseSolverTakesItsFileAsUsersSaveIt(@TempDir Path folder) throws IOException {
        String typed = "A title\r\n\r\n"
                + Files.readString(Path.of("examples/plate.mtx"))
                        .toUpperCase(Locale.ROOT)
                        .replace(" ", "\t")
                        .replace("\n", "\r\n\r\n");
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        int status = Launch.of(3)
                .output(output, output)
                .run(
                        "examples/SparseSolve.java",
                        List.of(Files.writeString(folder.resolve("typed.mtx"), typed)
                                .toString()));
        assertThat(output.toString(StandardCharsets.UTF_8)).containsPattern("solved 84 unknowns .* error .*e-1\\d");
        assertThat(status).isZero();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        %MatrixMarket matrix coordinate double symmetric/2 2 3/1 1 2.0D+00/2 1 -1/2 2 2 % \u00c5sa | solved 2 unknowns
        real general title/2 2 4/1.0e0\u00a01 2/1 2 -1/2 1 -1/2 2 2 | solved 2 unknowns
        real symmetric/3 3 5/1 1 1/2 1 -1/2 2 2/3 2 -1/3 3 1     | the matrix is singular
        real symmetric/2 2 3/1 1 1/2 1 -3/2 2 2                  | not positive definite
        real general/2 2 3/1 1 2/2 1 -1/2 2 2                    | is not symmetric: [1, 2] is 0.0
        real symmetric/2 2 4/1 1 4/2 1 -1/1 2 -1/2 2 4           | its banner must say general
        """)
    void theSparseSolverSucceedsOnlyWithTheSolution(String lines, String words, @TempDir Path folder)
            throws IOException {
        String banner = lines.startsWith("%") ? "" : "%%MatrixMarket matrix coordinate ";
        assertThat(solve(banner + lines.replace('/', '\n'), folder))
                .contains(words)
                .endsWith(words.startsWith("solved") ? "status 0" : "status 1");
    }

    /** A beam whose unknowns have different units: positive definite, but very ill-conditioned. */
    @Test
    void theSparseSolverOutlastsSlowConvergence(@TempDir Path folder) throws IOException {
        int order = 200;
        StringBuilder text = new StringBuilder("%%MatrixMarket matrix coordinate real symmetric\n200 200 597\n");
        double[] scale = new SplittableRandom(1)
                .doubles(order, 0, 3)
                .map(power -> Math.pow(10, power))
                .toArray();
        double[] stencil = {6, -4, 1};
        for (int row = 0; row < order; row++) {
            for (int column = Math.max(0, row - 2); column <= row; column++) {
                text.append("%d %d %s\n"
                        .formatted(row + 1, column + 1, stencil[row - column] * scale[row] * scale[column]));
            }
        }
        assertThat(solve(text.toString(), folder))
                .contains("solved 200 unknowns")
                .endsWith("status 0");
    }

    private static String solve(String matrix, Path folder) throws IOException {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        Path file = Files.writeString(folder.resolve("matrix.mtx"), matrix);
        int status = Launch.of(2).output(output, output).run("examples/SparseSolve.java", List.of(file.toString()));
        return output.toString(StandardCharsets.UTF_8) + "status " + status;
    }

    @Test
    void theTaskFarmOutlivesAWorker(@TempDir Path folder) throws Exception {
        try (Started job =
                new Started(folder, Started.REPRISE, "run", "-n", "4", "--keep-going", "examples/TaskFarm.java")) {
            assertThat(job.result())
                    .contains("148933 primes below 2000000, with 2 workers left")
                    .anyMatch(line -> line.contains("rank 3 failed"));
        }
    }

    @Test
    void theReadmesProgramRuns(@TempDir Path folder) throws Exception {
        String program = Files.readString(Path.of("README.md")).split("```(java)?", -1)[1];
        Path source = Files.writeString(folder.resolve("Average.java"), program);
        try (Started job = new Started(folder, Started.REPRISE, "run", "-n", "2", source.toString())) {
            assertThat(job.result()).containsExactly("average rank: 0.5", "average rank: 0.5");
        }
    }

    @Test
    void theManualLinksOnlyToFilesThatExist() throws IOException {
        Pattern link = Pattern.compile("]\\((?!https?:)([^)#]+)");
        try (Stream<Path> docs = Files.list(Path.of("docs"))) {
            for (Path page :
                    Stream.concat(Stream.of(Path.of("README.md")), docs).toList()) {
                link.matcher(Files.readString(page))
                        .results()
                        .forEach(found -> assertThat(page.resolveSibling(found.group(1)))
                                .as("from %s", page)
                                .exists());
            }
        }
    }
}
