package dev.reprise.cli;

import static com.google.common.collect.MoreCollectors.onlyElement;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import dev.reprise.Reprise;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.Plan;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.platform.commons.support.ReflectionSupport;

/** Takes programs out of the manual's pages and runs them, so that the pages cannot drift from the code. */
@Timeout(180)
class ManualTest {
    private static final Path TUTORIAL = Path.of("docs/tutorial.md");
    private static final Path GRIDS = Path.of("docs/grids.md");

    @TempDir
    private Path folder;

    /** A program of the tutorial, the command that the page gives for it, and the output that the page shows. */
    record Lesson(String program, List<String> command, List<String> output) {
        /** Takes the command and the output from the last two groups of a match. */
        static Lesson of(String program, MatchResult console) {
            return new Lesson(
                    program,
                    List.of(console.group(console.groupCount() - 1).split(" ", -1)),
                    console.group(console.groupCount()).lines().toList());
        }

        /** Saves the program under the name that ends the command, and returns the command for that file. */
        List<String> saveIn(Path folder) throws IOException {
            List<String> words = new ArrayList<>(command);
            words.add(Files.writeString(folder.resolve(words.removeLast()), program)
                    .toString());
            return words;
        }
    }

    /** The lesson that runs the first program on the hosts alpha and beta. {@link SshTest} has hosts for it. */
    static Lesson onTwoHosts() throws IOException {
        MatchResult console = matches(TUTORIAL, "```console\n\\$ (.* --hosts .*)\n([^`]*)```").stream()
                .collect(onlyElement());
        return Lesson.of(lessons().findFirst().orElseThrow().getPayload().program(), console);
    }

    static Stream<Named<Lesson>> lessons() throws IOException {
        List<MatchResult> found = matches(TUTORIAL, "```java\n([^`]*)```\n\n```console\n\\$ (.*)\n([^`]*)```");
        assertThat(found).as("programs that have a command").hasSameSizeAs(matches(TUTORIAL, "void main\\("));
        return found.stream().map(each -> named(each.group(2), Lesson.of(each.group(1), each)));
    }

    @ParameterizedTest
    @MethodSource("lessons")
    @Tag("slow")
    void eachProgramOfTheTutorialPrintsWhatThePageShows(Lesson lesson) throws Exception {
        try (Started job = new Started(folder, lesson.saveIn(folder).toArray(String[]::new))) {
            assertThat(job.result()).isEqualTo(lesson.output());
        }
    }

    @Test
    void theTutorialsUnitTestPasses() throws Exception {
        try (URLClassLoader loader = compile("SumTest", javaBlock(TUTORIAL, "class SumTest"))) {
            Class<?> test = loader.loadClass("SumTest");
            ReflectionSupport.invokeMethod(
                    test.getDeclaredMethod("countsTheRanks"), ReflectionSupport.newInstance(test));
        }
    }

    /** Three ranks do not divide 7 evenly, and of five ranks with 3 rows, two have none. */
    @ParameterizedTest
    @CsvSource({"1, 4, false", "3, 7, false", "5, 3, false", "2, 200, false", "3, 7, true", "2, 32, true"})
    void theTransposeKeepsEachComplexNumberWhole(int ranks, int n, boolean slabs) throws Exception {
        String method = javaBlock(GRIDS, "Plan transpose(");
        if (slabs) {
            MatchResult changes = matches(GRIDS, "use the shape `([^`]+)` and receive into `([^`]+)`").stream()
                    .collect(onlyElement());
            method = method.replace("rows, n, 2", changes.group(1))
                    .replace("target.slice(1, from, to).transpose(1, 0, 2)", changes.group(2));
        }
        // A slab's [y][z] act as one column index, so both cases transpose a matrix of n rows.
        int depth = slabs ? n : 1;
        int columns = n * depth;
        String source = "import module java.base; import dev.reprise.api.*; class Page {" + method + "}";
        try (URLClassLoader loader = compile("Page", source)) {
            Method transpose = loader.loadClass("Page")
                    .getDeclaredMethod(
                            "transpose", Communicator.class, MemorySegment.class, MemorySegment.class, int.class);
            transpose.setAccessible(true);
            Reprise.runLocal(ranks, world -> {
                int from = world.rank() * n / ranks;
                int to = (world.rank() + 1) * n / ranks;
                double[] rows = complex(IntStream.range(from * columns, to * columns));
                MemorySegment result = world.allocate(Datatype.DOUBLE, rows.length);
                try (Plan plan = (Plan) transpose.invoke(null, world, MemorySegment.ofArray(rows), result, n)) {
                    plan.run();
                }
                assertThat(result.toArray(ValueLayout.JAVA_DOUBLE))
                        .isEqualTo(complex(IntStream.range(from * depth, to * depth)
                                .flatMap(column -> IntStream.range(0, n).map(row -> row * columns + column))));
            });
        }
    }

    @Test
    @Tag("slow")
    void explainPrintsTheLinesThatThePageShows() throws Exception {
        MatchResult example = matches(Path.of("docs/schedules.md"), "```\n\\$ (.*)\n([^`]*)```").stream()
                .collect(onlyElement());
        try (Started explain = new Started(folder, example.group(1).split(" ", -1))) {
            assertThat(explain.result())
                    .containsSubsequence(example.group(2)
                            .lines()
                            .filter(line -> !line.equals("..."))
                            .toList());
        }
    }

    /** A rewritten page can lose a heading that another page points to. */
    @Test
    void linksLeadToHeadingsThatExist() throws IOException {
        List<Path> pages = new ArrayList<>(List.of(Path.of("README.md"), Path.of("CHANGELOG.md")));
        try (Stream<Path> docs = Files.list(Path.of("docs"))) {
            docs.filter(file -> file.toString().endsWith(".md")).forEach(pages::add);
        }
        List<String> broken = new ArrayList<>();
        for (Path page : pages) {
            for (MatchResult link : matches(page, "]\\((?!https?:)([^)#]*)#([^)]+)\\)")) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                if (!anchors(target).contains(link.group(2))) {
                    broken.add(page + ": " + link.group(1) + "#" + link.group(2));
                }
            }
        }
        assertThat(broken).isEmpty();
    }

    /** The names that GitHub gives to a page's headings. */
    private static List<String> anchors(Path page) throws IOException {
        return matches(page, "(?m)^#+ (.*)").stream()
                .map(heading -> heading.group(1)
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }

    /** The real and imaginary part of a different number for each index. */
    private static double[] complex(IntStream indices) {
        return indices.flatMap(index -> IntStream.of(index + 1, -index - 1))
                .asDoubleStream()
                .toArray();
    }

    private static String javaBlock(Path page, String containing) throws IOException {
        return matches(page, "```java\n([^`]*)```").stream()
                .map(block -> block.group(1))
                .filter(block -> block.contains(containing))
                .collect(onlyElement());
    }

    private static List<MatchResult> matches(Path page, String pattern) throws IOException {
        // Git may have checked the page out with CRLF.
        String text = Files.readString(page).replace("\r\n", "\n");
        return Pattern.compile(pattern).matcher(text).results().toList();
    }

    private URLClassLoader compile(String name, String source) throws IOException {
        Path file = Files.writeString(folder.resolve(name + ".java"), source);
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler()
                .run(null, errors, errors, "-proc:none", "-cp", System.getProperty("java.class.path"), file.toString());
        assertThat(status).as(errors.toString(StandardCharsets.UTF_8)).isZero();
        return new URLClassLoader(new URL[] {folder.toUri().toURL()}, ManualTest.class.getClassLoader());
    }
}
