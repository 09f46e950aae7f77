package dev.reprise.djl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.djl.Device;
import ai.djl.Model;
import ai.djl.engine.Engine;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import ai.djl.nn.Activation;
import ai.djl.nn.Block;
import ai.djl.nn.Parameter;
import ai.djl.nn.SequentialBlock;
import ai.djl.nn.core.Linear;
import ai.djl.training.DefaultTrainingConfig;
import ai.djl.training.EasyTrain;
import ai.djl.training.GradientCollector;
import ai.djl.training.Trainer;
import ai.djl.training.dataset.ArrayDataset;
import ai.djl.training.listener.TrainingListener;
import ai.djl.training.listener.TrainingListenerAdapter;
import ai.djl.training.loss.Loss;
import ai.djl.training.optimizer.Optimizer;
import ai.djl.training.tracker.Tracker;
import dev.reprise.Reprise;
import dev.reprise.api.CancelledException;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.MismatchException;
import dev.reprise.api.Op;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What each of the two ranks of {@link RepriseDjlTest} runs and checks. */
final class TwoTrainers {
    private static final int BATCH = 16;
    private static final int STEPS = 12;
    private static final int WIDTH = 8;
    private static final Shape INPUT = new Shape(1, WIDTH);
    private static final Supplier<Optimizer> MOMENTUM = () -> Optimizer.sgd()
            .setLearningRateTracker(Tracker.fixed(0.02f))
            .optMomentum(0.9f)
            .build();
    private static final Supplier<Optimizer> ADAM = () -> Optimizer.adam().build();

    private final Communicator world;

    private TwoTrainers(Communicator world) {
        this.world = world;
    }

    public static void main(String[] args) throws Exception {
        try (Reprise reprise = Reprise.join()) {
            TwoTrainers checks = new TwoTrainers(reprise.world());
            checks.halfBatchesTrainAsWholeOnes(MOMENTUM, _ -> false);
            checks.halfBatchesTrainAsWholeOnes(ADAM, _ -> false);
            checks.halfBatchesTrainAsWholeOnes(MOMENTUM, _ -> true);
            checks.halfBatchesTrainAsWholeOnes(MOMENTUM, step -> step % 6 < 3);
            checks.differentModelsAreRefused();
            checks.twoDevicesAreRefused();
            checks.aRankThatStopsEarlyEndsTheOthersStep();
            checks.aClosedTrainerHoldsNoMemory();
            checks.unevenSharesEndWithTheSameWeights();
            for (int rowsOfRankOne : new int[] {32, 0}) {
                checks.aShortRankValidatesTheEpochsLastWeights(rowsOfRankOne, true);
                checks.aShortRankValidatesTheEpochsLastWeights(rowsOfRankOne, false);
            }
            checks.oneRankMayEvaluateBetweenSteps();
            checks.otherOptimizerSettingsAreFoundWithoutEpochs();
            checks.aDriftIsFoundAtTheEndOfItsEpoch();
            checks.halvesHaveTheirMean(40_000, 2);
            checks.halvesHaveTheirMean(0x1p-24f, 1);
            System.out.println("rank " + reprise.world().rank() + " passed");
        }
    }

    /** The ranks draw different first weights. The lone trainer draws rank 0's. */
    private void halfBatchesTrainAsWholeOnes(Supplier<Optimizer> optimizer, IntPredicate frozenAt) {
        double[] together;
        try (Model model = model(world.rank(), WIDTH);
                Trainer trainer = RepriseDjl.newTrainer(world, model, config(optimizer), INPUT)) {
            together = train(trainer, world.rank() * BATCH / 2, BATCH / 2, frozenAt);
        }
        double[] ofRankZero = together.clone();
        world.run(Collective.broadcast(ofRankZero, 0));
        assertThat(Arrays.equals(together, ofRankZero))
                .as("the same bits on both ranks")
                .isTrue();

        try (Model model = model(0, WIDTH);
                Trainer alone = model.newTrainer(config(optimizer))) {
            alone.initialize(INPUT);
            double first = values(model.getBlock())[together.length - 1];
            assertThat(together).containsExactly(train(alone, 0, BATCH, frozenAt), within(1e-5));
            assertThat(together[together.length - 1]).isNotCloseTo(first, within(1e-4));
        }
    }

