package dev.reprise;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.testing.Link;
import dev.reprise.testing.TwoHosts;
import dev.reprise.testing.Ucx;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Real processes, killed and stopped. */
@Tag("slow")
class FailureTest {
    private static final int RANKS = 4;

    private final List<Rank> ranks = new ArrayList<>();

    /** A {@link Casualty} and what it has said. */
    private static final class Rank {
        final Process process;
        final BlockingQueue<String> lines = new LinkedBlockingQueue<>();
        final List<String> heard = new ArrayList<>();

        Rank(Process process) {
            this.process = process;
            BufferedReader output = process.inputReader();
            Thread.ofPlatform().daemon().start(() -> {
                try {
                    output.lines().forEach(lines::add);
                } catch (UncheckedIOException killed) {
                    lines.add(killed.toString());
                }
                lines.add("end");
            });
        }

        /** The rest of the next line that begins with a word. */
        String expect(String word) throws InterruptedException {
            while (true) {
                String line = lines.poll(30, TimeUnit.SECONDS);
                assertThat(line).as("'%s' after %s", word, heard).isNotNull().isNotEqualTo("end");
                if (line.startsWith(word)) {
                    return line.substring(word.length()).strip();
                }
                if (!line.equals("tick")) {
                    heard.add(line);
                }
            }
        }

        void signal(String name) throws IOException, InterruptedException {
            Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start();
            assertThat(kill.waitFor()).isZero();
        }
    }

    @AfterEach
    void endAll() {
        ranks.forEach(rank -> rank.process.destroyForcibly());
        ranks.forEach(rank -> rank.process.onExit().join());
        ranks.clear();
    }

    @ParameterizedTest
    @CsvSource({"SHM, KILL", "TCP, KILL", "SHM, STOP"})
    void everySurvivorNamesTheFailedRankAndCarriesOn(Link link, String signal) throws Exception {
        strike(link, signal, new Random(1));
    }

    @Test
    @Tag("heavy")
    @Timeout(value = 20, unit = TimeUnit.MINUTES)
    void aHundredStrikesAtRandomMoments() throws Exception {
        Ucx.assumeAvailable();
        List<Link> links = List.of(Link.SHM, Link.TCP, Link.MIXED, Link.SHM, Link.UCX);
        long slowest = 0;
        for (int run = 0; run < 100; run++) {
            String signal = run % 4 == 3 ? "STOP" : "KILL";
            try {
                long millis = strike(links.get(run % links.size()), signal, new Random(run * 7919L));
                slowest = signal.equals("KILL") ? Math.max(slowest, millis) : slowest;
            } catch (AssertionError e) {
                throw new AssertionError("run " + run, e);
            }
            endAll();
        }
        System.out.println("the slowest report of a killed rank took " + slowest + " ms");
    }

