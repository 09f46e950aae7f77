package dev.reprise.internal.progress;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(30)
class ProgressTest {
    private int polls;

    /** Every poll does some work, which could be a long copy. */
    private final Progress busy = new Progress(new IdleStrategy(false), () -> {
        polls++;
        return 1;
    });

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
}
