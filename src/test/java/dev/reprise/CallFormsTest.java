package dev.reprise;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.api.Blocks;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.MismatchException;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import dev.reprise.api.Request;
import dev.reprise.api.Status;
import dev.reprise.api.Window;
import dev.reprise.testing.Job;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Calls that come in two forms do the same in both. */
class CallFormsTest {
    @Test
    void aBlockingCreationMeetsANonblockingOne() {
        Job.of(3).run(world -> {
            int rank = world.rank();
            assertThat((rank == 0 ? world.dup() : world.idup().await()).size()).isEqualTo(3);
            assertThat(world.splitByHost(-rank).rank()).isEqualTo(2 - rank);
            assertThat(world.subgroup(new int[] {1, 2, 0}, 0).rank()).isEqualTo((rank + 2) % 3);
            assertThat(world.shrink().shrinkWithoutQuorum().allreduce(1, Op.SUM))
                    .isEqualTo(3);
            try (Window window = world.createWindow()) {
                window.fence();
            }
            Communicator pair = world.split(rank == 1 ? Communicator.NO_COLOR : 0, -rank);
            if (rank == 1) {
                assertThat(pair).isNull();
            } else {
                assertThat(pair.worldRank(0)).isEqualTo(2);
            }
        });
    }

    @Test
    void plansAndRequestsComeInListsOrOneByOne() {
        Job.of(2).run(world -> {
            int[] first = {1};
            int[] second = {2};
            List<Plan> plans = List.of(
                    world.init(Collective.allreduce(first, Op.SUM)), world.init(Collective.allreduce(second, Op.SUM)));
            Plan.startAll(plans);
            Plan.awaitAll(plans);
            assertThat(List.of(first[0], second[0])).containsExactly(2, 4);

            int self = world.rank();
            Request<Status> late = world.ireceive(first, self, 1);
            Request<Status> early = world.ireceive(second, self, 2);
            world.send(new int[] {20}, self, 2);
            assertThat(Request.awaitAny(late, early)).isEqualTo(1);
            Request.awaitAll(late, world.isend(new int[] {10}, self, 1));
            assertThat(List.of(first[0], second[0])).containsExactly(10, 20);
        });
    }

    @Test
    void aShuffleThatOneRankCannotMakeIsToldToAll() {
        Job.of(2).run(world -> {
            MemorySegment send = world.rank() == 0 ? null : MemorySegment.ofArray(new int[2]);
            assertThatThrownBy(() -> world.shuffle(send, Blocks.packed(1, 1), Datatype.INT))
                    .isInstanceOf(world.rank() == 0 ? NullPointerException.class : MismatchException.class);
            world.barrier();
        });
    }
}
