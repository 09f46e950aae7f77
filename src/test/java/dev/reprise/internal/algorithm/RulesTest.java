package dev.reprise.internal.algorithm;

import static dev.reprise.internal.algorithm.Plans.facts;
import static dev.reprise.internal.algorithm.Plans.oneHost;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.reprise.api.Collective.Kind;
import dev.reprise.api.Sync;
import dev.reprise.internal.schedule.AgreedFacts;
import dev.reprise.spi.Facts;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RulesTest {
    private static final String PLAIN = "reprise rules 1\nallgather,allgatherv bytes<=65536 in-place=no -> ring pscw\n";

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "reprise rules 1\r\nallgather,allgatherv bytes<=64k in-place=no -> ring pscw\r\n",
                "reprise rules 1\rallgather,allgatherv bytes<=64K in-place=no -> ring pscw",
                "\uFEFFreprise rules 1\nallgather,allgatherv bytes<=64KiB in-place=no -> ring pscw",
                "reprise\trules\t1\n\tallgather,allgatherv\tbytes<=64KB\tin-place=no\t->\tring\u00A0pscw\t\n",
                "REPRISE Rules 1\nAllgather,ALLGATHERV Bytes<=64kib IN_PLACE=No -> RING Pscw",
                "# größe\n\nreprise rules 1 # one\n  \nallgather,allgatherv bytes<=64k in-place=no->ring pscw# why\n\n",
                "reprise rules 1\nallgather , allgatherv bytes <= 64 KiB in-place = no -> ring pscw"
            })
    void waysOfTypingReadAlike(String content) {
        assertThat(load(content).fingerprint()).isEqualTo(load(PLAIN).fingerprint());
    }

    @Test
    void utf16ReadsAlike() throws IOException {
        for (var charset : List.of(StandardCharsets.UTF_16LE, StandardCharsets.UTF_16BE)) {
            Path file = Files.writeString(folder.resolve("wide.rules"), "\uFEFF" + PLAIN, charset);
            assertThat(Catalog.load(Optional.of(file)).fingerprint())
                    .isEqualTo(load(PLAIN).fingerprint());
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
                    allreduce ring                     | a rule has one '->'
                    -> ring                            | begins with its collectives
                    allreduce ->                       | followed by an algorithm
                    allreduce -> ring pscw now         | at most a sync mode
                    allreduce -> rung                  | allreduce has no algorithm 'rung'; it has direct
                    allreduce,barrier -> ring          | barrier has no algorithm 'ring'
                    allreduce -> ring active           | 'active' is not auto, pscw or passive
                    allreduce -> *                     | neither an algorithm nor a sync mode
                    alreduce -> ring                   | collective 'alreduce' is not one of
                    allreduce size<4 -> ring           | condition 'size' is not one of [ranks, bytes
                    allreduce 64k -> ring              | '64k' is not a condition
                    allreduce bytes<1.5M -> ring       | '1.5m' is not a size
                    allreduce bytes<1,024 -> ring      | '1,024' is not a size
                    allreduce bytes<99999999T -> ring  | overflows
                    allreduce ranks=-1 -> ring         | '-1' is not a whole number
                    allreduce mapped=maybe -> ring     | mapped 'maybe' is not one of [no, yes]
                    allreduce transport>shm -> ring    | transport takes '=', not '>'
                    allreduce transport=ib -> ring     | transport 'ib' is not one of [shm, tcp, ucx]
                    allreduce → ring                   | character U+2192
                    """)
    void aMistakeGetsItsFileLineAndCause(String rule, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> load("reprise rules 1\r\n\r\n# mine\r\n" + rule))
                .withMessageStartingWith(folder.resolve("my.rules") + ":4: ")
                .withMessageContaining(cause);
    }

    @Test
    void aFileThatIsNoRulesFileIsRefused() {
        Map.of(
                        "",
                        "my.rules: empty",
                        "allreduce -> ring",
                        "my.rules:1: expected 'reprise rules 1' first",
                        "reprise rules 2",
                        "my.rules:1: format version '2' is unknown",
                        "x".repeat(TextFile.MAX_LINE_CHARS + 1),
                        "my.rules:1: longer than the limit of 1000 characters",
                        "\n".repeat(TextFile.MAX_BYTES + 1),
                        "my.rules: larger than the limit of 256 KiB")
                .forEach((content, cause) -> assertThatIllegalArgumentException()
                        .isThrownBy(() -> load(content))
                        .withMessageContaining(cause));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Catalog.load(Optional.of(folder.resolve("absent"))))
                .withMessageEndingWith("absent: no such file");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Catalog.load(Optional.of(folder)))
                .withMessageStartingWith(folder + ": cannot be read");
    }

    @ParameterizedTest
    @CsvSource({
        "<,true,false,false",
        "<=,true,true,false",
        "=,false,true,false",
        ">=,false,true,true",
        ">,false,false,true"
    })
    void relationsHoldOnTheirSideOfTheBound(String relation, boolean below, boolean at, boolean above) {
        RuleCondition condition = RuleCondition.parse("bytes" + relation + "1k");

        assertThat(LongStream.of(1023, 1024, 1025)
                        .mapToObj(bytes -> condition.holds(facts(Kind.SCAN, bytes, oneHost(2)))))
                .containsExactly(below, at, above);
    }

    @Test
    void versionOneKeepsItsMeaning() {
        Catalog catalog = Catalog.load(Optional.of(Path.of("src/test/resources/formats/1/every-form.rules")));
        Function<Facts, String> choice = facts -> {
            Selection selection = catalog.select(facts, null, Sync.AUTO);
            return selection.algorithm().name() + " " + selection.sync() + " "
                    + Path.of(selection.reason()).getFileName();
        };

        assertThat(Stream.of(
                                facts(Kind.ALLREDUCE, 1016, oneHost(2)),
                                facts(Kind.ALLREDUCE, 1 << 20, oneHost(4)),
                                facts(Kind.ALLREDUCE, 1 << 20, Plans.hosts(0, 0, 1)),
                                new AgreedFacts(Kind.ALLREDUCE, 4096, 8, false, 0, true, false, Plans.hosts(0, 0, 1)),
                                facts(Kind.SCATTER, 4096, oneHost(2)))
                        .map(choice))
                .containsExactly(
                        "recursive-doubling PSCW every-form.rules:3",
                        "rabenseifner PSCW every-form.rules:4",
                        "ring PASSIVE every-form.rules:5",
                        "two-shot PSCW every-form.rules:6",
                        "binomial PSCW every-form.rules:7");
    }

    private Catalog load(String content) {
        return Catalog.load(Optional.of(Plans.write(folder, "my.rules", content)));
    }
}
