package dev.reprise;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.LockMode;
import dev.reprise.api.Op;
import dev.reprise.api.PeerFailedException;
import dev.reprise.api.Plan;
import dev.reprise.api.Region;
import dev.reprise.api.Request;
import dev.reprise.api.Window;
import dev.reprise.testing.Eventually;
import dev.reprise.testing.EveryLink;
import dev.reprise.testing.Job;
import dev.reprise.testing.Link;
import dev.reprise.testing.Warnings;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The table that {@code REPRISE_PROFILE=on} prints. A sleep here stands for a rank's work, and awaits nothing. */
class ProfileTableTest {
    private static final int STEPS = 6;
    private static final int WORK_MILLIS = 150;

    private final PrintStream standardError = System.err;
    private final ByteArrayOutputStream printed = new ByteArrayOutputStream();

    /** Ways for ranks to wait for a slow one. In the last two, most of them wait for it only through others. */
    enum Pattern {
        PLAN("allreduce 'plan'"),
        CALL("allreduce 'call'"),
        FENCE("window fence"),
        STAR("receive"),
        RELAY("receive");

        final String row;

        Pattern(String row) {
            this.row = row;
        }
    }

    @BeforeEach
    void listen() {
        System.setErr(new PrintStream(printed, true, UTF_8));
    }

    @AfterEach
    void stopListening() {
        System.setErr(standardError);
    }

    @ParameterizedTest
    @EnumSource
    void theSlowRankIsNamed(Pattern pattern) {
        int slow = 3;
        profiled(5).run(world -> {
            Runnable step = stepOf(pattern, world, slow);
            step.run();
            for (int i = 0; i < STEPS; i++) {
                Thread.sleep(world.rank() == slow ? WORK_MILLIS : 0);
                step.run();
            }
        });

        assertThat(table()).contains("The others waited most for rank 3:");
        List<String> row = row(pattern.row);
        assertThat(row.get(5)).isEqualTo("rank 3");
        assertThat(number(row.get(4))).isBetween(1.0 * STEPS * WORK_MILLIS, number(row.get(3)));
    }

    private static Runnable stepOf(Pattern pattern, Communicator world, int slow) {
        long[] value = new long[1];
        int next = (world.rank() + 1) % world.size();
        int previous = (world.rank() + world.size() - 1) % world.size();
        return switch (pattern) {
            case PLAN -> world.init(Collective.allreduce(value, Op.SUM).withName("plan"))::run;
            case CALL -> () -> world.run(Collective.allreduce(value, Op.SUM).withName("call"));
            case FENCE -> world.icreateWindow().await()::fence;
            case STAR ->
                () -> {
                    if (world.rank() == 0) {
                        IntStream.range(1, world.size()).forEach(peer -> world.receive(value, peer, 0));
                        IntStream.range(1, world.size()).forEach(peer -> world.send(value, peer, 0));
                    } else {
                        world.send(value, 0, 0);
                        world.receive(value, 0, 0);
                    }
                };
            case RELAY ->
                () -> {
                    if (world.rank() != slow) {
                        world.receive(value, previous, 0);
                    }
                    if (next != slow) {
                        world.send(value, next, 0);
                    }
                };
        };
    }

    @EveryLink
    void everyCallIsCountedOnceWithItsBytes(Link link) {
        profiled(3).over(link).run(world -> {
            int next = (world.rank() + 1) % 3;
            int previous = (world.rank() + 2) % 3;
            Plan plan = world.init(Collective.allreduce(new long[10], Op.SUM).withName("plan"));
            Window window = world.icreateWindow().await();
            Region region = window.iexchange(window.attach(world.allocate(Datatype.LONG, 4)))
                    .await()
                    .get(next);
            window.lock(next, LockMode.SHARED);
            for (int i = 0; i < 10; i++) {
                plan.run();
                Request<Void> first = world.irun(Collective.allreduce(new int[5], Op.SUM));
                world.run(Collective.allreduce(new int[5], Op.SUM));
                first.await();
                world.send(new byte[7], next, 0);
                world.barrier();
                world.receive(new byte[100], previous, 0);
                Request<?> large = world.ireceive(new byte[1 << 20], Communicator.ANY_SOURCE, 1);
                world.send(new byte[1_000_000], next, 1);
                large.await();
                window.put(MemorySegment.ofArray(new long[4]), region, 0);
                window.flush(next);
            }
            window.unlock(next);
            window.close();
        });

        assertThat(table()).containsOnlyOnce("Reprise profile").contains("over 3 ranks");
        assertThat(table()).doesNotContain("counted");
        assertThat(row("allreduce 'plan'").subList(1, 3)).containsExactly("30", "2,400");
        assertThat(row("allreduce").subList(1, 3)).containsExactly("60", "1,200");
        assertThat(row("send").subList(1, 3)).containsExactly("60", "30,000,210");
        assertThat(row("receive").subList(1, 3)).containsExactly("60", "30,000,210");
        assertThat(row("window put").subList(1, 3)).containsExactly("30", "960");
        assertThat(row("window flush").get(1)).isEqualTo("30");
        assertThat(List.of("window creation", "window lock", "window unlock", "window close"))
                .allMatch(name -> row(name).get(1).equals("3"));
    }