    @Test
    void survivorsAgreeOnTheirMembersAlthoughAnotherDiesWhileTheyShrink() throws Exception {
        launch(Link.MIXED, 2, "30s");
        ranks.get(3).process.destroyForcibly();
        ranks.get(0).expect("pair");
        ranks.get(0).process.destroyForcibly();
        String members = ranks.get(1).expect("shrunk");
        assertThat(ranks.get(2).expect("shrunk")).isEqualTo(members).isIn("[1, 2]", "[0, 1, 2]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"SHM", "TCP"})
    void theLastRankGoesOnAloneOnceTheOthersAreKilled(Link link) throws Exception {
        launch(link, 4, "30s");
        ranks.subList(0, RANKS - 1).forEach(rank -> rank.process.destroyForcibly());
        ranks.subList(0, RANKS - 1).forEach(rank -> rank.process.onExit().join());

        assertThat(ranks.getLast().expect("survivors")).isEqualTo("[3]");
    }

    @Test
    void nothingRemainsAfterAllRanksAreKilled() throws Exception {
        launch(Link.SHM, 3, "30s");
        List<String> files = new ArrayList<>();
        for (Rank rank : ranks) {
            Files.readAllLines(Path.of("/proc/" + rank.process.pid() + "/maps")).stream()
                    .filter(line -> line.contains(" rw-s "))
                    .forEach(line -> files.add(line.substring(line.indexOf('/'))));
        }
        endAll();
        // Such a file is in no directory, so the kernel frees it with its last holder.
        assertThat(files).isNotEmpty().allMatch(file -> file.matches("/memfd:reprise-\\w+ \\(deleted\\)"));
    }

    @Test
    @Tag("heavy")
    void aCutLinkEndsBothSidesWithAPeerFromTheOtherAndOnlyOneGoesOn() throws Exception {
        try (TwoHosts hosts = TwoHosts.make()) {
            for (int rank = 0; rank < RANKS; rank++) {
                ProcessBuilder builder = hosts.rank(rank, RANKS, Casualty.class);
                builder.environment().put("REPRISE_HEARTBEAT_TIMEOUT", "3s");
                ranks.add(new Rank(hosts.start(builder)));
            }
            awaitWork();
            hosts.cut();
            for (int rank = 0; rank < RANKS; rank++) {
                String report = ranks.get(rank).expect("failed");
                assertThat(Integer.parseInt(report.split(" ")[0]) / 2).isNotEqualTo(rank / 2);
                assertThat(report).contains("heartbeat");
                assertThat(ranks.get(rank).expect("pair")).isEqualTo("works");
                assertThat(ranks.get(rank).expect("survivors")).isEqualTo(rank < 2 ? "[0, 1]" : "[]");
            }
        }
    }

    /** Returns how many milliseconds the slowest survivor took to notice. */
    private long strike(Link link, String signal, Random random) throws Exception {
        launch(link, random.nextLong(), signal.equals("STOP") ? "2s" : "30s");
        int victim = random.nextInt(RANKS);
        for (int ticks = random.nextInt(20); ticks > 0; ticks--) {
            ranks.get(victim).expect("tick");
        }
        long struck = System.currentTimeMillis();
        ranks.get(victim).signal(signal);
        List<Integer> survivors =
                IntStream.range(0, RANKS).filter(rank -> rank != victim).boxed().toList();
        long slowest = 0;
        for (int survivor : survivors) {
            Rank rank = ranks.get(survivor);
            String[] report = rank.expect("failed").split(" ", 3);
            assertThat(report[0]).as(report[2]).isEqualTo(Integer.toString(victim));
            assertThat(report[2]).contains("rank " + victim + " failed");
            slowest = Math.max(slowest, Long.parseLong(report[1]) - struck);
            assertThat(rank.expect("pair")).isEqualTo(survivor / 2 == victim / 2 ? "lost " + victim : "works");
            assertThat(rank.expect("survivors")).isEqualTo(survivors.toString());
            assertThat(rank.heard).noneMatch(line -> line.startsWith("again"));
            assertThat(rank.process.waitFor()).isZero();
        }
        return slowest;
    }

    private void launch(Link link, long seed, String heartbeatTimeout) throws Exception {
        for (int rank = 0; rank < RANKS; rank++) {
            ProcessBuilder builder = new ProcessBuilder(
                    Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                    "--enable-native-access=ALL-UNNAMED",
                    "-XX:TieredStopAtLevel=1",
                    "-XX:+UseSerialGC",
                    "-XX:-UsePerfData",
                    "-Dreprise.transports=" + link.transports(),
                    "-Dreprise.host=" + (link == Link.MIXED ? rank / 2 : 0),
                    "-Dreprise.heartbeat.timeout=" + heartbeatTimeout,
                    "-cp",
                    System.getProperty("java.class.path"),
                    Casualty.class.getName(),
                    Integer.toString(rank),
                    Integer.toString(RANKS),
                    Long.toString(seed));
            ranks.add(new Rank(builder.redirectErrorStream(true).start()));
        }
        List<String> cards = new ArrayList<>();
        for (Rank rank : ranks) {
            cards.add(rank.expect("card"));
        }
        for (Rank rank : ranks) {
            PrintStream input = new PrintStream(rank.process.getOutputStream(), true, StandardCharsets.UTF_8);
            cards.forEach(input::println);
        }
        awaitWork();
    }

    private void awaitWork() throws InterruptedException {
        for (Rank rank : ranks) {
            rank.expect("tick");
        }
    }
}
