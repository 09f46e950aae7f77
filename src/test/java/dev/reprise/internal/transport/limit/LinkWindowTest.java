package dev.reprise.internal.transport.limit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.api.Settings;
import dev.reprise.internal.config.Config;
import dev.reprise.internal.transport.Completion;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LinkWindowTest {
    private static final int FRAGMENT_BYTES = 512 << 10;
    /** At 10 Gbit/s. */
    private static final long FRAGMENT_NANOS = 420_000;

    private static final int FRAGMENTS = 20_000;

    private record Landing(long at, Fragment fragment) {}

    private final Queue<Landing> wire = new ArrayDeque<>();
    private final Map<String, Long> counters = new HashMap<>();
    private long now = 1;
    private long busyUntil;

    @ParameterizedTest
    @ValueSource(longs = {100_000, 1_000_000, 10_000_000, 100_000_000})
    void theDefaultLimitsFillALinkOfAnyRoundTripAndQueueLittle(long roundTrip) {
        assertThat(utilisation(Settings.defaults(), roundTrip)).isGreaterThan(0.9);
        assertThat(counters.get("transfers.push.inflight.peak"))
                .isLessThanOrEqualTo(6 * (1 + roundTrip / FRAGMENT_NANOS));
    }

    @Test
    void aLimitThatTheUserGaveHolds() {
        utilisation(Settings.defaults().with("transfers.per.peer", "4"), 10_000_000);
        assertThat(counters).containsEntry("transfers.push.inflight.peak", 4L);
    }

    private double utilisation(Settings settings, long roundTrip) {
        Limiter limiter = new Limiter(Config.of(settings), 2, FRAGMENT_BYTES, fragment -> {
            busyUntil = Math.max(busyUntil, now) + FRAGMENT_NANOS;
            wire.add(new Landing(busyUntil + roundTrip, fragment));
        });
        limiter.fitToLink(1, 1024, () -> now);
        Completion completion = Completion.remote();
        limiter.push(1, null, 0, null, 0, (long) FRAGMENTS * FRAGMENT_BYTES, null, 0, 0, completion);
        while (!completion.isDone()) {
            limiter.poll();
            now = wire.element().at;
            limiter.landed(wire.remove().fragment);
        }
        limiter.report(counters::put);
        return (double) FRAGMENTS * FRAGMENT_NANOS / now;
    }
}
