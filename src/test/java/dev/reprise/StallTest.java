package dev.reprise;

import static dev.reprise.testing.Eventually.eventually;
import static dev.reprise.testing.Eventually.pass;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.reprise.api.Collective;
import dev.reprise.api.DeadlineException;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import dev.reprise.api.Request;
import dev.reprise.testing.EveryLink;
import dev.reprise.testing.Job;
import dev.reprise.testing.Link;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A wait that lasts says who is waiting for whom. */
@Tag("slow")
class StallTest {
    private static final String REPORT =
            "rank 1 has not started replay 2 of barrier 'gradients'; it waits in barrier 'halo'";

    @EveryLink
    void aDeadlineSaysWhatTheAwaitedRankIsDoingAndLeavesTheReplayActive(Link link) {
        crossedWaits(
                Job.of(2).over(link),
                gradients -> eventually()
                        .untilAsserted(() -> assertThatThrownBy(() -> gradients.await(Duration.ofMillis(50)))
                                .isInstanceOf(DeadlineException.class)
                                .hasMessageContainingAll("barrier 'gradients': rank 0", "replay 2, round 1", REPORT)));
    }

    @Test
    void aLongWaitIsLoggedOnce() {
        Queue<String> logged = new ConcurrentLinkedQueue<>();
        Logger logger = Logger.getLogger("dev.reprise");
        Handler handler = new Handler() {
            @Override
            public void publish(LogRecord entry) {
                logged.add(entry.getMessage());
            }

            @Override
            public void flush() {}

            @Override
            public void close() {}
        };
        logger.addHandler(handler);
        try {
            crossedWaits(Job.of(2).with(0, "stall.report", "50ms"), gradients -> {
                logged.clear();
                assertThatThrownBy(() -> gradients.await(Duration.ofSeconds(1))).isInstanceOf(DeadlineException.class);
                assertThat(logged).singleElement().asString().contains("replay 2, round 1", "for ranks [1]: rank 1 ");
            });
        } finally {
            logger.removeHandler(handler);
        }
    }

    @Test
    void aSetupSaysWhoHasNotMadeTheCall() {
        CountDownLatch reported = new CountDownLatch(1);
        Reprise.runLocal(2, world -> {
            if (world.rank() == 1) {
                pass(reported);
            }
            Request<Void> setup = world.init(Collective.barrier()).setup();
            if (world.rank() == 0) {
                eventually()
                        .untilAsserted(() -> assertThatThrownBy(() -> setup.await(Duration.ZERO))
                                .hasMessageContainingAll(
                                        "its setup", "rank 1 has not made that call", "not waiting in Reprise"));
                reported.countDown();
            }
            setup.await();
        });
    }

    @ParameterizedTest
    @EnumSource(
            value = Link.class,
            names = {"SHM", "TCP"})
    void aRankInALongOperationIsNotTakenForDead(Link link) {
        CountDownLatch started = new CountDownLatch(1);
        CountDownLatch outlasted = new CountDownLatch(1);
        Job.of(2).over(link).with("heartbeat.timeout", "1s").run(world -> {
            Op slow = Op.of("slow", 1, true, (left, _, out) -> {
                if (world.rank() == 1) {
                    Uninterruptibles.awaitUninterruptibly(outlasted, 40, TimeUnit.SECONDS);
                }
                out.copyFrom(left);
            });
            Plan plan = world.init(Collective.allreduce(new long[2], slow).withAlgorithm("ring"));
            if (world.rank() == 0) {
                pass(started);
            }
            plan.start();
            started.countDown();
            if (world.rank() == 0) {
                assertThatThrownBy(() -> plan.await(Duration.ofMillis(1500))).isInstanceOf(DeadlineException.class);
                outlasted.countDown();
            }
            // Rank 1 stays outside, so its operation runs on the background thread.
            pass(outlasted);
            plan.await();
        });
    }

    /** Rank 0 has started 'gradients' and rank 1 waits in 'halo', until the observer returns. */
    private static void crossedWaits(Job job, Consumer<Plan> observer) {
        job.run(world -> {
            Plan gradients = world.init(Collective.barrier().withName("gradients"));
            Plan halo = world.init(Collective.barrier().withName("halo"));
            gradients.run();
            if (world.rank() == 0) {
                gradients.start();
                observer.accept(gradients);
                halo.run();
                gradients.await();
            } else {
                halo.run();
                gradients.run();
            }
        });
    }
}
