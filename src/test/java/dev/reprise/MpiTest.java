package dev.reprise;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.cli.Started;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(180)
@Tag("slow")
class MpiTest {
    @ParameterizedTest
    @ValueSource(strings = {"shm", "tcp"})
    void bothDialectsWork(String transport, @TempDir Path folder) throws Exception {
        Path assertions = Path.of(Assertions.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        String path = Started.TEST_CLASSES + File.pathSeparator + assertions;
        List<String> command = List.of(Started.REPRISE, "run", "-n", "4", "-cp", path, MpiProgram.class.getName());
        try (Started job = new Started(folder, Map.of("REPRISE_TRANSPORTS", transport), command)) {
            assertThat(job.result()).containsExactly("checked", "checked", "checked", "checked");
        }
    }

    @Test
    void theScriptsOfMpjUsersPutThreeArgumentsFirst(@TempDir Path folder) throws Exception {
        Path source = Files.writeString(folder.resolve("Hello.java"), """
            import java.io.*;
            import mpi.*;

            public class Hello {
                public static void main(String[] args) {
                    String[] own = MPI.Init(args);
                    File noClash = new File(args[3]);
                    Cartcomm line = MPI.COMM_WORLD.Create_cart(new int[] {2}, new boolean[1], false);
                    Graphcomm pair = line.Create_graph(new int[] {1, 2}, new int[] {1, 0}, false);
                    System.out.println(pair.Rank() + " " + args[0] + " " + noClash + " " + own[0]);
                    MPI.Finalize();
                }
            }
            """);
        try (Started compiler = new Started(folder, "bin/mpijavac", source.toString())) {
            assertThat(compiler.result()).isEmpty();
        }
        try (Started job = new Started(folder, "bin/mpjrun.sh", "-np", "2", "-cp", folder.toString(), "Hello", "a b")) {
            assertThat(job.result()).containsExactlyInAnyOrder("0 0 a b a b", "1 1 a b a b");
        }
    }
}
