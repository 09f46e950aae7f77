package dev.reprise.internal.progress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.api.Collective;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import dev.reprise.internal.config.Values;
import dev.reprise.testing.Job;
import dev.reprise.testing.Link;
import java.util.Arrays;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(60)
class ProgressModeTest {
    private static final int COUNT = 1 << 18;

    /** Rank 0 stays outside until rank 1 has its result, which needs all of rank 0's work. */
    @ParameterizedTest
    @CsvSource({"off, SHM", "wake, SHM", "spin, SHM", "off, TCP", "wake, TCP", "spin, TCP", "wake, UCX"})
    void aLargePlanMovesWhileItsCallerIsAway(String mode, Link link) {
        Semaphore finished = new Semaphore(0);
        Job.of(2).over(link).with("progress", mode).run(world -> {
            double[] values = new double[COUNT];
            try (Plan sum = world.init(Collective.allreduce(values, values, Op.SUM))) {
                for (int step = 0; step < 3; step++) {
                    Arrays.fill(values, step + world.rank());
                    sum.start();
                    if (world.rank() == 0) {
                        finished.acquire();
                    }
                    sum.await();
                    finished.release(world.rank());
                    assertThat(values).containsOnly(2 * step + 1);
                }
            }
        });
    }

    @Test
    void anotherModeIsRefused() {
        assertThatThrownBy(() -> Values.progress("on")).hasMessage("'on' is not off, wake or spin");
    }
}
