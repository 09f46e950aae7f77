package dev.reprise;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.api.Collective;
import dev.reprise.api.Datatype;
import dev.reprise.api.Op;
import dev.reprise.api.Request;
import dev.reprise.testing.Eventually;
import dev.reprise.testing.Job;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AllocatedMemoryTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 1000, 200_000})
    void theProgressThreadFinishesACallOnMemoryOfAConfinedArena(int count) {
        CountDownLatch begun = new CountDownLatch(1);
        Job.of(2).run(world -> {
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment values = world.allocate(Datatype.INT, count, arena);
                values.set(JAVA_INT, 0, 1);
                if (world.rank() == 1) {
                    Eventually.pass(begun);
                }
                Request<Void> sum = world.irun(Collective.allreduce(values, values, Datatype.INT, Op.SUM));
                begun.countDown();
                sum.toCompletableFuture().get(30, TimeUnit.SECONDS);
                assertThat(values.get(JAVA_INT, 0)).isEqualTo(2);
            }
        });
    }
}
