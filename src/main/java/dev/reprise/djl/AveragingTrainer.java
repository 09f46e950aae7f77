package dev.reprise.djl;

import ai.djl.Model;
import ai.djl.training.EasyTrain;
import ai.djl.training.Trainer;
import ai.djl.training.TrainingConfig;
import ai.djl.training.dataset.Batch;
import ai.djl.training.dataset.Dataset;
import ai.djl.training.listener.TrainingListener;
import ai.djl.training.listener.TrainingListenerAdapter;
import ai.djl.translate.TranslateException;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** A trainer that joins the other ranks' steps once an epoch, before {@code EasyTrain.fit} validates. */
final class AveragingTrainer extends Trainer {
    private final AveragingOptimizer optimizer;

    /** Whether this epoch's join has come early. Ranks that do not validate join at its end, and each joins once. */
    private boolean joinedToValidate;

    private AveragingTrainer(Model model, AveragingConfig config) {
        super(model, config);
        optimizer = config.optimizer();
    }

    static AveragingTrainer of(Model model, TrainingConfig config, AveragingOptimizer optimizer) {
        // Only newTrainer lets a model prepare its block for training, as by setting the initializers.
        model.newTrainer(new AveragingConfig(config, optimizer, List.of())).close();
        // Ours comes first, so that the user's listeners may call collectives.
        List<TrainingListener> listeners = Stream.concat(
                        Stream.of(new Listener()), config.getTrainingListeners().stream())
                .toList();
        return new AveragingTrainer(model, new AveragingConfig(config, optimizer, listeners));
    }

    void join() {
        optimizer.join();
    }

    @Override
    public Iterable<Batch> iterateDataset(Dataset dataset) throws IOException, TranslateException {
        if (!joinedToValidate && isValidationOfFit()) {
            join();
            joinedToValidate = true;
        }
        return super.iterateDataset(dataset);
    }

    /**
     * DJL tells no listener that validation is about to begin, so the stack has to. Any other evaluation may come in
     * the middle of an epoch, where a join would make this rank sit out the rest.
     */
    private static boolean isValidationOfFit() {
        return StackWalker.getInstance()
                .walk(frames -> frames.dropWhile(frame -> frame.getClassName().equals(AveragingTrainer.class.getName()))
                        .takeWhile(frame -> frame.getClassName().equals(EasyTrain.class.getName()))
                        .map(StackWalker.StackFrame::getMethodName)
                        .toList())
                .equals(List.of("evaluateDataset", "fit"));
    }

    private static final class Listener extends TrainingListenerAdapter {
        @Override
        public void onEpoch(Trainer trainer) {
            AveragingTrainer own = (AveragingTrainer) trainer;
            if (!own.joinedToValidate) {
                own.join();
            }
            own.joinedToValidate = false;
        }

        @Override
        public void onTrainingEnd(Trainer trainer) {
            ((AveragingTrainer) trainer).optimizer.close();
        }
    }
}
