package dev.reprise;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.MismatchException;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import dev.reprise.api.Region;
import dev.reprise.api.Request;
import dev.reprise.api.Window;
import dev.reprise.testing.Job;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The timeline and the JFR events. */
class ProfileTest {
    private static final String EVENT = "\\{\"ph\":\"[XM]\",\"name\":\"[^\"]+\",\"pid\":[12],\"tid\":\\d+,.*}}";
    private static final Pattern SLICE =
            Pattern.compile("\"pid\":(\\d+),.*\"ts\":(.+),\"dur\":(.+),\"args\":\\{\"replay\":(\\d+)");
    private static final Pattern SPAN_OF_RANK_ONE = Pattern.compile(
            "\"name\":\"(.+)\",\"pid\":2,.*\"ts\":(.+),\"dur\":(.+),\"args\":\\{\"peer\":(.+),\"bytes\":(\\d+)");
    private static final double CLOCK_GRAIN_MICROS = 1000;
    private static final double ALIGNMENT_MICROS = 100;

    @TempDir
    Path folder;

    @Test
    void allRanksWriteOneBoundedTimeline() throws IOException {
        Job.of(2).with("trace", folder.resolve("new").toString()).run(world -> {
            Plan old = world.init(Collective.barrier().withName("old"));
            for (int replay = 0; replay < 30_000; replay++) {
                old.run();
            }
            world.init(Collective.allreduce(new long[1], Op.SUM).withName("say \"hi\""))
                    .run();
        });
        List<Path> files;
        try (Stream<Path> listing = Files.list(folder.resolve("new"))) {
            files = listing.toList();
        }
        assertThat(files).hasSize(1);
        List<String> lines = Files.readAllLines(files.getFirst());
        assertThat(lines).startsWith("[").endsWith("]").hasSizeBetween(2 << 16, (2 << 16) + 10);
        assertThat(lines.get(lines.size() - 2)).matches(EVENT);
        assertThat(lines.subList(1, lines.size() - 2).stream()
                        .allMatch(Pattern.compile(EVENT + ",").asMatchPredicate()))
                .isTrue();
        String text = String.join("\n", lines);
        assertThat(Stream.of(
                        "rank 0", "rank 1", "duplicating", "committing", "put to rank 1", "reduce", "say \\\"hi\\\""))
                .allMatch(text::contains);
    }

    @Test
    void timesCountFromTheStartOfTheJobOnEveryRank() throws IOException {
        long begun = System.nanoTime();
        int turns = 10;
        Job.of(2).with("trace", folder.toString()).run(world -> {
            Plan barrier = world.init(Collective.barrier());
            for (int turn = 0; turn < turns; turn++) {
                barrier.run();
            }
        });
        double jobMicros = (System.nanoTime() - begun) / 1e3;
        List<Slice> slices;
        try (Stream<Path> listing = Files.list(folder)) {
            slices = SLICE.matcher(Files.readString(listing.findAny().orElseThrow()))
                    .results()
                    .map(Slice::of)
                    .toList();
        }
        assertThat(slices).allMatch(slice -> slice.begin() >= 0 && slice.end() <= jobMicros + CLOCK_GRAIN_MICROS);
        // Nobody leaves a barrier before all have entered it, so one replay's slices overlap if the ranks line up.
        for (long replay = 1; replay <= turns; replay++) {
            DoubleSummaryStatistics zero = Slice.span(slices, 0, replay);
            DoubleSummaryStatistics one = Slice.span(slices, 1, replay);
            assertThat(Math.max(zero.getMin(), one.getMin()))
                    .isLessThan(Math.min(zero.getMax(), one.getMax()) + ALIGNMENT_MICROS);
        }
    }

    private record Slice(int rank, double begin, double end, long replay) {
        static Slice of(MatchResult match) {
            double begin = Double.parseDouble(match.group(2));
            return new Slice(
                    Integer.parseInt(match.group(1)) - 1,
                    begin,
                    begin + Double.parseDouble(match.group(3)),
                    Long.parseLong(match.group(4)));
        }

        static DoubleSummaryStatistics span(List<Slice> slices, int rank, long replay) {
            return slices.stream()
                    .filter(slice -> slice.rank == rank && slice.replay == replay)
                    .flatMapToDouble(slice -> DoubleStream.of(slice.begin, slice.end))
                    .summaryStatistics();
        }
    }

