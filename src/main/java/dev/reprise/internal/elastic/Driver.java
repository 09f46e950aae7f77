package dev.reprise.internal.elastic;

import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Request;
import dev.reprise.internal.bootstrap.Applicant;
import dev.reprise.internal.engine.PendingEngine;
import dev.reprise.internal.engine.Team;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Member} needs of its process. The protocol never blocks: each step ends by handing the driver one thing
 * to wait for and the step that follows, so that a simulator can run many members on one thread. A driver passes a
 * {@code RepriseException} from any step or wait to {@link Member#onFailure}.
 */
interface Driver {
    <T> void await(Request<T> request, Consumer<T> next);

    void run(Communicator communicator, Collective collective, Runnable next);

    void pause(Duration time, Runnable next);

    long nanoTime();

    /** Opens the transports for another engine. */
    PendingEngine prepare(int rank, int size);

    /** Closes a team's engine. */
    void leave(Team team);

    /** Makes this rank the one that newcomers come to. It has the members' origins. */
    void lead(long foundedAt, List<Integer> origins);

    /** Makes it any other rank. */
    void follow();

    List<Applicant> applicants();

    /** Runs the program, and then calls {@link Member#onProgramEnd}. */
    void runProgram(Communicator world);

    /**
     * The job is over on all ranks. It remains to call {@link Member#leave}.
     *
     * @param origins the ranks with which its last members were started
     */
    void onEnd(@Nullable Throwable failure, List<Integer> origins);

    /** This rank is no member any more, and holds no state. The job may be going on without it. */
    void onShutOut(RuntimeException cause);
}
