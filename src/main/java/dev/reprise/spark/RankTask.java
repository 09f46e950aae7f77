package dev.reprise.spark;

import static java.util.Objects.requireNonNull;

import dev.reprise.Reprise;
import dev.reprise.api.CancelledException;
import dev.reprise.api.Communicator;
import dev.reprise.api.Settings;
import java.io.Serializable;
import java.lang.foreign.Arena;
import org.apache.spark.BarrierTaskContext;
import org.apache.spark.util.TaskCompletionListener;
import org.apache.spark.util.TaskFailureListener;
import org.apache.spark.util.TaskInterruptListener;
import scala.collection.Iterator;
import scala.jdk.javaapi.CollectionConverters;
import scala.runtime.AbstractFunction1;

/**
 * What a barrier task runs: it joins the job, and ties the rank's life to the task's.
 *
 * @param <T> the type of the rows that it reads
 * @param <R> the type of the rows that it yields
 */
final class RankTask<T, R> extends AbstractFunction1<Iterator<T>, Iterator<R>> implements Serializable {
    private static final long serialVersionUID = 1;

    private final Settings settings;
    private final PartitionProgram<T, R> program;

    RankTask(Settings settings, PartitionProgram<T, R> program) {
        this.settings = settings;
        this.program = program;
    }

    @Override
    public Iterator<R> apply(Iterator<T> rows) {
        Communicator world = join(BarrierTaskContext.get());
        try {
            var result = program.run(world, CollectionConverters.asJava(rows));
            return CollectionConverters.asScala(requireNonNull(result, "the program returned null, not an iterator"));
        } catch (Exception e) {
            throw RankTask.<RuntimeException>unchanged(e);
        }
    }

    /** The rows may be computed lazily, so only Spark's listeners know when the program is over. */
    private Communicator join(BarrierTaskContext task) {
        // Listeners run last to first: the memory outlives the rank.
        Arena memory = Arena.ofShared();
        task.addTaskCompletionListener((TaskCompletionListener) _ -> memory.close());

        Reprise reprise = Reprise.join(new BarrierRendezvous(task), settings, memory);
        task.addTaskCompletionListener((TaskCompletionListener) _ -> reprise.close());
        task.addTaskFailureListener((TaskFailureListener) (_, thrown) -> reprise.abandon(thrown));
        // By default a kill only sets a flag, which a rank that waits for its peers would never see.
        task.addTaskInterruptListener((TaskInterruptListener)
                (_, reason) -> reprise.abandon(new CancelledException("Spark killed the task: " + reason)));
        return reprise.world();
    }

    /** Spark tells failures apart by their class, checked or not, so none may be wrapped. */
    @SuppressWarnings("unchecked")
    private static <E extends Exception> RuntimeException unchanged(Exception thrown) throws E {
        throw (E) thrown;
    }
}
