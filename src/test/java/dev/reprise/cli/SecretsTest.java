package dev.reprise.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.Reprise;
import dev.reprise.api.Op;
import dev.reprise.testing.Certificates;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import jdk.jfr.Configuration;
import jdk.jfr.Recording;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Where the secrets and keys of real processes end up. */
@Tag("slow")
@Timeout(240)
class SecretsTest {
    private static final String TOKEN = "a token that must not be seen";

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"java, true", "java, false", "run -n 1, true", "run -n 1, false"})
    void noRecordingOrCommandLineHoldsASecret(String subcommand, boolean asVariable) throws Exception {
        Path dump = folder.resolve("dump");
        List<String> command = new ArrayList<>(List.of(Started.REPRISE));
        command.addAll(List.of(subcommand.split(" ")));
        if (!asVariable) {
            command.add("-Dreprise.tls.key.store.password=" + Certificates.PASSWORD);
        }
        command.addAll(List.of("-cp", Started.TEST_CLASSES, Recorded.class.getName(), dump.toString()));
        Map<String, String> environment = Map.of(
                "REPRISE_RANK",
                "0",
                "REPRISE_SIZE",
                "1",
                "REPRISE_RENDEZVOUS",
                "127.0.0.1:" + freePort(),
                "REPRISE_TOKEN",
                TOKEN,
                "REPRISE_TLS_KEY_STORE",
                Certificates.VALID.path(),
                "REPRISE_TLS_KEY_STORE_PASSWORD",
                asVariable ? Certificates.PASSWORD : "");

        try (Started job = new Started(folder, environment, command)) {
            List<String> lines = job.result();
            String token = lines.getFirst();
            String exposed = Files.readString(dump, StandardCharsets.ISO_8859_1) + lines.getLast();

            assertThat(token).matches(subcommand.equals("java") ? TOKEN : "\\p{XDigit}{64}");
            assertThat(List.of(Certificates.VALID.path(), token, TOKEN, Certificates.PASSWORD))
                    .filteredOn(exposed::contains)
                    .containsExactly(Certificates.VALID.path());
        }
    }

    @Test
    void aJobOnOneHostMakesNoKeyAndLoadsNoTls() throws Exception {
        String keysAndTls =
                ".*(sun\\.security\\.(ssl|ec)\\.|KeyPairGenerator|SSLContext|SSLEngine|JobKey|TlsChannel).*";
        Path token = Files.writeString(folder.resolve("token"), TOKEN + "\n");
        String byVariables = """
            export REPRISE_SIZE=2 REPRISE_RENDEZVOUS=127.0.0.1:%s REPRISE_TOKEN_FILE=%s
            for rank in 0 1; do REPRISE_RANK=$rank %%s "$0" java "$@" & done
            wait
            """.formatted(freePort(), token);

        assertThat(classesOf("\"$0\" run -n 2 \"$@\"")).noneMatch(line -> line.matches(keysAndTls));
        assertThat(classesOf(byVariables.formatted("REPRISE_TRANSPORTS=tcp")))
                .noneMatch(line -> line.matches(keysAndTls));
        assertThat(classesOf(byVariables.formatted("REPRISE_HOST=$rank"))).anyMatch(line -> line.matches(keysAndTls));
    }

    private List<String> classesOf(String script) throws Exception {
        try (Started job = new Started(
                folder,
                "bash",
                "-c",
                script,
                Started.REPRISE,
                "-Xlog:class+load",
                "-cp",
                Started.TEST_CLASSES,
                Started.PROBE,
                "sum")) {
            assertThat(job.result()).anyMatch(line -> line.contains("1 of 2: 3"));
            return job.out();
        }
    }

    private static int freePort() throws Exception {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    /** A rank that leaves a default recording, and prints its token and then its own and its launcher's arguments. */
    static final class Recorded {
        private Recorded() {}

        public static void main(String[] arguments) throws Exception {
            try (Recording recording = new Recording(Configuration.getConfiguration("default"))) {
                recording.start();
                try (Reprise reprise = Reprise.join()) {
                    reprise.world().allreduce(1L, Op.SUM);
                }
                recording.dump(Path.of(arguments[0]));
            }
            ProcessHandle self = ProcessHandle.current();
            System.out.println(Files.readString(Path.of(System.getenv("REPRISE_TOKEN_FILE"))));
            System.out.println(self.info() + " " + self.parent().orElseThrow().info());
        }
    }
}
