package dev.reprise.internal.p2p;

import static java.util.Objects.requireNonNull;

import dev.reprise.internal.comm.Services;
import dev.reprise.internal.control.Context;
import dev.reprise.internal.msg.Envelope;
import dev.reprise.internal.msg.MessageBuffer;
import dev.reprise.internal.msg.Send;
import dev.reprise.internal.wire.Failure;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Which members will send no more. To learn that of one, this rank sends it a <em>watch</em>: a synchronous message
 * that nothing matches. Closing the communicator refuses it, and that refusal arrives after all that the member has
 * sent.
 */
final class Members {
    /** No receive can ask for it. */
    static final int WATCH_TAG = -2;

    private final Services services;
    private final Context context;
    private final BiConsumer<Integer, Failure> onDeparture;
    private final BitSet watched = new BitSet();
    private final List<Send> watches = new ArrayList<>();
    private final Set<Envelope> watchers = new HashSet<>();
    private final Map<Integer, Failure> departures = new HashMap<>();
    private final BitSet crashed = new BitSet();
    private final Queue<Failure> unreported = new ArrayDeque<>();
    private @Nullable Failure lastDeparture;

    /** All other members below this one have departed, so no tick need look at them again. */
    private int firstPresent;

    Members(Services services, Context context, BiConsumer<Integer, Failure> onDeparture) {
        this.services = services;
        this.context = context;
        this.onDeparture = onDeparture;
    }

    @Nullable
    Failure departureOf(int member) {
        return departures.isEmpty() ? null : departures.get(member);
    }

    /** Sees that the member's going will be noticed. */
    void watch(int member) {
        if (!watched.get(member)) {
            beginWatch(member);
        }
    }

    /** Whether it is being watched, and has not departed. */
    boolean isKnownPresent(int member) {
        return watched.get(member) && departureOf(member) == null;
    }

    private void beginWatch(int member) {
        watched.set(member);
        if (member == context.group().rank()) {
            return;
        }
        Send watch = new Send(new MessageBuffer(services.pool())) {
            @Override
            protected void onEnd(@Nullable Failure refusal) {
                depart(member, requireNonNull(refusal));
            }
        };
        watch.context = context.id();
        watch.source = context.group().rank();
        watch.tag = WATCH_TAG;
        watch.synchronous = true;
        watches.add(watch);
        services.post(context.group().worldRank(member), watch);
    }

    void onWatch(Envelope watch) {
        watchers.add(watch);
        watch.keep(watchers::remove);
    }

    /** Notes what the control plane knows of a member. */
    void update(int member) {
        int worldRank = context.group().worldRank(member);
        Failure crash = context.crashOf(worldRank);
        if (crash != null && !crashed.get(member)) {
            crashed.set(member);
            unreported.add(crash);
        }
        Failure departure = context.departureOf(worldRank);
        if (departure != null) {
            depart(member, departure);
        }
    }

    /** A failure that no receive from any source has thrown yet. It counts as thrown. */
    @Nullable
    Failure takeUnreported() {
        return unreported.poll();
    }

    boolean hasUnreported() {
        return !unreported.isEmpty();
    }

    /** Why no other member will send again; or null, and then one that may is being watched. */
    @Nullable
    Failure lastOfAllDepartures() {
        for (; firstPresent < context.group().size(); firstPresent++) {
            watch(firstPresent);
            if (firstPresent != context.group().rank() && departureOf(firstPresent) == null) {
                return null;
            }
        }
        return lastDeparture;
    }

    void close(Failure cause) {
        watches.forEach(watch -> watch.abort(cause));
        watchers.forEach(watch -> watch.refuse(cause));
        watchers.clear();
    }

    private void depart(int member, Failure cause) {
        if (!context.isClosed() && departures.putIfAbsent(member, cause) == null) {
            lastDeparture = cause;
            onDeparture.accept(member, cause);
        }
    }
}
