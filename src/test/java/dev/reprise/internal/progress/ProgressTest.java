package dev.reprise.internal.progress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.api.RepriseException;
import dev.reprise.testing.Eventually;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(30)
class ProgressTest {
    private int polls;

    /** Every poll does some work, which could be a long copy. */
    private final Progress busy = new Progress(
            new IdleStrategy(false),
            _ -> {
                polls++;
                return 1;
            },
            List.of(),
            _ -> {});

    @Test
    void aBusyWaitSoonNoticesItsLimit() {
        assertThat(busy.await(() -> false, 0, true)).isEqualTo(Progress.Outcome.TIMED_OUT);

        assertThat(polls).isBetween(1, 32);
    }

    @Test
    void aBusyWaitSoonNoticesAnInterrupt() {
        Thread.currentThread().interrupt();
        Progress.Outcome outcome = busy.await(() -> false, Long.MAX_VALUE, true);

        assertThat(Thread.interrupted()).isTrue();
        assertThat(outcome).isEqualTo(Progress.Outcome.INTERRUPTED);
        assertThat(polls).isBetween(1, 32);
    }

    @Test
    void anErrorInATaskFailsTheRankAndEndsItsWaits() {
        List<Throwable> faults = new CopyOnWriteArrayList<>();
        Progress progress = new Progress(new IdleStrategy(false), _ -> 0, List.of(), faults::add);
        progress.locked(() -> progress.activate(new Task() {
            @Override
            protected boolean isActive() {
                return true;
            }

            @Override
            protected int poll() {
                throw new StackOverflowError("deep");
            }
        }));
        assertThatThrownBy(() -> progress.await(() -> false, Long.MAX_VALUE, true))
                .isInstanceOf(RepriseException.class)
                .hasMessageContaining("deep");
        assertThat(faults).hasSize(1);
        assertThat(new BackgroundPoller(progress).poll(() -> 0)).isNotEqualTo(BackgroundPoller.ATTENDED);
    }

    @Test
    void aWaitThatThrowsLeavesTheWorkToTheBackground() {
        int[] looks = {0};
        assertThatThrownBy(() -> busy.await(() -> 1 / (2 - looks[0]++) < 0, Long.MAX_VALUE, true))
                .isInstanceOf(ArithmeticException.class);
        assertThat(new BackgroundPoller(busy).poll(() -> 0)).isPositive();
    }

    @Test
    void aFaultIsToldOnceThereIsMemoryForThat() {
        AtomicInteger attempts = new AtomicInteger();
        Progress progress = new Progress(new IdleStrategy(false), _ -> 0, List.of(), _ -> {
            if (attempts.incrementAndGet() < 3) {
                throw new OutOfMemoryError();
            }
        });

        progress.report(new OutOfMemoryError("first"));

        assertThatThrownBy(() -> progress.test(() -> false)).hasMessageContaining("first");
        assertThat(attempts).hasValue(3);
    }

    @Test
    void overdueChoresWaitForTheLockInsteadOfBeingSkipped() {
        BackgroundPoller poller = new BackgroundPoller(busy);
        AtomicInteger chores = new AtomicInteger();
        busy.lock();
        Thread background = Thread.ofPlatform().daemon().start(() -> {
            while (chores.get() == 0) {
                poller.poll(chores::incrementAndGet);
            }
        });

        Eventually.eventually().until(() -> background.getState() == Thread.State.TIMED_WAITING);
        busy.unlock();

        Eventually.eventually().until(() -> !background.isAlive());
        assertThat(chores).hasValue(1);
    }
}
