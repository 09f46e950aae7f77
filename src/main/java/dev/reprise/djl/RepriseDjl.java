package dev.reprise.djl;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import ai.djl.Model;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.types.Shape;
import ai.djl.nn.Block;
import ai.djl.training.Trainer;
import ai.djl.training.TrainingConfig;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.MismatchException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/**
 * Trains one model on all ranks, each with its own share of the data.
 *
 * {@snippet :
 * try (Trainer trainer = RepriseDjl.newTrainer(world, model, config, new Shape(1, features))) {
 *     EasyTrain.fit(trainer, epochs, myShare, null);
 * }
 * }
 */
public final class RepriseDjl {
    private RepriseDjl() {}

    /**
     * {@return a trainer, initialized with rank 0's weights} Its {@code step} averages the gradients over all
     * ranks before the optimizer sees them. All ranks call this. Those with less data {@linkplain #join join} the
     * others' steps. Closing the trainer frees its plans and buffers.
     *
     * @param world the ranks that train together
     * @param model with the same block on every rank
     * @param config with one device, and the same optimizer on every rank
     * @param inputShapes as for {@link Trainer#initialize}
     * @throws MismatchException if the ranks' parameters differ in name, shape, type or being frozen
     */
    public static Trainer newTrainer(Communicator world, Model model, TrainingConfig config, Shape... inputShapes) {
        checkArgument(
                config.getDevices().length == 1,
                "a rank trains on one device, not on %s; start a rank for each, and choose it with optDevices",
                Arrays.toString(config.getDevices()));
        Block block = requireNonNull(model.getBlock(), "the model has no block");
        AveragingOptimizer optimizer = new AveragingOptimizer(world, block, config.getOptimizer());
        Trainer trainer = AveragingTrainer.of(model, config, optimizer);
        try {
            // The trainer copies the weights to its device as it initializes, so they must be rank 0's by then.
            block.initialize(model.getNDManager(), model.getDataType(), inputShapes);
            broadcast(world, Weight.allOf(block));
            trainer.initialize(inputShapes);
            return trainer;
        } catch (RuntimeException e) {
            trainer.close();
            throw e;
        }
    }

    /**
     * Lets a rank that has run out of data take part in the others' steps, until all have called this. It adds no
     * gradient, and applies their averages. {@code EasyTrain.fit} does this in each epoch before it validates. Any
     * other loop does it when it tells the trainer's listeners of an epoch.
     *
     * @param trainer from {@link #newTrainer}
     * @throws MismatchException if the ranks' trained weights have come to differ
     */
    public static void join(Trainer trainer) {
        checkArgument(trainer instanceof AveragingTrainer, "the trainer is not from RepriseDjl.newTrainer");
        ((AveragingTrainer) trainer).join();
    }

    private static void broadcast(Communicator world, List<Weight> weights) {
        world.run(Collective.barrier().withName("a model of " + Weight.summary(weights)));
        for (Weight weight : weights) {
            NDArray array = weight.parameter().getArray();
            byte[] bytes = array.toByteArray();
            world.run(Collective.broadcast(bytes, 0));
            if (world.rank() != 0) {
                array.set(ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()));
            }
        }
    }
}
