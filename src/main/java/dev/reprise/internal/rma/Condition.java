package dev.reprise.internal.rma;

import dev.reprise.internal.wire.Failure;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a call on a window waits for. All of it runs under the lock. */
interface Condition {
    /** Not called again once it has said yes. */
    boolean isMet();

    /** The members that hold it up. */
    int[] awaited();

    /** Why it will never be met, if that is known. */
    @Nullable
    Failure obstacle();

    /** Whether the members that hold it up have a call to make. */
    boolean needsCalls();

    /** Nobody will ask again, although it is not met. */
    default void withdraw() {}

    /** Met when each of some members has passed a test. It needs only their progress. */
    static Condition each(int[] members, IntPredicate test) {
        return new Each(members, test, _ -> null, Each.By.PROGRESS);
    }

    /** As {@link #each}, for a test that only their calls meet. Those that have not passed may have an obstacle. */
    static Condition byCalls(int[] members, IntPredicate test, IntFunction<@Nullable Failure> obstacles) {
        return new Each(members, test, obstacles, Each.By.CALL);
    }

    /** As {@link #each}, for a test that acts: a member is tried only when those before it have passed. */
    static Condition inTurn(int[] members, IntPredicate test, IntFunction<@Nullable Failure> obstacles) {
        return new Each(members, test, obstacles, Each.By.TURN);
    }

    /** The members before {@code passed} are not tested again. */
    final class Each implements Condition {
        private final int[] members;
        private final IntPredicate test;
        private final IntFunction<@Nullable Failure> obstacles;
        private final By by;
        private int passed;

        private enum By {
            PROGRESS,
            CALL,
            TURN
        }

        private Each(int[] members, IntPredicate test, IntFunction<@Nullable Failure> obstacles, By by) {
            this.members = members;
            this.test = test;
            this.obstacles = obstacles;
            this.by = by;
        }

        @Override
        public boolean isMet() {
            while (passed < members.length && test.test(members[passed])) {
                passed++;
            }
            return passed == members.length;
        }

        @Override
        public int[] awaited() {
            IntStream rest = Arrays.stream(members, passed, members.length);
            return (by == By.TURN ? rest.limit(1) : rest.filter(test.negate())).toArray();
        }

        @Override
        public boolean needsCalls() {
            return by == By.CALL;
        }

        @Override
        public @Nullable Failure obstacle() {
            for (int i = passed; i < members.length; i++) {
                Failure obstacle = obstacles.apply(members[i]);
                if (obstacle != null && (by == By.TURN || !test.test(members[i]))) {
                    return obstacle;
                }
            }
            return null;
        }
    }
}
