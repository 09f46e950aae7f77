package dev.reprise.internal.types;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import dev.reprise.api.Checkpoint;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The inside of a {@link Checkpoint}: the program's memory, its step, and the job that takes its commits. */
public final class LiveState {
    private static volatile @Nullable Function<Checkpoint, LiveState> reader;

    private final List<MemorySegment> shared = new ArrayList<>();
    private final List<MemorySegment> own = new ArrayList<>();
    private boolean claimed;
    private long step;
    private @Nullable Runnable committer;

    /** Lets {@link #claim} see into a checkpoint, for which the API has no method. */
    public static void readBy(Function<Checkpoint, LiveState> accessor) {
        reader = accessor;
    }

    /** Takes a checkpoint for a job. No memory can be added after that. */
    public static LiveState claim(Checkpoint checkpoint) {
        LiveState state = requireNonNull(reader).apply(checkpoint);
        checkState(!state.claimed, "the checkpoint has been given to a job already; create one for each");
        state.claimed = true;
        return state;
    }

    public void addShared(MemorySegment memory) {
        shared.add(checked(memory));
    }

    public void addOwn(MemorySegment memory) {
        own.add(checked(memory));
    }

    public List<MemorySegment> shared() {
        return shared;
    }

    public List<MemorySegment> own() {
        return own;
    }

    public long step() {
        return step;
    }

    public void setStep(long commits) {
        step = commits;
    }

    /** It is null while the program does not run. */
    public void setCommitter(@Nullable Runnable job) {
        committer = job;
    }

    public void commit() {
        Runnable job = committer;
        if (job == null) {
            throw new IllegalStateException("commit is for the program that Reprise.runElastic runs");
        }
        job.run();
    }

    private MemorySegment checked(MemorySegment memory) {
        checkState(!claimed, "memory must be added to a checkpoint before Reprise.runElastic");
        checkArgument(!memory.isReadOnly(), "the memory is read-only, so it could not be set back to a commit");
        checkState(memory.scope().isAlive(), "the memory's arena is closed");
        return memory;
    }
}
