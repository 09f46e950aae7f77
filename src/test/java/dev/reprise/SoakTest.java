package dev.reprise;

import static dev.reprise.testing.Eventually.assertNothingHeld;
import static dev.reprise.testing.LongBuffers.assertAll;
import static dev.reprise.testing.LongBuffers.fill;
import static dev.reprise.testing.LongBuffers.sum;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.api.CancelledException;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.Plan;
import dev.reprise.api.Sync;
import dev.reprise.testing.Job;
import dev.reprise.testing.Link;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Random inits, starts, cancels and closes. Every replay gives the right result or is cancelled, and nothing hangs or
 * leaks. {@code -Dsoak.seconds=600} goes on through further seeds for that long.
 */
@Tag("slow")
class SoakTest {
    private static final int[] COUNTS = {0, 1, 200, 3000, 80_000};
    private static final int EPISODES = 25;

    private final AtomicLong finished = new AtomicLong();
    private final AtomicLong cancelled = new AtomicLong();

    @Test
    @Timeout(value = 30, unit = TimeUnit.MINUTES)
    void everyReplayIsRightOrCancelled() {
        long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(Long.getLong("soak.seconds", 0));
        List<Link> links = List.of(Link.CHAOS, Link.SHM, Link.CHAOS, Link.MIXED, Link.CHAOS, Link.TCP);
        for (int seed = 0; seed < links.size() || System.nanoTime() - end < 0; seed++) {
            long jobSeed = seed;
            try {
                Job.of(2 + seed % 5)
                        .over(links.get(seed % links.size()))
                        .seed(seed)
                        .run(world -> soak(world, jobSeed));
            } catch (RuntimeException | AssertionError e) {
                throw new AssertionError("seed " + seed, e);
            }
        }
        System.out.println("soak: " + finished + " replays finished, " + cancelled + " cancelled");
        assertThat(finished).hasPositiveValue();
        assertThat(cancelled).hasPositiveValue();
    }

    private void soak(Communicator world, long seed) {
        Random common = new Random(seed);
        Random own = new Random(31 * seed + world.rank() + 1);
        for (int episode = 0; episode < EPISODES; episode++) {
            try (Arena arena = Arena.ofConfined();
                    Communicator scope = world.idup().await(Duration.ofSeconds(40))) {
                List<Subject> plans = new ArrayList<>();
                for (int i = common.nextInt(4); i >= 0; i--) {
                    plans.add(new Subject(scope, arena, common, own));
                }
                for (int replay = common.nextInt(5); replay >= 0; replay--) {
                    long value = common.nextInt(1000);
                    Collections.shuffle(plans, own);
                    plans.forEach(plan -> plan.start(value));
                    plans.forEach(plan -> plan.disturb(own));
                    plans.forEach(plan -> plan.await(value));
                }
                scope.close();
                plans.forEach(Subject::guard);
                world.barrier();
                plans.forEach(Subject::checkGuard);
            }
        }
        assertNothingHeld(world, 0);
    }

    /** One plan, whose result is the same in every element. */
    private final class Subject {
        private final Communicator scope;
        private final MemorySegment send;
        private final MemorySegment recv;
        private final Plan plan;
        private final boolean sums;
        private boolean started;
        private boolean over;

        Subject(Communicator scope, Arena arena, Random common, Random own) {
            this.scope = scope;
            sums = common.nextBoolean();
            int count = COUNTS[common.nextInt(COUNTS.length)] * (sums ? 1 : scope.size());
            Supplier<MemorySegment> buffers = () -> switch (own.nextInt(4)) {
                case 0 -> MemorySegment.ofArray(new long[count]);
                case 1 -> arena.allocate(JAVA_LONG, count);
                default -> scope.allocate(Datatype.LONG, count, arena);
            };
            send = buffers.get();
            recv = own.nextInt(3) == 0 ? send : buffers.get();
            Collective collective = sums ? sum(send, recv) : Collective.alltoall(send, recv, Datatype.LONG);
            plan = scope.init(collective.withSync(common.nextBoolean() ? Sync.PSCW : Sync.PASSIVE));
            disturb(own);
        }

        void start(long value) {
            if (!over) {
                fill(recv, -1);
                fill(send, sums ? value + scope.rank() : value);
                attempt(plan::start);
                started = true;
            }
        }

        void disturb(Random own) {
            for (int polls = own.nextInt(20); polls > 0 && !over; polls--) {
                attempt(started ? plan::test : plan.setup()::test);
            }
            if (!over && own.nextInt(8 * scope.size()) == 0) {
                if (own.nextBoolean()) {
                    plan.cancel().await(Duration.ofSeconds(40));
                } else {
                    plan.close();
                }
                over = true;
                guard();
            }
        }

        void await(long value) {
            if (!over) {
                attempt(() -> plan.await(Duration.ofSeconds(40)));
            }
            if (!over) {
                assertAll(recv, sums ? value * scope.size() + scope.size() * (scope.size() - 1) / 2 : value);
                finished.incrementAndGet();
            }
        }

        void guard() {
            fill(send, Long.MIN_VALUE);
            fill(recv, Long.MIN_VALUE);
        }

        void checkGuard() {
            assertAll(send, Long.MIN_VALUE);
            assertAll(recv, Long.MIN_VALUE);
        }

        private void attempt(Runnable call) {
            try {
                call.run();
            } catch (CancelledException e) {
                over = true;
                cancelled.incrementAndGet();
            }
        }
    }
}
