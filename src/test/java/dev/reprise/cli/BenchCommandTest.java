package dev.reprise.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(180)
@Tag("slow")
class BenchCommandTest {
    @TempDir
    private Path folder;

    @ParameterizedTest
    @CsvSource(
            delimiterString = " => ",
            quoteCharacter = '`',
            value = {
                "allreduse => collective 'allreduse' is not one of",
                "-n 0 => the number of ranks is 0",
                "-m 4M:8 => begins above its end",
                "-m 8:big => 'big' is not a size",
                "-m 12:96 => 12 bytes are not whole elements of DOUBLE",
                "-m 8:2T => above the limit",
                "-i 0 => -i is 0",
                "pingpong -n 3 => needs an even number",
                "sendrecv --algorithm ring => has no algorithm",
                "-x -1 => -x is -1",
                "--type quad => quad",
                "--algorithm rink => rink",
                "barrier -m 8 => a barrier has no size",
                "--plot times.png => must end in .svg",
                "--plot FOLDER/absent/times.svg => there is no folder",
                "--counts FOLDER/absent.csv => absent.csv: no such file",
                "--counts FOLDER => not a regular file",
                "--counts FOLDER/counts.csv -n 3 => has counts for 2 ranks, not 3",
                "--counts FOLDER/counts.csv -m 8 => leave out -m",
                "allreduce --counts FOLDER/counts.csv => --counts is for alltoallv"
            })
    void mistakesAreRefusedBeforeAnyRankStarts(String arguments, String message) throws IOException {
        Files.writeString(folder.resolve("counts.csv"), "1,2\n3,4\n");
        StringWriter err = new StringWriter();
        String[] words = Stream.of(("bench " + arguments).split(" "))
                .map(word -> word.replace("FOLDER", folder.toString()))
                .toArray(String[]::new);
        int status = Main.commandLine().setErr(new PrintWriter(err, true)).execute(words);
        assertThat(status).isNotZero();
        assertThat(err.toString()).hasLineCount(1).contains(message);
    }

    @Test
    void processesPrintARowForEachSizeAndDrawThePlot() throws IOException {
        Path plot = folder.resolve("times.svg");
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        PrintStream original = System.out;
        System.setOut(new PrintStream(out, true, StandardCharsets.UTF_8));
        try {
            int status = Main.commandLine()
                    .execute(
                            "bench",
                            "alltoallv",
                            "-m",
                            "1:16",
                            "--type",
                            "int",
                            "-i",
                            "3",
                            "-x",
                            "1",
                            "--sync",
                            "pscw",
                            "--csv",
                            "--plot",
                            plot.toString());
            assertThat(status).isZero();
        } finally {
            System.setOut(original);
        }
        assertThat(out.toString(StandardCharsets.UTF_8))
                .matches("bytes,algorithm,sync,replays,.*\n4,.*\n8,.*\n16,[a-z-]+,pscw,3(,\\d+\\.\\d+){6}\n");
        assertThat(Files.readString(plot)).contains("alltoallv, 2 ranks, int, shared buffers", "16 B");
    }
}
