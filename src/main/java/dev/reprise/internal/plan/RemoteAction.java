package dev.reprise.internal.plan;

import dev.reprise.internal.datatype.Boundaries;
import dev.reprise.internal.exposure.PeerState;
import dev.reprise.internal.transport.Completion;
import dev.reprise.internal.transport.Endpoint;
import dev.reprise.internal.transport.Registration;
import dev.reprise.internal.transport.RemoteMemory;
import java.util.List;

/**
 * An operation of a transport, which raises a peer's counter. Its lane finishes only once this rank's memory is free,
 * so a finished replay leaves nothing to withdraw.
 */
abstract sealed class RemoteAction extends Action {
    final Endpoint endpoint;
    final Completion completion;
    final RemoteMemory counters;
    final Location counter;
    private final int peer;
    private boolean issued;

    /** A peer, and the counter to raise there, by its offset in the memory beside it. */
    record Target(int peer, PeerState partner, RemoteMemory counters, Location counter) {}

    /** One side of a put: where a place begins among some runs of bytes, and the memory of each run. */
    record Runs<M>(Location place, Boundaries bounds, List<M> memory) {
        static <M> Runs<M> one(Location place, M memory) {
            return new Runs<>(place, Boundaries.NONE, List.of(memory));
        }

        boolean isOne() {
            return memory.size() == 1;
        }
    }

    RemoteAction(Target target) {
        peer = target.peer;
        endpoint = target.partner.endpoint();
        completion = target.partner.track(Completion.local());
        counters = target.counters;
        counter = target.counter;
    }

    /** {@code accepted} tells whether the operation has been issued, now or before. */
    final int outcome(boolean accepted) {
        return outcome(accepted, completion.isLocallyDone());
    }

    final int outcome(boolean accepted, boolean mayGoOn) {
        if (accepted && mayGoOn) {
            issued = false;
            return DONE;
        }
        boolean fresh = accepted && !issued;
        issued = accepted;
        return fresh ? MOVED : BLOCKED;
    }

    final boolean isIssued() {
        return issued;
    }

    @Override
    final int peer() {
        return peer;
    }

    /** Only raises the counter. */
    static final class Signal extends RemoteAction {
        private final int periodMask;

        Signal(Target target, int period) {
            super(target);
            periodMask = period - 1;
        }

        @Override
        int perform(Cursor lane) {
            if ((lane.tick & periodMask) != 0) {
                return DONE;
            }
            return outcome(isIssued() || endpoint.trySignal(counters, counter.at(lane), lane.tick, completion));
        }
    }

    /** The signalling put, from one run into one run. */
    static sealed class Put extends RemoteAction {
        private final Registration source;
        private final Location from;
        private final RemoteMemory destination;
        private final Location to;

        Put(Target target, Runs<Registration> source, Runs<RemoteMemory> destination) {
            super(target);
            this.source = source.memory.getFirst();
            this.from = source.place;
            this.destination = destination.memory.getFirst();
            this.to = destination.place;
        }

        @Override
        int perform(Cursor lane) {
            return outcome(issue(lane, completion));
        }

        final boolean issue(Cursor lane, Completion tracker) {
            return isIssued()
                    || endpoint.tryPutSignal(
                            source,
                            from.at(lane),
                            destination,
                            to.at(lane),
                            lane.length,
                            counters,
                            counter.at(lane),
                            lane.tick,
                            tracker);
        }
    }

    /**
     * A put whose next fragment lies elsewhere, so that it waits only for the fragment before. A network frees a source
     * when the peer has acknowledged it, and would stand idle during each such wait.
     */
    static final class PipelinedPut extends Put {
        private final Completion odd;

        PipelinedPut(Target target, Runs<Registration> source, Runs<RemoteMemory> destination) {
            super(target, source, destination);
            odd = target.partner.track(Completion.local());
        }

        @Override
        int perform(Cursor lane) {
            Completion own = (lane.tick & 1) == 0 ? completion : odd;
            Completion previous = (lane.tick & 1) == 0 ? odd : completion;
            boolean accepted = issue(lane, own);
            return outcome(accepted, previous.isLocallyDone() && (own.isLocallyDone() || !lane.isAtLastFragment()));
        }
    }

    /**
     * A push from or into tensors. It takes an operation for each part that both sides have in one run. Operations are
     * not ordered, so the signal waits until all have landed.
     */
    static final class ScatteredPut extends RemoteAction {
        private final Runs<Registration> source;
        private final Runs<RemoteMemory> destination;
        private final Completion parts;
        private long accepted;

        ScatteredPut(Target target, Runs<Registration> source, Runs<RemoteMemory> destination) {
            super(target);
            this.source = source;
            this.destination = destination;
            parts = target.partner.track(Completion.remote());
        }

        @Override
        int perform(Cursor lane) {
            long before = accepted;
            while (accepted < lane.length) {
                long from = source.place.at(lane) + accepted;
                long to = destination.place.at(lane) + accepted;
                int own = source.bounds.indexAt(from);
                int theirs = destination.bounds.indexAt(to);
                long run = Math.min(source.bounds.end(own) - from, destination.bounds.end(theirs) - to);
                long bytes = Math.min(run, lane.length - accepted);
                from -= source.bounds.start(own);
                to -= destination.bounds.start(theirs);
                if (!endpoint.tryPut(source.memory.get(own), from, destination.memory.get(theirs), to, bytes, parts)) {
                    break;
                }
                accepted += bytes;
            }
            if (accepted < lane.length || !parts.isDone()) {
                return accepted > before ? MOVED : BLOCKED;
            }
            int outcome = outcome(isIssued() || endpoint.trySignal(counters, counter.at(lane), lane.tick, completion));
            accepted = outcome == DONE ? 0 : accepted;
            return outcome;
        }
    }
}
