package dev.reprise.djl;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import ai.djl.ndarray.NDArray;
import ai.djl.nn.Block;
import ai.djl.training.optimizer.Optimizer;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Holds back a step's updates until their gradients are averaged over all ranks. A trainer offers each trained
 * parameter once a step, in an order that differs from JVM to JVM, so the plans list them in the order of the block.
 */
final class AveragingOptimizer extends Optimizer {
    private final Communicator world;
    private final Block block;
    private final Optimizer original;

    private @Nullable Gradients gradients;
    private List<Weight> weights = List.of();
    private int missing;

    /** The same on every rank, since those without data take each step too. */
    private long steps;

    /** How many ranks have data for a step. All ranks sum it before the step's gradients. */
    private final int[] stepping = new int[1];

    private @Nullable Plan headcount;

    AveragingOptimizer(Communicator world, Block block, Optimizer original) {
        super(Optimizer.sgd()); // Demanded, but only the original's settings are used.
        this.world = world;
        this.block = block;
        this.original = original;
    }

    @Override
    public void update(String parameterId, NDArray weight, NDArray grad) {
        if (missing == 0) {
            beginStep();
            count(1);
        }
        gradients().add(parameterId, weight, grad);
        if (--missing == 0) {
            applyAverages();
        }
    }

    /** Takes the steps of the ranks that still have data, until none has. */
    void join() {
        checkState(missing == 0, "an earlier step failed halfway; make a new trainer");
        while (true) {
            beginStep();
            missing = 0;
            count(0);
            if (awaitCount() == 0) {
                compareWeights();
                return;
            }
            gradients().addNothing();
            applyAverages();
        }
    }

    private void count(int own) {
        if (headcount == null) {
            headcount = world.init(Collective.allreduce(stepping, Op.SUM).withName("ranks with gradients"));
        }
        stepping[0] = own;
        headcount.start();
    }

    private int awaitCount() {
        requireNonNull(headcount).await();
        return stepping[0];
    }

    private void applyAverages() {
        gradients().applyAverages(original, awaitCount());
        // A loop without epochs never joins. This finds its drift too, at a cost that vanishes in a long run.
        if (Long.bitCount(++steps) == 1) {
            compareWeights();
        }
    }

    /** Ranks that give a collective different names all get a {@code MismatchException}, which quotes those. */
    private void compareWeights() {
        world.run(Collective.barrier()
                .withName("trained weights with hash " + Weight.hashOfTrained(weights)
                        + "; every rank needs the same optimizer settings"));
    }

    void close() {
        if (gradients != null) {
            gradients.close();
            gradients = null;
        }
        if (headcount != null) {
            headcount.close();
        }
    }

    /** Parameters may be frozen or thawed between steps, and then the plans are made anew. */
    private void beginStep() {
        if (weights.isEmpty()) {
            weights = Weight.allOf(block);
        }
        Gradients last = gradients;
        if (last == null
                || weights.stream()
                        .anyMatch(weight -> weight.isTrained()
                                != last.has(weight.parameter().getId()))) {
            gradients = null;
            if (last != null) {
                last.close();
            }
            gradients = new Gradients(
                    world,
                    weights.stream().filter(Weight::isTrained).toList(),
                    "gradients of " + Weight.summary(weights));
        }
        missing = gradients().count();
    }

    private Gradients gradients() {
        return requireNonNull(gradients);
    }
}