    @Test
    void aRanksOwnWorkInsideACallIsNoWaiting() {
        profiled(1).run(world -> {
            byte[] data = new byte[32 << 20];
            Request<?> receive = world.ireceive(new byte[data.length], 0, 0);
            world.send(data, 0, 0);
            receive.await();
        });

        assertThat(number(row("send").get(4))).isLessThan(number(row("send").get(3)));
        assertThat(table()).contains("No rank waited for another.");
    }

    @Test
    void namesAreBoundedAndStayText() {
        profiled(2).run(world -> {
            world.run(Collective.barrier().withName("100%s\n\u001b[2Jé"));
            world.run(Collective.barrier().withName("long".repeat(1000)));
            for (int i = 0; i < 1100; i++) {
                world.run(Collective.barrier().withName("step " + i));
            }
        });

        assertThat(table().lines()).hasSizeLessThan(1030).allMatch(line -> line.length() < 400);
        assertThat(table()).contains("barrier '100%s  [2Jé'");
        assertThat(table().lines()
                        .filter(line -> line.matches("(barrier|\\(other names\\)).*"))
                        .mapToDouble(
                                line -> number(cells(line.replace("  [", "[")).get(1)))
                        .sum())
                .isEqualTo(2 * 1102);
    }

    @ParameterizedTest
    @EnumSource(names = {"SHM", "TCP"})
    void aRankThatThrowsStillLeavesATable(Link link) {
        IntStream.range(0, 2).forEach(thrower -> {
            printed.reset();
            assertThatThrownBy(() -> profiled(3).over(link).run(world -> {
                        world.run(Collective.barrier().withName("first"));
                        if (world.rank() == thrower) {
                            throw new ArithmeticException("the program's own");
                        }
                        assertThatThrownBy(world::barrier).isInstanceOf(PeerFailedException.class);
                    }))
                    .isInstanceOf(ArithmeticException.class);
            assertThat(table()).containsOnlyOnce("Reprise profile");
            assertThat(row("barrier 'first'").get(1)).isEqualTo("3");
        });
    }

    @Test
    void rankZeroDoesNotWaitForARankThatWaitsForItToClose() {
        CountDownLatch met = new CountDownLatch(2);
        profiled(2).over(Link.TCP).run(world -> {
            world.barrier();
            met.countDown();
            Eventually.pass(met);
            if (world.rank() == 1) {
                Eventually.eventually().until(() -> table().contains("Reprise profile"));
            }
        });

        assertThat(table()).containsOnlyOnce("Reprise profile").contains("counted only so far: rank 1.");
        assertThat(row("barrier").get(1)).isEqualTo("2");
    }

    @Test
    void aSettingThatOnlySomeRanksHaveIsPointedOut() {
        try (Warnings warnings = new Warnings()) {
            Job.of(2).with(1, "profile", "on").run(world -> {
                if (world.rank() == 0) {
                    Eventually.eventually().until(() -> !warnings.lines().isEmpty());
                }
            });
            assertThat(warnings.lines())
                    .containsExactly("REPRISE_PROFILE is on at rank 1 but off at rank 0: set it on every rank");
        }
        assertThat(table()).doesNotContain("Reprise profile");
    }

    private static Job profiled(int ranks) {
        return Job.of(ranks).with("profile", "on");
    }

    private String table() {
        return printed.toString(UTF_8);
    }

    private List<String> row(String name) {
        return table().lines()
                .map(ProfileTableTest::cells)
                .filter(cells -> cells.getFirst().equals(name))
                .findFirst()
                .orElseThrow(() -> new AssertionError("no row " + name + " in\n" + table()));
    }

    private static List<String> cells(String line) {
        return Splitter.onPattern(" {2,}").splitToList(line);
    }

    private static double number(String cell) {
        return Double.parseDouble(cell.replace(",", ""));
    }
}
