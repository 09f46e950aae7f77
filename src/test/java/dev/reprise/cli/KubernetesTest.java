package dev.reprise.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.testing.TwoHosts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Starts ranks as Kubernetes would start the pods of the shipped manifest. */
@Tag("heavy")
@Timeout(240)
class KubernetesTest {
    private static final Path MANIFEST = Path.of("examples/kubernetes/job.yaml");
    private static final int PODS = 4;

    @TempDir
    Path folder;

    @Test
    void thePodsOfTheManifestMakeOneJob() throws Exception {
        assertThat(Files.readString(MANIFEST)).contains("completions: " + PODS, "parallelism: " + PODS);
        List<Started> pods = new ArrayList<>();
        try (TwoHosts hosts = TwoHosts.make()) {
            for (int index = 0; index < PODS; index++) {
                pods.add(pod(hosts, index, "4f0c1d9e7b2a48c6a3e5d7f19b8c2e60"));
            }
            for (int index = 0; index < PODS; index++) {
                assertThat(pods.get(index).result()).containsExactly(index + " of 4: 10");
            }
        } finally {
            pods.forEach(Started::close);
        }
    }

    @Test
    void aManifestWhoseTokenWasNotFilledInIsRefused() throws Exception {
        assertThat(Files.readString(MANIFEST)).contains("token: \"${TOKEN}\"");
        try (TwoHosts hosts = TwoHosts.make();
                Started pod = pod(hosts, 0, "${TOKEN}")) {
            assertThat(pod.status()).isNotZero();
            assertThat(pod.err()).anyMatch(line -> line.contains("the token could be guessed"));
        }
    }

    private Started pod(TwoHosts hosts, int index, String token) throws IOException {
        Map<String, String> variables = new HashMap<>();
        Pattern.compile("\\{name: (\\w+), value: \"(.*)\"}")
                .matcher(Files.readString(MANIFEST))
                .results()
                .forEach(variable -> variables.put(variable.group(1), variable.group(2)));
        Path own = Files.createDirectory(folder.resolve("pod" + index));
        Path names = Files.writeString(own.resolve("hosts"), TwoHosts.address(0) + " app-0.app\n");
        variables.replace(
                "REPRISE_TOKEN_FILE",
                Files.writeString(own.resolve("token"), token).toString());
        variables.put("JOB_COMPLETION_INDEX", Integer.toString(index));
        variables.put("JDK_JAVA_OPTIONS", "-Djdk.net.hosts.file=" + names);
        return new Started(folder, variables, hosts.inside(index % 2, TwoHosts.java(Probe.class, "sum")));
    }
}
