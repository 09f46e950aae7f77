package dev.reprise.api;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.internal.types.LiveState;
import java.lang.foreign.MemorySegment;

/**
 * The memory from which a job of {@code Reprise.runElastic} goes on when its members change.
 *
 * {@snippet :
 * Checkpoint state = Checkpoint.create().shared(weights);
 * Reprise.runElastic(state, world -> {
 *     while (state.step() < steps) {
 *         train(world, weights, state.step());
 *         state.commit();
 *     }
 * });
 * }
 *
 * <p>Every process must name memory of the same sizes and types, in the same order, before it joins. Each rank keeps
 * two copies of it in native memory, and two of each other rank's own state that lies with it. A checkpoint belongs to
 * the thread that runs the program.
 */
public final class Checkpoint {
    private final LiveState state = new LiveState();

    static {
        LiveState.readBy(checkpoint -> checkpoint.state);
    }

    private Checkpoint() {}

    /** {@return a checkpoint that has no memory yet} */
    public static Checkpoint create() {
        return new Checkpoint();
    }

    /**
     * Adds memory that the program keeps the same on every rank, like a model. At first it is rank 0's.
     *
     * @param memory native or of an array, and writable
     * @return this checkpoint
     * @throws IllegalStateException if the job has begun
     */
    @CanIgnoreReturnValue
    public Checkpoint shared(MemorySegment memory) {
        state.addShared(memory);
        return this;
    }

    /**
     * Adds memory that is this rank's part of the state. A copy lies with another rank, on another host if there is
     * one. A job with such state keeps its size: a replacement takes the number and the state of a lost rank.
     *
     * @param memory native or of an array, and writable
     * @return this checkpoint
     * @throws IllegalStateException if the job has begun
     */
    @CanIgnoreReturnValue
    public Checkpoint own(MemorySegment memory) {
        state.addOwn(memory);
        return this;
    }

    /** {@return how many commits the state has behind it} */
    public long step() {
        return state.step();
    }

    /**
     * Makes the memory's content the state to go on from. It is a collective call on the program's world, and no
     * pending work may write the memory meanwhile. Once it has returned on any rank, the job never goes back before it.
     *
     * @throws PeerException if a rank is lost or newcomers come in; the program must let that pass
     * @throws IllegalStateException outside the program
     */
    public void commit() {
        state.commit();
    }
}
