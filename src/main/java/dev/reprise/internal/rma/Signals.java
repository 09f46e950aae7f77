package dev.reprise.internal.rma;

import dev.reprise.internal.wire.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The signals that one member raises here, and the waits that take them in turn. It runs under the lock. */
final class Signals {
    private final SyncBlock syncBlock;
    private final int origin;
    private final IntFunction<@Nullable Failure> obstacles;
    private final List<Turn> turns = new ArrayList<>();
    private long arrived;
    private long taken;

    Signals(SyncBlock syncBlock, int origin, IntFunction<@Nullable Failure> obstacles) {
        this.syncBlock = syncBlock;
        this.origin = origin;
        this.obstacles = obstacles;
    }

    /** A wait for the first signal that no earlier wait will take. It goes ahead of those that have timed out. */
    Turn next() {
        int place = turns.size();
        while (place > 0 && turns.get(place - 1).timedOut) {
            place--;
        }
        Turn turn = new Turn();
        turns.add(place, turn);
        return turn;
    }

    private boolean hasArrived(long signal) {
        while (arrived < signal && syncBlock.hasReached(SyncBlock.signalSlot(origin, arrived + 1), arrived + 1)) {
            arrived++;
        }
        return arrived >= signal;
    }

    /** One wait's place in the queue. Being met takes a signal. */
    final class Turn implements Condition {
        private boolean timedOut;

        @Override
        public boolean isMet() {
            return isDue() && take();
        }

        @Override
        public int[] awaited() {
            return new int[] {origin};
        }

        @Override
        public @Nullable Failure obstacle() {
            Failure obstacle = timedOut ? null : obstacles.apply(origin);
            return obstacle == null || isDue() ? null : obstacle;
        }

        @Override
        public boolean needsCalls() {
            return true;
        }

        /** A wait that has timed out takes nothing until its caller comes back to it. */
        void setTimedOut(boolean value) {
            timedOut = value;
        }

        @Override
        public void withdraw() {
            turns.remove(this);
        }

        private boolean isDue() {
            return !timedOut && hasArrived(taken + 1) && hasArrived(taken + turns.indexOf(this) + 1);
        }

        private boolean take() {
            taken++;
            return turns.remove(this);
        }
    }
}
