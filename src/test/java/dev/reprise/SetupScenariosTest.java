package dev.reprise;

import static dev.reprise.testing.Eventually.assertNothingHeld;
import static dev.reprise.testing.Eventually.pass;
import static dev.reprise.testing.LongBuffers.allocate;
import static dev.reprise.testing.LongBuffers.assertAll;
import static dev.reprise.testing.LongBuffers.assertSums;
import static dev.reprise.testing.LongBuffers.fill;
import static dev.reprise.testing.LongBuffers.sum;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.MismatchException;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import dev.reprise.api.RepriseException;
import dev.reprise.api.Request;
import dev.reprise.api.Window;
import dev.reprise.testing.ChaosNetwork;
import dev.reprise.testing.EveryLink;
import dev.reprise.testing.Job;
import dev.reprise.testing.Link;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Setup never blocks, needs no help, and leaves nothing behind. */
class SetupScenariosTest {
    @Test
    void nothingWaitsForALatePeerAndNoTransportIsQueriedBeforeIdupIsComplete() {
        ChaosNetwork network = new ChaosNetwork(1);
        CountDownLatch letGo = new CountDownLatch(1);
        Job.of(2).through(network::open).run(world -> {
            if (world.rank() == 1) {
                pass(letGo);
            }
            MemorySegment value = allocate(world, world.rank() + 1);
            Request<Communicator> copy = world.idup();
            Request<Window> window = world.icreateWindow();
            Plan plan = world.init(sum(value, value));
            plan.start();
            if (world.rank() == 0) {
                for (int i = 0; i < 100; i++) {
                    assertThat(copy.test() || window.test() || plan.setup().test() || plan.test())
                            .isFalse();
                }
                assertThat(network.queries()).isZero();
                letGo.countDown();
            }
            plan.await();
            assertAll(value, 3);
            assertThat(network.queries(world.rank())).isPositive();
            assertSums(copy.await());
            window.await().close();
        });
    }

    @Test
    void aDuplicateThatFailsNeverQueries() {
        ChaosNetwork network = new ChaosNetwork(1);
        Job.of(3).through(network::open).run(world -> {
            Plan plan = world.init(Collective.allreduce(new long[world.rank() / 2], Op.SUM));
            assertThatThrownBy(plan::run).isInstanceOf(MismatchException.class);
        });
        assertThat(network.queries()).isZero();
    }

    @EveryLink
    void setupAndReplayFinishWithNoHelpFromTheCaller(Link link) {
        Job.of(3).over(link).run(world -> {
            MemorySegment value = allocate(world, world.rank() + 1);
            world.irun(sum(value, value).withAlgorithm("ring"))
                    .toCompletableFuture()
                    .get(40, TimeUnit.SECONDS);
            assertAll(value, 6);
        });
    }

    @Test
    void manyDuplicatesMayBePendingAtOnce() {
        Reprise.runLocal(2, world -> {
            List<Request<Communicator>> copies =
                    Stream.generate(world::idup).limit(10).toList();
            List<Plan> plans = new ArrayList<>();
            long[][] values = new long[10][];
            for (int k = 0; k < 10; k++) {
                int i = world.rank() == 0 ? k : 9 - k;
                values[i] = new long[] {i + world.rank()};
                plans.add(copies.get(i).await().init(Collective.allreduce(values[i], Op.SUM)));
            }
            plans.forEach(Plan::start);
            plans.forEach(Plan::await);
            for (int i = 0; i < 10; i++) {
                assertThat(values[i]).containsExactly(2L * i + 1);
            }
        });
    }

    @Test
    void duplicatesOfDifferentParentsDoNotWaitForEachOther() {
        Reprise.runLocal(2, world -> {
            Communicator a = world.idup().await();
            Communicator b = world.idup().await();
            Request<Communicator> early = world.rank() == 0 ? a.idup() : null;
            Communicator ofB = b.idup().await();
            assertSums((early == null ? a.idup() : early).await());
            assertSums(ofB);
        });
    }

    @Test
    void splitOrdersByKeyAndThenByRank() {
        Reprise.runLocal(7, world -> {
            int[] keys = {5, 0, -3, 0, 5, 0, Integer.MIN_VALUE};
            Communicator part =
                    world.isplit(world.rank() % 2, keys[world.rank()]).await();
            assertThat(IntStream.range(0, part.size()).map(part::worldRank).toArray())
                    .isEqualTo(world.rank() % 2 == 0 ? new int[] {6, 2, 0, 4} : new int[] {1, 3, 5});
            assertThat(part.worldRank(part.rank())).isEqualTo(world.rank());
            world.close();
            assertSums(part);
        });
    }

    @Test
    void fiveThousandCyclesLeaveMemoryMappingsAndDescriptorsFlat() {
        Reprise.runLocal(2, world -> {
            for (int cycle = 0; cycle < 5000; cycle++) {
                try (Communicator copy = world.idup().await()) {
                    assertSums(copy);
                }
            }
            assertNothingHeld(world, 0);
            // Each slab is one descriptor and one mapping here, and one mapping on a peer that uses it: the
            // slots of a small exchange lie with the lower rank.
            assertThat(world.counters())
                    .containsEntry("control.contexts", 1L)
                    .containsEntry("memory.slabs", 1L)
                    .containsEntry("shm.mappings", (long) world.rank());
        });
    }

    @Test
    void aClosedJobHoldsNoSharedMemory() throws IOException {
        Set<String> before = sharedFiles();
        Reprise.runLocal(3, world -> {
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment large = world.allocate(Datatype.LONG, 3 << 20, arena);
                world.init(sum(large, large)).run();
                assertThat(sharedFiles()).hasSizeGreaterThan(before.size());
            }
        });
        assertThat(sharedFiles()).isSubsetOf(before);
    }

    @Test
    void oneRankWithoutMemoryFailsTheSetupEverywhere() {
        Job.of(3).with(1, "memory.limit", "16k").run(world -> {
            Plan plan = world.init(Collective.allreduce(new long[1 << 18], Op.SUM));
            assertThatThrownBy(plan::run)
                    .isExactlyInstanceOf(RepriseException.class)
                    .hasMessageContainingAll("on rank 1", "cannot get", "REPRISE_MEMORY_LIMIT");
            plan.close();
            assertSums(world);
            assertNothingHeld(world, 0);
        });
    }

    @Test
    void sixteenRanksShareTheCores() {
        Reprise.runLocal(16, world -> {
            MemorySegment value = allocate(world, 0);
            Plan plan = world.init(sum(value, value));
            for (int replay = 0; replay < 200; replay++) {
                fill(value, replay + world.rank());
                plan.run();
                assertAll(value, 16L * replay + 120);
            }
        });
    }

    private static Set<String> sharedFiles() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .filter(line -> line.contains("memfd:reprise-"))
                .map(line -> line.substring(line.indexOf("memfd:")))
                .collect(Collectors.toSet());
    }
}
