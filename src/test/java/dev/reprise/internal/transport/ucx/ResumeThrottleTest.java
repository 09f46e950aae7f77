package dev.reprise.internal.transport.ucx;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ResumeThrottleTest {
    @Test
    void onlyALongPauseSpacesThePollsOutAndOnlyForAWhile() {
        ResumeThrottle throttle = new ResumeThrottle(Duration.ofSeconds(30), 0);
        assertThat(admitted(throttle, 14_000, 1000)).isEqualTo(1000);
        assertThat(admitted(throttle, 31_000, 50)).isZero();
        assertThat(admitted(throttle, 31_050, 450)).isEqualTo(9);
        assertThat(admitted(throttle, 31_500, 100)).isEqualTo(100);
    }

    private static long admitted(ResumeThrottle throttle, long fromMillis, int polls) {
        return LongStream.range(fromMillis, fromMillis + polls)
                .filter(millis -> throttle.admits(millis * 1_000_000))
                .count();
    }
}
