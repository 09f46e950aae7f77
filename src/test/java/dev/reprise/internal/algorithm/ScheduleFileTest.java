package dev.reprise.internal.algorithm;

import static dev.reprise.internal.algorithm.Plans.CATALOG;
import static dev.reprise.internal.algorithm.Plans.facts;
import static dev.reprise.internal.algorithm.Plans.oneHost;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.google.common.collect.Iterables;
import dev.reprise.api.Collective.Kind;
import dev.reprise.api.Sync;
import dev.reprise.internal.schedule.AgreedFacts;
import dev.reprise.internal.schedule.RmaSchedule;
import dev.reprise.spi.Algorithm;
import dev.reprise.spi.Facts;
import dev.reprise.spi.Topology;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ScheduleFileTest {
    private static final String HEADER = "reprise schedule 1\ncollective allreduce\nranks 2\nchunks 2\n";
    private static final String ORDERED = HEADER + "round\nall: out = in@0 + in@1\n";
    private static final Path VERSION_ONE = Path.of("src/test/resources/formats/1/every-form.sched");

    @TempDir
    Path folder;

    static List<Path> files() throws IOException {
        try (Stream<Path> shipped = Files.list(Path.of("schedules"))) {
            return Stream.concat(shipped.filter(file -> file.toString().endsWith(".sched")), Stream.of(VERSION_ONE))
                    .toList();
        }
    }

    @ParameterizedTest
    @MethodSource("files")
    void theProofOnLoadingHoldsAtOtherSizesAndOverTheNetwork(Path file) {
        Algorithm algorithm = ScheduleFile.load(file);
        ScheduleProgram.Header header = ProgramParser.parse(TextFile.read(file)).header();
        Kind kind = Iterables.getOnlyElement(algorithm.collectives());

        for (long bytes : new long[] {0, 8, 7 * 8, 1_000_008, 5_000_008}) {
            for (Topology topology : List.of(oneHost(header.ranks()), Plans.network(header.ranks()))) {
                boolean inPlace = topology.isMapped();
                AgreedFacts facts = new AgreedFacts(kind, bytes, 8, true, header.root(), inPlace, true, topology);
                if (bytes <= BuiltIn.MAX_SCRATCH_BYTES || !header.hasBlocks()) {
                    assertThat(algorithm.appliesTo(facts)).isTrue();
                    Plans.verify(algorithm, facts, EqualBlocks.shapes(facts));
                } else {
                    assertThat(algorithm.appliesTo(facts)).isFalse();
                }
            }
        }
    }

    @Test
    void noBuiltInAlgorithmProducesTheDoubleTree() {
        AgreedFacts facts = facts(Kind.ALLREDUCE, 960, oneHost(6));
        List<RmaSchedule> doubleTree =
                Plans.compile(ScheduleFile.load(Path.of("schedules/allreduce-double-tree-6.sched")), facts);

        assertThat(CATALOG.algorithms(Kind.ALLREDUCE))
                .noneMatch(builtIn -> Plans.compile(builtIn, facts).equals(doubleTree));
    }

    @Test
    void theRingInAFileIsTheBuiltInRing() {
        AgreedFacts facts = facts(Kind.ALLREDUCE, 960, oneHost(4));

        assertThat(Plans.compile(ScheduleFile.load(Path.of("schedules/allreduce-ring-4.sched")), facts))
                .isEqualTo(Plans.compile(CATALOG.named(Kind.ALLREDUCE, "ring"), facts));
    }

    @Test
    void versionOneKeepsItsMeaning() {
        assertThat(ScheduleFile.load(VERSION_ONE).summary()).isEqualTo(VERSION_ONE + ": reduce on 4 ranks with root 2");
    }

    @Test
    void waysOfTypingReadAlike() {
        ScheduleFile typed = load("\uFEFFReprise\tSchedule 1\r\n# mine\r\n\r\nRanks: 2\r\nCHUNKS = 2\r\n"
                + "collective Allreduce\r\nRound:\r\n\t0 , 1 : OUT [ 0 .. 1 ]=in @ 0+In@1 # both\r\n");

        assertThat(typed.name()).isEqualTo(load(ORDERED).name());
    }

    @Test
    void aFileThatChangesIsVerifiedAgain() {
        String before = load(ORDERED).name();

        assertThat(load(HEADER + "round\nall: out = in@1 + in@0").name()).isNotEqualTo(before);
        assertThatIllegalArgumentException().isThrownBy(() -> load(HEADER + "round\nall: out = in@0 + in@0"));
    }

    @Test
    void itAppliesOnlyToWhatItWasProvedFor() {
        Facts ordered = new AgreedFacts(Kind.ALLREDUCE, 64, 8, false, 0, false, true, oneHost(2));
        ScheduleFile swapping = load(HEADER + "round\nall: out = in@1 + in@0");

        assertThat(load(ORDERED).appliesTo(ordered)).isTrue();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> CATALOG.select(ordered, swapping, Sync.AUTO))
                .withMessageContaining("my.sched: allreduce on 2 ranks; commutative operations only");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> CATALOG.select(facts(Kind.ALLREDUCE, 64, oneHost(3)), swapping, Sync.AUTO))
                .withMessageContainingAll("on 2 ranks", "on 3 ranks");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> CATALOG.select(
                        facts(Kind.REDUCE, 64, oneHost(4)), CATALOG.fromFile(Kind.REDUCE, VERSION_ONE), Sync.AUTO))
                .withMessageContaining("with root 2");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> CATALOG.fromFile(Kind.SCAN, VERSION_ONE))
                .withMessageContainingAll("scan", "reduce on 4 ranks");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        all: out = in                   | need in0 to in1
        all: out = in + in@r+1          | but rank 0's as
        all: out[0] = in[0]@0 + in[0]@1 | need in0 to in1
        """)
    void aWrongResultIsFoundOnLoading(String line, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> load(HEADER + "round\n" + line))
                .withMessageStartingWith(
                        folder.resolve("my.sched") + (line.endsWith("r+1") ? ": operand order" : ": wrong result"))
                .withMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        out = in                  | is neither 'round' nor a line
        2: out = in               | rank 2 is not in 0..1
        1..0: out = in            | '1..0' runs backwards
        0: out = in@2             | rank 2 is not in 0..1
        0: out = in@r^2           | rank 2 is not in 0..1
        0: out = in@r*2           | 'r*2' is not a number, r, r+n, r-n or r^n
        0: out[2] = in[0]         | chunk 2 is not in 0..1
        0: out[0 1] = in[0]       | '0 1' is not a whole number
        0: out[0 = in[0]          | 'out[0' does not name chunks
        0: out = in +             | '' does not name chunks
        0: out = input            | buffer 'input' is not one of [in, out, tmp]
        0: tmp = in               | rank 0 has no 'tmp'
        0: out@1 = in             | a result takes no '@'
        0: in = in@1              | in[0..1]@0 is an input, which is never written
        0: out = in[0]            | in[0]@0 and out[0..1]@0 differ in length
        0: out[1] = in[0]         | lie at different places in their blocks
        0: out[0] = out[0]@1      | out[0]@1 is read, but no earlier round has written it
        1: out = in               | out[0]@1 is written in this round by line 6 too
        """)
    void aMistakeInARoundGetsItsFileLineAndCause(String line, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> load(HEADER + "round\n1: out[0] = in[0]\n" + line))
                .withMessageStartingWith(folder.resolve("my.sched") + ":7: ")
                .withMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        collective allreduce;round                          | : 'collective' and 'ranks' must come before
        collective allreduce;ranks 2                        | : there is no 'round'
        collective alltoallv;ranks 2;round                  | :2: collective 'alltoallv' is not one of
        collective scan;ranks 65;round                      | :3: ranks 65 is not in 2..64
        collective scan;ranks two;round                     | :3: 'two' is not a whole number
        collective scan;ranks 2;ranks 3;round               | :4: 'ranks' is given twice
        collective scan;ranks 2;chunks 0;round              | :4: chunks 0 is not in 1..64
        collective scan;ranks 2;scratch 65;round            | :4: scratch 65 is not in 0..64
        collective scan;ranks 2;root 1;round                | :4: scan has no root
        collective gather;ranks 2;root 2;round              | :4: root 2 is not in 0..1
        collective scan;ranks 2;all: out = in               | :4: before the first 'round', the word 'all'
        collective gather;ranks 2;round;1: out = in         | :5: rank 1 has no 'out' in this gather
        collective gather;ranks 2;round;0: out[0] = in + in | :5: gather has no operation for '+'
        """)
    void aMistakeAboutTheCollectiveGetsItsCause(String lines, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> load("reprise schedule 1\n" + lines.replace(';', '\n')))
                .withMessageStartingWith(folder.resolve("my.sched") + cause);
    }

    @Test
    void tooMuchIsRefusedBeforeItIsVerified() {
        String wide = "reprise schedule 1\ncollective scan\nranks 64\n";

        assertThatIllegalArgumentException()
                .isThrownBy(() -> load(wide + "round\n".repeat(257)))
                .withMessageEndingWith(":260: more than the limit of 256 rounds");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> load(wide + "round\nall: out = in + in@r+1\n".repeat(200)))
                .withMessageContaining("more than the limit of " + ProgramParser.MAX_OPERANDS + " operands");
    }

    private ScheduleFile load(String content) {
        return ScheduleFile.load(Plans.write(folder, "my.sched", content));
    }
}
