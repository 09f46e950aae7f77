package dev.reprise.internal.rma;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A call that is waiting.
 *
 * @param where to follow "rank 2 waits in "
 * @param outcome run once the condition is met
 * @param owner the one thread that can meet the condition, because of a confined buffer
 */
record Wait<T extends @Nullable Object>(
        String where,
        Condition condition,
        Supplier<T> outcome,
        @Nullable Thread owner) {
    static Wait<@Nullable Void> of(String where, Condition condition) {
        return then(where, condition, () -> {});
    }

    static Wait<@Nullable Void> then(String where, Condition condition, Runnable action) {
        Supplier<@Nullable Void> outcome = () -> {
            action.run();
            return null;
        };
        return new Wait<>(where, condition, outcome, null);
    }

    /** The name of a call on a window, in the trace and the profile. */
    static String activityOf(String call) {
        return "window " + call;
    }

    /** Its {@link #where} names the call, and may go on after a comma. */
    String activity() {
        int comma = where.indexOf(',');
        return activityOf(comma < 0 ? where : where.substring(0, comma));
    }

    Wait<T> confinedTo(@Nullable Thread thread) {
        return thread == null ? this : new Wait<>(where, condition, outcome, thread);
    }
}
