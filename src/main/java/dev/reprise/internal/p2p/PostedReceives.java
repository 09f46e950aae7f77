package dev.reprise.internal.p2p;

import dev.reprise.api.Communicator;
import org.jspecify.annotations.Nullable;

/** Receives that no message has matched. Each is listed under its own pattern, and a message looks up all four. */
final class PostedReceives {
    private final MatchTable<ReceiveCall<?>> table = new MatchTable<>();
    private long posted;
    private int wildcards;
    private int anySources;

    void add(ReceiveCall<?> receive) {
        receive.postedIn = this;
        receive.order = posted++;
        wildcards += receive.hasWildcard() ? 1 : 0;
        anySources += receive.hasAnySource() ? 1 : 0;
        table.add(receive.pattern, receive.peer, receive.tag);
    }

    void remove(ReceiveCall<?> receive) {
        receive.postedIn = null;
        wildcards -= receive.hasWildcard() ? 1 : 0;
        anySources -= receive.hasAnySource() ? 1 : 0;
        table.remove(receive.pattern);
    }

    /** Removes the oldest that a message fits. */
    @Nullable
    ReceiveCall<?> take(int source, int tag) {
        ReceiveCall<?> oldest = table.oldest(source, tag);
        if (wildcards > 0) {
            oldest = older(oldest, table.oldest(Communicator.ANY_SOURCE, tag));
            oldest = older(oldest, table.oldest(source, Communicator.ANY_TAG));
            oldest = older(oldest, table.oldest(Communicator.ANY_SOURCE, Communicator.ANY_TAG));
        }
        if (oldest != null) {
            remove(oldest);
        }
        return oldest;
    }

    /** Whether the next message of its source and tag is for this receive. */
    @SuppressWarnings("ReferenceEquality")
    boolean isNext(ReceiveCall<?> receive) {
        return wildcards == 0 && table.oldest(receive.peer, receive.tag) == receive;
    }

    boolean isEmpty() {
        return table.isEmpty();
    }

    boolean hasAnySource() {
        return anySources > 0;
    }

    private static @Nullable ReceiveCall<?> older(@Nullable ReceiveCall<?> one, @Nullable ReceiveCall<?> other) {
        return one == null || (other != null && other.order < one.order) ? other : one;
    }
}
