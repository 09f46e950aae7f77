import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.reprise.Reprise;
import dev.reprise.api.Checkpoint;
import dev.reprise.api.Communicator;
import dev.reprise.api.Op;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;

/**
 * What a commit, a kill and a newcomer cost a job with 64 MiB of shared state. It kills each rank in turn, so it needs
 * {@code --restarts 8}. A pause lasts from the end of one step's computing until all ranks compute again.
 */
public final class Elastic {
    private static final long STATE_BYTES = 64 << 20;
    private static final int KILLS = 8;
    private static final int SAMPLES = 21;
    private static final int SIGKILL = 9;

    /** How many kills there have been, and how many ranks the job should have. */
    private final int[] progress = new int[2];

    private final MemorySegment model = Arena.global().allocate(STATE_BYTES, 64);
    private final Checkpoint state = Checkpoint.create().shared(model).shared(MemorySegment.ofArray(progress));
    private final MethodHandle raise = raise();
    private long computedAt;
    private int lastSize;

    public static void main(String[] args) {
        Elastic benchmark = new Elastic();
        Reprise.runElastic(benchmark.state, benchmark::run);
    }

    private void run(Communicator world) throws InterruptedException {
        // The ranks share the host's clock, and a newcomer's 0 counts for nothing.
        long pausedAt = world.allreduce(computedAt, Op.MAX);
        long resumedAt = world.allreduce(System.nanoTime(), Op.MAX);
        boolean grown = world.allreduce(lastSize == 0 ? 1 : 0, Op.MAX) > 0;
        lastSize = world.size();
        if (state.step() == 0) {
            progress[1] = world.size();
            timeCommits(world);
        } else if (world.rank() == 0) {
            System.out.printf("%-8s %4.0f ms%n", grown ? "newcomer" : "kill", (resumedAt - pausedAt) / 1e6);
        }
        while (world.size() < progress[1]) {
            Thread.sleep(Duration.ofMillis(200));
            computedAt = System.nanoTime();
            state.commit();
        }
        if (progress[0] < KILLS) {
            int victim = progress[0]++ % world.size();
            state.commit();
            // Peers are checked at intervals, and the kill should fall anywhere between two checks.
            Thread.sleep(world.allreduce(ThreadLocalRandom.current().nextLong(400), Op.MIN));
            world.barrier();
            computedAt = System.nanoTime();
            if (world.rank() == victim) {
                die();
            }
            world.barrier();
        }
    }

    /** Beside what a commit should cost: one copy, into either of two places, and one small collective. */
    private void timeCommits(Communicator world) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment[] copies = {arena.allocate(STATE_BYTES, 64), arena.allocate(STATE_BYTES, 64)};
            long[] commits = new long[SAMPLES];
            long[] bare = new long[SAMPLES];
            for (int i = 0; i < SAMPLES; i++) {
                world.barrier();
                long began = System.nanoTime();
                state.commit();
                long between = System.nanoTime();
                copies[i % 2].copyFrom(model);
                var _ = world.allreduce(1, Op.MAX);
                bare[i] = System.nanoTime() - between;
                commits[i] = between - began;
            }
            if (world.rank() == 0) {
                System.out.printf("commit %.1f ms; a copy and an allreduce %.1f ms%n", median(commits), median(bare));
            }
        }
    }

    private static double median(long[] nanos) {
        Arrays.sort(nanos);
        return nanos[nanos.length / 2] / 1e6;
    }

    private void die() {
        try {
            var _ = (int) raise.invokeExact(SIGKILL);
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    @SuppressWarnings("restricted")
    private static MethodHandle raise() {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(
                linker.defaultLookup().findOrThrow("raise"), FunctionDescriptor.of(JAVA_INT, JAVA_INT));
    }
}
