import dev.reprise.Reprise;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.LockMode;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import dev.reprise.api.Region;
import dev.reprise.api.Window;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** What waking a rank costs, as medians, and what a waiting rank uses. For two ranks on one Linux host. */
public final class Wake {
    private static final int SAMPLES = 21;
    private static final int WARM_UP_CALLS = 50_000;
    private static final long IDLE_MILLIS = 10_000;

    public static void main(String[] args) throws IOException, InterruptedException {
        try (Reprise reprise = Reprise.join()) {
            Communicator world = reprise.world();
            String report = "us: 100 ms late %d, 300 ms late %d, heap get %d; idle %.2f%% of a core"
                    .formatted(late(world, 100), late(world, 300), heapGet(world), idle(world));
            if (world.rank() == 0) {
                System.out.println(report);
            }
        }
    }

    /** From the late rank's start to the end of its peer's wait. The two share the host's clock. */
    private static long late(Communicator world, long millis) throws InterruptedException {
        MemorySegment value = world.allocate(Datatype.LONG, 1);
        long[] nanos = new long[SAMPLES];
        try (Plan plan = world.init(Collective.allreduce(value, value, Datatype.LONG, Op.SUM))) {
            for (int i = 0; i < WARM_UP_CALLS; i++) {
                plan.run();
            }
            for (int i = 0; i < SAMPLES; i++) {
                Thread.sleep(world.rank() * millis);
                long started = System.nanoTime();
                plan.run();
                long ended = System.nanoTime();
                nanos[i] = ended - world.allreduce(started, Op.MAX);
            }
        }
        return medianMicros(nanos);
    }

    /** From an array whose owner is asleep outside Reprise. */
    private static long heapGet(Communicator world) throws InterruptedException {
        MemorySegment into = world.allocate(Datatype.LONG, 1);
        long[] nanos = new long[SAMPLES];
        try (Window window = world.icreateWindow().await()) {
            List<Region> regions = window.iexchange(window.attach(MemorySegment.ofArray(new long[1])))
                    .await();
            window.lock(1, LockMode.SHARED);
            for (int i = -WARM_UP_CALLS; i < SAMPLES && world.rank() == 0; i++) {
                Thread.sleep(i < 0 ? 0 : 100);
                long begin = System.nanoTime();
                window.get(into, regions.get(1), 0);
                window.flush(1);
                nanos[Math.max(i, 0)] = System.nanoTime() - begin;
            }
            Thread.sleep(world.rank() * 8000L);
            window.unlock(1);
        }
        return medianMicros(nanos);
    }

    /** Rank 0's share of a core while it waits in a barrier. */
    private static double idle(Communicator world) throws IOException, InterruptedException {
        cpuNanos(); // Its first call loads classes, which is no cost of the wait.
        world.barrier();
        long before = cpuNanos();
        Thread.sleep(world.rank() * IDLE_MILLIS);
        world.barrier();
        return (cpuNanos() - before) / 1e4 / IDLE_MILLIS;
    }

    private static long cpuNanos() throws IOException {
        long nanos = 0;
        try (Stream<Path> threads = Files.list(Path.of("/proc/self/task"))) {
            for (Path thread : threads.toList()) {
                nanos += Long.parseLong(
                        Files.readString(thread.resolve("schedstat")).split(" ")[0]);
            }
        }
        return nanos;
    }

    private static long medianMicros(long[] nanos) {
        Arrays.sort(nanos);
        return nanos[nanos.length / 2] / 1000;
    }
}