    private void differentModelsAreRefused() {
        try (Model model = model(0, WIDTH + world.rank())) {
            assertThatThrownBy(() -> RepriseDjl.newTrainer(world, model, config(ADAM), INPUT))
                    .isInstanceOf(MismatchException.class)
                    .hasMessageContainingAll("153 values", "181 values");
        }
    }

    private void twoDevicesAreRefused() {
        try (Model model = model(0, WIDTH)) {
            DefaultTrainingConfig config = config(ADAM).optDevices(new Device[] {Device.cpu(), Device.gpu()});
            assertThatThrownBy(() -> RepriseDjl.newTrainer(world, model, config, INPUT))
                    .hasMessageContaining("one device");
        }
    }

    private void aRankThatStopsEarlyEndsTheOthersStep() {
        try (Model model = model(0, WIDTH);
                Trainer trainer = RepriseDjl.newTrainer(world, model, config(ADAM), INPUT)) {
            train(trainer, 0, BATCH, _ -> false);
            if (world.rank() == 0) {
                assertThatThrownBy(() -> train(trainer, 0, BATCH, _ -> false))
                        .isInstanceOf(CancelledException.class)
                        .hasMessageContainingAll("gradients", "rank 1");
            }
        }
    }

    private void unevenSharesEndWithTheSameWeights() throws Exception {
        try (Model model = model(0, WIDTH);
                Trainer trainer = RepriseDjl.newTrainer(world, model, config(ADAM), INPUT)) {
            ArrayDataset share = rows(trainer, 513 - world.rank());
            for (int epoch = 0; epoch < 2; epoch++) {
                EasyTrain.fit(trainer, 1, share, null);
                assertThat(world.allreduce(1L, Op.SUM)).isEqualTo(2);
            }
            if (world.rank() == 1) {
                train(trainer, 0, BATCH, _ -> false);
            }
            RepriseDjl.join(trainer);
            double[] ofRankZero = values(model.getBlock());
            world.run(Collective.broadcast(ofRankZero, 0));
            assertThat(values(model.getBlock())).containsExactly(ofRankZero);
        }
    }

    private void aShortRankValidatesTheEpochsLastWeights(int rowsOfRankOne, boolean bothValidate) throws Exception {
        List<double[]> validated = new ArrayList<>();
        List<double[]> atEpochEnd = new ArrayList<>();
        TrainingListener watcher = new TrainingListenerAdapter() {
            @Override
            public void onValidationBatch(Trainer trainer, BatchData batch) {
                validated.add(values(trainer.getModel().getBlock()));
            }

            @Override
            public void onEpoch(Trainer trainer) {
                atEpochEnd.add(values(trainer.getModel().getBlock()));
            }
        };
        try (Model model = model(0, WIDTH);
                Trainer trainer =
                        RepriseDjl.newTrainer(world, model, config(ADAM).addTrainingListeners(watcher), INPUT)) {
            boolean validates = bothValidate || world.rank() == 1;
            EasyTrain.fit(
                    trainer,
                    3,
                    rows(trainer, world.rank() == 0 ? 128 : rowsOfRankOne),
                    validates ? rows(trainer, 8) : null);
            assertThat(atEpochEnd).hasSize(3);
            assertThat(validated).containsExactlyElementsOf(validates ? atEpochEnd : List.of());
        }
    }

    private void oneRankMayEvaluateBetweenSteps() throws Exception {
        try (Model model = model(0, WIDTH);
                Trainer trainer = RepriseDjl.newTrainer(world, model, config(ADAM), INPUT)) {
            double[] before = train(trainer, 0, BATCH, _ -> false);
            if (world.rank() == 0) {
                EasyTrain.evaluateDataset(trainer, rows(trainer, 8));
                assertThat(values(model.getBlock())).containsExactly(before);
            }
            train(trainer, 0, BATCH, _ -> false);
            world.barrier();
        }
    }

    private void otherOptimizerSettingsAreFoundWithoutEpochs() {
        Supplier<Optimizer> own = () -> Optimizer.sgd()
                .setLearningRateTracker(Tracker.fixed(0.01f * (1 + world.rank())))
                .build();
        try (Model model = model(0, WIDTH);
                Trainer trainer = RepriseDjl.newTrainer(world, model, config(own), INPUT)) {
            assertThatThrownBy(() -> train(trainer, 0, BATCH, _ -> false))
                    .isInstanceOf(MismatchException.class)
                    .hasMessageContaining("the same optimizer settings");
        }
    }

