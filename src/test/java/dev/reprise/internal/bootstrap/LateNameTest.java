package dev.reprise.internal.bootstrap;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import dev.reprise.Reprise;
import dev.reprise.api.DeadlineException;
import dev.reprise.api.Settings;
import dev.reprise.cli.Started;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The ranks' JVM takes its names from a hosts file alone. */
@Tag("slow")
class LateNameTest {
    private static final String NAME = "job-0.invalid";

    /** The JDK's hosts file knows case, unlike a name server. With all spellings it stands in for one. */
    @ParameterizedTest
    @CsvSource({"1, false", "-1, true"})
    void ranksWaitForANameThatDoesNotExistYet(int secondsRemembered, boolean allSpellings, @TempDir Path folder)
            throws Exception {
        Path hosts = Files.createFile(folder.resolve("hosts"));
        Path security =
                Files.writeString(folder.resolve("security"), "networkaddress.cache.negative.ttl=" + secondsRemembered);
        try (Started job = new Started(
                folder,
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Djdk.net.hosts.file=" + hosts,
                "-Djava.security.properties=" + security,
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                Ranks.class.getName(),
                hosts.toString(),
                allSpellings ? spellings() : NAME)) {
            assertThat(job.result())
                    .satisfiesExactly(
                            late -> assertThat(late).contains("rank 0 of 2 did not join", NAME),
                            joined -> assertThat(joined).isEqualTo("joined 2"),
                            joined -> assertThat(joined).isEqualTo("joined 2"));
        }
    }

    private static String spellings() {
        List<Set<String>> letters = NAME.chars()
                .mapToObj(Character::toString)
                .<Set<String>>map(letter -> ImmutableSet.of(letter, Ascii.toUpperCase(letter)))
                .toList();
        return Sets.cartesianProduct(letters).stream()
                .map(spelling -> String.join("", spelling))
                .collect(Collectors.joining(" "));
    }

    static final class Ranks {
        private Ranks() {}

        public static void main(String[] args) throws Exception {
            int port;
            try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                port = free.getLocalPort();
            }
            Settings job = Settings.defaults()
                    .with("rendezvous", NAME + ":" + port)
                    .with("token", "0123456789abcdef")
                    .with("interface", "127.0.0.1")
                    .with("size", "2");
            try {
                Reprise.join(job.with("rank", "1").with("join.timeout", "100ms"))
                        .close();
            } catch (DeadlineException e) {
                System.out.println(e.getMessage());
            }
            try (ExecutorService threads = Executors.newFixedThreadPool(2)) {
                List<Future<Integer>> sizes = IntStream.range(0, 2)
                        .mapToObj(rank -> threads.submit(() -> {
                            // Given a name, rank 0 would listen on all interfaces.
                            Settings own = rank == 0 ? job.with("rendezvous", "127.0.0.1:" + port) : job;
                            try (Reprise reprise = Reprise.join(own.with("rank", "" + rank))) {
                                return reprise.world().size();
                            }
                        }))
                        .toList();
                Files.writeString(Path.of(args[0]), "127.0.0.1 " + args[1] + "\n");
                for (Future<Integer> size : sizes) {
                    System.out.println("joined " + size.get());
                }
            }
        }
    }
}
