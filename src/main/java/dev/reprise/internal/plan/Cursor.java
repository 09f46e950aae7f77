package dev.reprise.internal.plan;

import dev.reprise.internal.schedule.Lane;
import java.util.List;

/**
 * A bound {@link Lane}, and how far it has got. It can stop at any action and resume there. On finishing it rewinds
 * itself, so that beginning a round costs nothing.
 */
final class Cursor {
    private final Action[] actions;
    private final long bytes;
    private final long fragmentBytes;

    /** The number of the current fragment, from 1, over all slices and replays. */
    long tick = 1;

    /** Where the current slice begins in the user's buffers. */
    long sliceOffset;

    /** Where the current fragment begins in the lane's range, and its length. */
    long offset;

    long length;

    private int next;
    private long finishedPass = -1;

    Cursor(Lane lane, List<Action> actions) {
        this.actions = actions.toArray(Action[]::new);
        bytes = lane.bytes();
        fragmentBytes = lane.fragmentBytes();
        length = Math.min(fragmentBytes, bytes);
    }

    /** {@code pass} tells one run through a round from every other. */
    boolean hasFinished(long pass) {
        return finishedPass == pass;
    }

    /** Whether it has finished the run through their round that another lane is still in. */
    boolean isAheadOf(Cursor other) {
        return finishedPass > other.finishedPass;
    }

    /** Goes on to the end of the current fragment at most, so that lanes take turns. Returns 0 if nothing moved. */
    int poll(long slice, long pass) {
        if (hasFinished(pass)) {
            return 0;
        }
        sliceOffset = slice;
        int first = next;
        for (int i = first; i < actions.length; i++) {
            int outcome = actions[i].perform(this);
            if (outcome != Action.DONE) {
                next = i;
                return i - first + outcome;
            }
        }
        next = 0;
        tick++;
        offset += length;
        if (offset == bytes) {
            offset = 0;
            finishedPass = pass;
        }
        length = Math.min(fragmentBytes, bytes - offset);
        return 1;
    }

    boolean isAtLastFragment() {
        return offset + length == bytes;
    }

    Action current() {
        return actions[next];
    }
}
