package dev.reprise;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Op;
import dev.reprise.api.PeerException;
import dev.reprise.api.PeerFailedException;
import dev.reprise.api.Plan;
import dev.reprise.testing.Job;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The manual's recovery loop, against each way in which a rank can go without its process being killed. */
class LostMemberTest {
    enum Way {
        LEAVES,
        THROWS,
        CLOSES_THE_PLAN,
        CLOSES_THE_COMMUNICATOR,
        IS_INTERRUPTED
    }

    @ParameterizedTest
    @EnumSource(Way.class)
    void oneCatchCoversIt(Way way) {
        Queue<PeerException> caught = new ConcurrentLinkedQueue<>();
        Queue<Long> sums = new ConcurrentLinkedQueue<>();
        Throwable ending = catchThrowable(() -> Job.of(3).run(world -> {
            Plan sum = world.init(Collective.allreduce(new double[1], Op.SUM));
            try {
                for (int step = 0; step < 100_000; step++) {
                    if (world.rank() == 2 && step == 20) {
                        go(way, world, sum);
                        return;
                    }
                    sum.run();
                }
            } catch (PeerException e) {
                caught.add(e);
                sums.add(world.ishrink().await().allreduce(1, Op.SUM));
            }
        }));

        assertThat(ending)
                .matches(thrown -> way == Way.THROWS ? thrown instanceof ArithmeticException : thrown == null);
        assertThat(sums).containsExactly(2L, 2L);
        assertThat(caught).allSatisfy(e -> {
            assertThat(e.rank()).isEqualTo(2);
            assertThat(e instanceof PeerFailedException).isEqualTo(way == Way.LEAVES || way == Way.THROWS);
        });
    }

    private static void go(Way way, Communicator world, Plan sum) {
        switch (way) {
            case LEAVES -> {}
            case THROWS -> throw new ArithmeticException();
            case CLOSES_THE_PLAN -> sum.close();
            case CLOSES_THE_COMMUNICATOR -> world.close();
            case IS_INTERRUPTED -> {
                Thread.currentThread().interrupt();
                // A replay whose peers are ready ends with no wait, and so does not see the flag.
                while (catchThrowable(sum::run) == null) {
                    Thread.onSpinWait();
                }
            }
        }
    }
}
