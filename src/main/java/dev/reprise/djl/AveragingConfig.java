package dev.reprise.djl;

import ai.djl.Device;
import ai.djl.nn.Parameter;
import ai.djl.training.Trainer;
import ai.djl.training.TrainingConfig;
import ai.djl.training.evaluator.Evaluator;
import ai.djl.training.initializer.Initializer;
import ai.djl.training.listener.TrainingListener;
import ai.djl.training.listener.TrainingListenerAdapter;
import ai.djl.training.loss.Loss;
import ai.djl.training.optimizer.Optimizer;
import ai.djl.util.PairList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The user's configuration with another optimizer, which joins at each epoch's end, and closes with the trainer. */
record AveragingConfig(TrainingConfig original, AveragingOptimizer optimizer) implements TrainingConfig {
    @Override
    public Optimizer getOptimizer() {
        return optimizer;
    }

    @Override
    public List<TrainingListener> getTrainingListeners() {

        return Stream.concat(Stream.of(new Listener(optimizer)), original.getTrainingListeners().stream())
                .toList();
    }

    @Override
    public Device[] getDevices() {
        return original.getDevices();
    }

    @Override
    public PairList<Initializer, Predicate<Parameter>> getInitializers() {
        return original.getInitializers();
    }

    @Override
    public Loss getLossFunction() {
        return original.getLossFunction();
    }

    @Override
    public ExecutorService getExecutorService() {
        return original.getExecutorService();
    }

    @Override
    public List<Evaluator> getEvaluators() {
        return original.getEvaluators();
    }

    /** It comes first, so that the user's listeners may call collectives. */
    static final class Listener extends TrainingListenerAdapter {
        private final AveragingOptimizer optimizer;

        Listener(AveragingOptimizer optimizer) {
            this.optimizer = optimizer;
        }

        @Override
        public void onEpoch(Trainer trainer) {
            optimizer.join();
        }

        @Override
        public void onTrainingEnd(Trainer trainer) {
            optimizer.close();
        }
    }
}
