package dev.reprise.internal.transport.tcp;

import static dev.reprise.testing.LongBuffers.assertAll;
import static dev.reprise.testing.LongBuffers.fill;
import static dev.reprise.testing.LongBuffers.sum;

import dev.reprise.api.Datatype;
import dev.reprise.api.Plan;
import dev.reprise.testing.Job;
import dev.reprise.testing.Link;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TcpZeroCopyPlanTest {
    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void aSumInPlaceOverwritesNothingThatTheKernelHasYetToRead(int ranks) {
        Job.of(ranks).over(Link.TCP).run(world -> {
            MemorySegment buffer = world.allocate(Datatype.LONG, SyscallIo.LEAST_ZERO_COPY_REGION_BYTES / Long.BYTES);
            try (Plan plan = world.init(sum(buffer, buffer))) {
                for (long round = 1; round <= 5; round++) {
                    fill(buffer, round + world.rank());
                    plan.run();
                    assertAll(buffer, ranks * round + ranks * (ranks - 1L) / 2);
                }
            }
        });
    }
}
