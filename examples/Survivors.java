import dev.reprise.Reprise;
import dev.reprise.api.Checkpoint;
import dev.reprise.api.Communicator;
import dev.reprise.api.ExactSum;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.SplittableRandom;

/**
 * Fits a line by gradient descent. On the way it loses rank 0, goes on without it, and takes in a replacement. The
 * weights end with the same bits however many ranks there were, and whenever they came and went.
 *
 * <pre>bin/reprise run -n 4 --restarts 1 examples/Survivors.java</pre>
 */
public final class Survivors {
    private static final int STEPS = 400;
    private static final int FATAL_STEP = 40;
    private static final int BATCH = 64;
    private static final double RATE = 0.5;

    /** Stands for the work of a real model, and gives the replacement the time to start. */
    private static final Duration STEP_TIME = Duration.ofMillis(10);

    private Survivors() {}

    public static void main(String[] args) {
        double[] weights = new double[2];
        Checkpoint state = Checkpoint.create().shared(MemorySegment.ofArray(weights));

        // The program is called again whenever the members change, with the weights of the last commit.
        Reprise.runElastic(state, world -> {
            boolean doomed = state.step() == 0 && world.rank() == 0 && world.size() > 1;
            if (world.rank() == 0) {
                System.out.printf("step %d: training on %d ranks%n", state.step(), world.size());
            }
            while (state.step() < STEPS) {
                if (doomed && state.step() == FATAL_STEP) {
                    die();
                }
                descend(world, weights, state.step());
                state.commit();
            }
            if (world.rank() == 0) {
                System.out.println("y = " + weights[0] + " x + " + weights[1]);
            }
        });
    }

    /** The batch depends only on the step, and is dealt out to the ranks that there are. */
    private static void descend(Communicator world, double[] weights, long step) throws InterruptedException {
        ExactSum slope = new ExactSum();
        ExactSum offset = new ExactSum();
        for (int sample = world.rank(); sample < BATCH; sample += world.size()) {
            SplittableRandom random = new SplittableRandom(step * BATCH + sample);
            double x = random.nextDouble(-1, 1);
            double y = 3 * x + 2 + random.nextDouble(-0.01, 0.01);
            double error = weights[0] * x + weights[1] - y;
            slope.add(error * x);
            offset.add(error);
        }
        Thread.sleep(STEP_TIME);
        weights[0] -= RATE * world.exactSum(slope) / BATCH;
        weights[1] -= RATE * world.exactSum(offset) / BATCH;
    }

    /** As the kernel's out-of-memory killer would have it: with SIGKILL, and no last word. */
    private static void die() throws IOException, InterruptedException {
        new ProcessBuilder("sh", "-c", "kill -KILL " + ProcessHandle.current().pid())
                .start()
                .waitFor();
    }
}
