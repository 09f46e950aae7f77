package dev.reprise.internal.p2p;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.reprise.api.Communicator;
import dev.reprise.testing.Job;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Field;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class IdleCostTest {
    private static final int PENDING = 50_000;

    /** Going through the pending calls copies their list, so the bytes that are allocated count the visits. */
    @Test
    void neitherATickNorAStallInquiryVisitsThePendingReceives() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        Job.of(2).run(world -> {
            if (world.rank() == 0) {
                int[] into = new int[1];
                for (int i = 0; i < PENDING; i++) {
                    world.ireceive(into, 1, 5);
                }
                world.ireceive(into, Communicator.ANY_SOURCE, 6);
                Field field = world.getClass().getDeclaredField("messages");
                field.setAccessible(true);
                PointToPoint messages = (PointToPoint) field.get(world);
                Runnable idle = () -> {
                    messages.onTick();
                    messages.lacksCall();
                };
                messages.services.progress().locked(idle);
                long before = threads.getCurrentThreadAllocatedBytes();
                messages.services.progress().locked(idle);
                assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(PENDING);
            }
            world.barrier();
        });
    }
}
