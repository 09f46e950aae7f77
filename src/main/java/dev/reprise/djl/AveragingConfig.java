package dev.reprise.djl;

import ai.djl.Device;
import ai.djl.nn.Parameter;
import ai.djl.training.TrainingConfig;
import ai.djl.training.evaluator.Evaluator;
import ai.djl.training.initializer.Initializer;
import ai.djl.training.listener.TrainingListener;
import ai.djl.training.loss.Loss;
import ai.djl.training.optimizer.Optimizer;
import ai.djl.util.PairList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.function.Predicate;

/** The user's configuration, with another optimizer and other listeners. */
record AveragingConfig(TrainingConfig original, AveragingOptimizer optimizer, List<TrainingListener> listeners)
        implements TrainingConfig {
    @Override
    public Optimizer getOptimizer() {
        return optimizer;
    }

    @Override
    public List<TrainingListener> getTrainingListeners() {
        return listeners;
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
}
