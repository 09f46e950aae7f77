package dev.reprise.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.internal.memory.Affinity;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MainTest {
    private final StringWriter err = new StringWriter();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            rnu                     | reprise: there is no command 'rnu'; the commands are run, java
            run App                 | reprise run: Missing required option: '--ranks=N'
            run -n 2                | reprise run: Missing required parameter: 'PROGRAM'
            run -n two App          | reprise run: Invalid value for option '--ranks': 'two'
            run -n 0 App            | reprise run: the number of ranks is 0, not 1 to 4096
            run -n 2 --nope App     | reprise run: Unknown option: '--nope'
            run -n 2 Absent.java    | reprise run: Absent.java: no such file
            run -n 2 no.such.Main   | reprise run: there is no class no.such.Main on the class path
            run -n 2 --debug 2 App  | reprise run: --debug names rank 2, but the ranks are 0 to 1
            run -n 2 --debug App A  | reprise run: --debug takes RANK or RANK:PORT
            run -n 2 --restarts=-1 A | reprise run: the number of restarts is -1
            run -n 2 -x NO_SUCH App | reprise run: -x NO_SUCH: there is no such variable
            run --threads -H localhost App | reprise run: --hosts, --hostfile, --restarts and --tag-output need
            run -n 2 -agentlib:jdwp=transport=dt_socket,server=y,address=5005 A | reprise run: -agentlib:jdwp=
            """)
    void aMistakeGetsOneLineAndStatusTwo(String arguments, String message) {
        assertThat(execute(arguments.split(" "))).isEqualTo(2);
        assertThat(err.toString()).hasLineCount(1).startsWith(message);
    }

    @Test
    void aSourceFileThatDoesNotCompileIsReportedOnce(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("Broken.java"), "void main() {\n int x = \"one\";\n}");

        assertThat(execute("run", "-n", "4", file.toString())).isEqualTo(2);
        assertThat(err.toString()).containsOnlyOnce("Broken.java:2: error: incompatible types");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            void main() {}                                                   | App
            class First { void main() {} } class App {}                      | First
            class Helper {} class App { void main() {} }                     | App
            package far.away; class App { void main() {} }                   | far.away.App
            """)
    void theMainClassOfASourceFileIsTheOneThatJavaWouldRun(String source, String name, @TempDir Path folder)
            throws IOException {
        Path file = Files.writeString(folder.resolve("App.java"), source);

        assertThat(Program.prepare(file.toString(), "", folder).words()).endsWith(name);
    }

    @Test
    void ranksShareACoreOnlyWhenCoresRunOut() {
        List<List<Integer>> cores = List.of(List.of(0, 3), List.of(1, 4), List.of(2, 5));

        assertThat(Cores.share(cores, 2)).containsExactly(List.of(0, 3), List.of(1, 4, 2, 5));
        assertThat(Cores.share(cores, 4)).containsExactly(List.of(0), List.of(3, 1), List.of(4), List.of(2, 5));
        assertThat(Cores.share(cores, 7)).isEmpty();
        assertThat(Affinity.parse("\t0-2,8,10-11").stream()).containsExactly(0, 1, 2, 8, 10, 11);
    }

    private int execute(String... arguments) {
        return Main.commandLine().setErr(new PrintWriter(err, true)).execute(arguments);
    }
}