    @Test
    void setupPhasesReplaysAndFailuresAreRecorded() throws IOException {
        Path file = folder.resolve("job.jfr");
        try (Recording recording = new Recording()) {
            recording.enable("dev.reprise.SetupPhase");
            recording.enable("dev.reprise.SlowReplay").withThreshold(Duration.ZERO);
            recording.enable("dev.reprise.Failure");
            recording.start();
            Reprise.runLocal(2, world -> {
                Plan plan = world.init(Collective.barrier().withName("watched"));
                plan.run();
                plan.run();
                assertThatThrownBy(world.init(Collective.allreduce(new long[world.rank()], Op.SUM))::run)
                        .isInstanceOf(MismatchException.class);
            });
            recording.dump(file);
        }
        Map<String, List<RecordedEvent>> events = RecordingFile.readAllEvents(file).stream()
                .filter(event -> event.hasField("rank") && event.getInt("rank") == 1)
                .collect(Collectors.groupingBy(event -> event.getEventType().getName()));
        assertThat(events.get("dev.reprise.SetupPhase"))
                .extracting(event -> event.getString("phase"))
                .containsExactlyInAnyOrder("duplicating", "creating", "balancing", "pairing", "binding", "committing");
        assertThat(events.get("dev.reprise.SlowReplay"))
                .extracting(event -> event.getString("work") + event.getLong("replay"))
                .containsExactlyInAnyOrder("barrier 'watched'1", "barrier 'watched'2");
        assertThat(events.get("dev.reprise.Failure"))
                .singleElement()
                .matches(event -> event.getString("cause").contains("the count is 0 on rank 0 but 1 on rank 1"));
    }

    @Test
    void messagesAndWindowsAreInTheTraceAndInJfr() throws IOException {
        Path file = folder.resolve("job.jfr");
        Path traces = folder.resolve("traces");
        try (Recording recording = new Recording()) {
            recording.enable("dev.reprise.SlowCall").withThreshold(Duration.ZERO);
            recording.start();
            Job.of(2).with("trace", traces.toString()).run(ProfileTest::useMessagesAndAWindow);
            recording.dump(file);
        }
        List<String> expected =
                List.of("receive 0 24", "receive 0 8", "send 0 3", "window put 0 16", "window fence -1 0", "probe 0 0");

        assertThat(RecordingFile.readAllEvents(file))
                .filteredOn(event -> event.getEventType().getName().equals("dev.reprise.SlowCall"))
                .filteredOn(event -> event.getInt("rank") == 1)
                .extracting(
                        event -> event.getString("work") + " " + event.getInt("peer") + " " + event.getLong("bytes"))
                .containsAll(expected);
        List<MatchResult> spans;
        try (Stream<Path> listing = Files.list(traces)) {
            spans = SPAN_OF_RANK_ONE
                    .matcher(Files.readString(listing.findAny().orElseThrow()))
                    .results()
                    .toList();
        }
        assertThat(spans)
                .extracting(span -> span.group(1) + " " + span.group(4) + " " + span.group(5))
                .containsAll(expected);
        List<MatchResult> receives =
                spans.stream().filter(span -> span.group(1).equals("receive")).toList();
        assertThat(new BigDecimal(receives.get(1).group(2)))
                .as("the second of two receives that overlap")
                .isEqualTo(new BigDecimal(receives.get(0).group(2))
                        .add(new BigDecimal(receives.get(0).group(3))));
    }

    private static void useMessagesAndAWindow(Communicator world) {
        if (world.rank() == 0) {
            world.receive(new byte[3], 1, 0);
            world.send(new long[3], 1, 0);
            world.send(new long[1], 1, 1);
            world.send(new long[1], 1, 2);
        } else {
            Request<?> first = world.ireceive(new long[10], Communicator.ANY_SOURCE, 0);
            Request<?> second = world.ireceive(new long[10], 0, 1);
            world.send(new byte[3], 0, 0);
            first.await();
            second.await();
            world.probe(0, 2);
        }
        try (Window window = world.icreateWindow().await()) {
            List<Region> regions = window.iexchange(window.attach(world.allocate(Datatype.LONG, 2)))
                    .await();
            window.fence();
            window.put(MemorySegment.ofArray(new long[2]), regions.get(1 - world.rank()), 0);
            window.fence();
        }
    }
}
