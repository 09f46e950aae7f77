package dev.reprise.internal.progress;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class HandoverTest {
    private static final int CALLS = 50_000;
    private static final long HOUR_NANOS = Duration.ofHours(1).toNanos();

    private final Handover handover = new Handover();
    private final AtomicInteger taken = new AtomicInteger();

    /** A call that neither woke the helper nor kept it from sleeping would wait for an hour. */
    @Test
    void aCallIsTakenWhetherOrNotItWakesTheHelper() throws InterruptedException {
        Thread helper = Thread.ofPlatform().daemon().start(this::help);
        handover.helpWith(helper);
        SplittableRandom random = new SplittableRandom(1);

        for (int call = 1; call <= CALLS; call++) {
            spin(random);
            handover.leave(Handover.LEAST_BYTES);
            while (taken.get() < call && !Thread.currentThread().isInterrupted()) {
                IdleStrategy.yieldCore();
            }
            assertThat(taken).hasValue(call);
        }
        helper.join();
    }

    /** Its sleeps are brief and endless in turn. */
    private void help() {
        SplittableRandom random = new SplittableRandom(2);
        for (boolean brief = true; taken.get() < CALLS; brief = !brief) {
            if (handover.takeRequest()) {
                taken.incrementAndGet();
                continue;
            }
            spin(random);
            long nanos = brief ? 0 : HOUR_NANOS;
            if (handover.maySleep(System.nanoTime() + nanos)) {
                LockSupport.parkNanos(nanos);
            }
        }
    }

    private static void spin(SplittableRandom random) {
        for (long until = System.nanoTime() + random.nextInt(1 << random.nextInt(15)); System.nanoTime() < until; ) {
            Thread.onSpinWait();
        }
    }
}