    /** The rates part after step 4, and the epoch ends before step 8. */
    private void aDriftIsFoundAtTheEndOfItsEpoch() {
        Supplier<Optimizer> own = () -> Optimizer.sgd()
                .setLearningRateTracker((Tracker) step -> step > 4 ? 0.01f * (1 + world.rank()) : 0.01f)
                .build();
        try (Model model = model(0, WIDTH);
                Trainer trainer = RepriseDjl.newTrainer(world, model, config(own), INPUT)) {
            assertThatThrownBy(() -> EasyTrain.fit(trainer, 1, rows(trainer, 7 * 32), null))
                    .isInstanceOf(MismatchException.class)
                    .hasMessageContaining("the same optimizer settings");
        }
    }

    private static ArrayDataset rows(Trainer trainer, int count) {
        NDArray data = trainer.getManager().randomUniform(0, 1, new Shape(count, WIDTH));
        return new ArrayDataset.Builder()
                .setData(data)
                .optLabels(data.sum(new int[] {1}, true))
                .setSampling(32, false)
                .build();
    }

    /** The first so many ranks have this gradient, and any other has no data. */
    private void halvesHaveTheirMean(float value, int stepping) {
        try (NDManager manager = NDManager.newBaseManager()) {
            Parameter parameter = Parameter.builder()
                    .setName("w")
                    .setType(Parameter.Type.WEIGHT)
                    .build();
            NDArray weight = manager.zeros(new Shape(1), DataType.FLOAT16);
            parameter.setArray(weight);
            Gradients gradients = new Gradients(world, List.of(new Weight("w", parameter)), "halves");
            gradients.add(
                    parameter.getId(),
                    weight,
                    manager.create(new float[] {world.rank() < stepping ? value : 0})
                            .toType(DataType.FLOAT16, false));
            gradients.applyAverages(
                    Optimizer.sgd().setLearningRateTracker(Tracker.fixed(1)).build(), stepping);
            assertThat(weight.toType(DataType.FLOAT32, true).getFloat(0)).isEqualTo(-value);
            gradients.close();
        }
    }

    private void aClosedTrainerHoldsNoMemory() {
        int units = 1000;
        long during;
        try (Model model = model(0, units);
                Trainer trainer = RepriseDjl.newTrainer(world, model, config(ADAM), INPUT)) {
            train(trainer, 0, BATCH, _ -> false);
            during = world.counters().get("memory.used.bytes");
        }
        // Memory is freed once the peer has let go of it too.
        while (world.counters().get("memory.used.bytes") > during - units * units * Float.BYTES) {
            Thread.yield();
        }
    }

    private static double[] train(Trainer trainer, int firstRow, int rows, IntPredicate frozenAt) {
        Block block = trainer.getModel().getBlock();
        SplittableRandom random = new SplittableRandom(7);
        for (int step = 0; step < STEPS; step++) {
            block.getChildren().valueAt(0).freezeParameters(frozenAt.test(step));
            try (NDManager scope = trainer.getManager().newSubManager();
                    GradientCollector collector = trainer.newGradientCollector()) {
                NDArray data = scope.create(random.doubles(BATCH * WIDTH).toArray(), new Shape(BATCH, WIDTH))
                        .toType(DataType.FLOAT32, false)
                        .get("{}:{}", firstRow, firstRow + rows);
                NDList labels = new NDList(data.sum(new int[] {1}, true));
                collector.backward(trainer.getLoss().evaluate(labels, trainer.forward(new NDList(data))));
            }
            trainer.step();
        }
        return values(block);
    }

    private static double[] values(Block block) {
        return block.getParameters().values().stream()
                .flatMap(parameter -> Stream.of(parameter.getArray().toArray()))
                .mapToDouble(Number::doubleValue)
                .toArray();
    }

    private static Model model(int seed, int units) {
        Engine.getInstance().setRandomSeed(seed);
        Model model = Model.newInstance("test");
        model.setBlock(new SequentialBlock()
                .add(Linear.builder().setUnits(units).build())
                .add(Activation::tanh)
                .add(Linear.builder().setUnits(units).build())
                .add(Activation::tanh)
                .add(Linear.builder().setUnits(1).build()));
        return model;
    }

    private static DefaultTrainingConfig config(Supplier<Optimizer> optimizer) {
        return new DefaultTrainingConfig(Loss.l2Loss()).optOptimizer(optimizer.get());
    }
}
