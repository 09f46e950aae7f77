package dev.reprise.internal.plan;

import dev.reprise.api.Op;
import dev.reprise.internal.comm.Idup;
import dev.reprise.internal.comm.Services;
import dev.reprise.internal.comm.Signature;
import dev.reprise.internal.control.CallContext;
import dev.reprise.internal.control.Failure;
import dev.reprise.internal.memory.Block;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The plans that one communicator keeps for its one-shot calls. Each works on buffers of its own, so none holds a
 * user's. Ranks evict by call number and so hold the same plans; where they do not, the vote in {@link CachedShot}
 * makes it a miss.
 */
final class PlanCache {
    private static final int CAPACITY = 16;

    private final Map<Signature, Entry> idle = new HashMap<>();

    /** A kept plan. While a call uses it, it is out of the cache. */
    static final class Entry implements Lifecycle.Observer {
        /** The number of the call that made it, which is the same on every rank. */
        final long id;

        /** Held by the plan until that ends. */
        final Block buffers;

        final Lifecycle life;
        private final Optional<Op> op;
        private Lifecycle.@Nullable Observer user;
        private long lastCall;

        Entry(Services services, CallContext channel, CollectiveArgs staged, Idup idup, Block buffers) {
            this.id = channel.number();
            this.buffers = buffers;
            op = staged.collective().op();
            life = new Lifecycle(services, channel, staged, idup, this);
        }

        void lendTo(Lifecycle.Observer shot) {
            user = shot;
        }

        boolean isAlive() {
            return life.failure() == null;
        }

        void discard() {
            user = null;
            life.end(Failure.cancelled(life.channel().group().ownWorldRank(), "dropped its cached plan"));
        }

        @Override
        public void onChange() {
            if (user != null) {
                user.onChange();
            }
        }

        @Override
        public void onReplayed() {
            if (user != null) {
                user.onReplayed();
            }
        }
    }

    /** A signature holds only the name of an operation, so a plan with other code under that name will not do. */
    @Nullable
    Entry take(Signature signature, Optional<Op> op) {
        Entry entry = idle.remove(signature);
        if (entry != null && !entry.op.equals(op)) {
            entry.discard();
        }
        return entry != null && entry.isAlive() ? entry : null;
    }

    void giveBack(Signature signature, Entry entry, long call) {
        entry.user = null;
        entry.lastCall = call;
        Entry twin = idle.put(signature, entry);
        if (twin != null && twin.lastCall > call) {
            idle.put(signature, twin);
            entry.discard();
        } else if (twin != null) {
            twin.discard();
        } else if (idle.size() > CAPACITY) {
            Entry oldest = Collections.min(idle.values(), Comparator.comparingLong(kept -> kept.lastCall));
            idle.values().remove(oldest);
            oldest.discard();
        }
    }
}
