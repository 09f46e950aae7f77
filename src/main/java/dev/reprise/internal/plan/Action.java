package dev.reprise.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.reprise.internal.datatype.MapCopier;
import dev.reprise.internal.datatype.PackedMove;
import dev.reprise.internal.datatype.StridedCopier;
import dev.reprise.internal.kernel.Copies;
import dev.reprise.internal.kernel.Kernel;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.profile.Probe;
import dev.reprise.internal.schedule.Step;
import dev.reprise.internal.transport.Endpoint;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** A bound {@link Step}: everything that it needs was looked up at setup. None allocates, and none waits. */
abstract class Action {
    /** Nothing could be done. */
    static final int BLOCKED = 0;

    /** Something was done, and more remains. */
    static final int MOVED = 1;

    static final int DONE = 2;

    static final int NO_PEER = -1;

    abstract int perform(Cursor lane);

    /** The member that it is waiting for, when it is blocked. */
    int peer() {
        return NO_PEER;
    }

    /** Waits for a counter. */
    static final class Await extends Action {
        private final Location counter;
        private final long lag;
        private final int writer;

        /** A credit covers several fragments; remembering it leaves its cache line with its writer meanwhile. */
        private long seen;

        Await(Location counter, long lag, int writer) {
            this.counter = counter;
            this.lag = lag;
            this.writer = writer;
        }

        @Override
        int perform(Cursor lane) {
            long wanted = lane.tick - lag;
            if (seen < wanted || counter.slotMask() != 0) {
                // Acquire: pairs with the release in Publish, or in the transport that delivers the signal.
                seen = NativeAccess.getAcquire(counter.at(lane));
            }
            return seen < wanted ? BLOCKED : DONE;
        }

        @Override
        int peer() {
            return writer;
        }
    }

    /** Raises a counter that another lane of this rank awaits. The progress lock orders the two. */
    static final class Mark extends Action {
        private final Location counter;

        Mark(Location counter) {
            this.counter = counter;
        }

        @Override
        int perform(Cursor lane) {
            NativeAccess.set(counter.at(lane), lane.tick);
            return DONE;
        }
    }

    /** Raises the flag of a slot that this rank has filled by address, for a mapped peer. */
    static final class Publish extends Action {
        private final Location flag;
        private final Endpoint endpoint;

        Publish(Location flag, Endpoint endpoint) {
            this.flag = flag;
            this.endpoint = endpoint;
        }

        @Override
        int perform(Cursor lane) {
            // Release: pairs with the acquire in Await.
            NativeAccess.setRelease(flag.at(lane), lane.tick);
            endpoint.wake();
            endpoint.countDirect(lane.length);
            return DONE;
        }
    }

    /**
     * Makes sure that what was just read from a peer's buffer was read before the peer gave the buffer back to its
     * user.
     */
    static final class Confirm extends Action {
        private final long revoked;
        private final int owner;

        Confirm(long revoked, int owner) {
            this.revoked = revoked;
            this.owner = owner;
        }

        /** If it was not, the lane stays here until the owner's notice, which is on its way, ends the plan. */
        @Override
        int perform(Cursor lane) {
            // Keeps the reads of the data before this one: pairs with the fence in Replay.revoke.
            VarHandle.acquireFence();
            return NativeAccess.getAcquire(revoked) == 0 ? DONE : BLOCKED;
        }

        @Override
        int peer() {
            return owner;
        }
    }

    /** Work of this core's own. A long fragment takes several polls, so that it never holds the lock for long. */
    abstract static sealed class Local extends Action {
        private final long bytesPerPoll;
        private long finished;

        Local(long bytesPerPoll) {
            this.bytesPerPoll = bytesPerPoll;
        }

        /** How many bytes to do now, from {@link #finished} on. */
        final long portion(Cursor lane) {
            return Math.min(lane.length - finished, bytesPerPoll);
        }

        final long finished() {
            return finished;
        }

        final int advance(Cursor lane, long portion) {
            finished = finished + portion == lane.length ? 0 : finished + portion;
            return finished == 0 ? DONE : MOVED;
        }
    }

    /** Copies between any two places that this process can address. */
    static final class Copy extends Local {
        /** About a millisecond for each lane, and long enough for the JVM to use stores that bypass the cache. */
        static final long BYTES_PER_POLL = 8 << 20;

        /** A socket runs dry, or full, in less than that. */
        private static final long BYTES_PER_NETWORK_POLL = 256 << 10;

        private final Location from;
        private final Location to;
        private final boolean raw;

        Copy(Location from, Location to, boolean allMapped) {
            super(allMapped ? BYTES_PER_POLL : BYTES_PER_NETWORK_POLL);
            this.from = from;
            this.to = to;
            raw = from.isRaw() && to.isRaw();
        }

        @Override
        int perform(Cursor lane) {
            long skip = finished();
            long bytes = portion(lane);
            if (raw) {
                Copies.copy(from.at(lane) + skip, to.at(lane) + skip, bytes);
            } else {
                Copies.copy(from.segment(), from.at(lane) + skip, to.segment(), to.at(lane) + skip, bytes);
            }
            return advance(lane, bytes);
        }
    }

    /** Copies or combines between places whose bytes lie in runs. */
    static final class MapCopy extends Local {
        private static final long BYTES_PER_POLL = 256 << 10;

        private final MapCopier copier;
        private final Location from;
        private final Location to;

        MapCopy(MapCopier copier, int unitBytes, Location from, Location to) {
            super(Math.ceilDiv(BYTES_PER_POLL, unitBytes) * unitBytes);
            this.copier = copier;
            this.from = from;
            this.to = to;
        }

        @Override
        int perform(Cursor lane) {
            long bytes = portion(lane);
            copier.copy(
                    from.segment(),
                    from.at(lane) - lane.offset,
                    to.segment(),
                    to.at(lane) - lane.offset,
                    lane.offset + finished(),
                    bytes);
            return advance(lane, bytes);
        }

        /** Both copies as one, if they are of opposite faces. */
        @SuppressWarnings("ReferenceEquality")
        @Nullable
        PairCopy pairWith(MapCopy twin) {
            return copier instanceof StridedCopier own
                            && twin.copier instanceof StridedCopier other
                            && own.pairsWith(other)
                            && from.segment() == twin.from.segment()
                            && to.segment() == twin.to.segment()
                    ? new PairCopy(this, twin)
                    : null;
        }
    }

    /** Two strided copies in one pass, which fetches the lines that they share once. */
    static final class PairCopy extends Local {
        private final MapCopy one;
        private final MapCopy twin;

        private PairCopy(MapCopy one, MapCopy twin) {
            super(MapCopy.BYTES_PER_POLL);
            this.one = one;
            this.twin = twin;
        }

        @Override
        int perform(Cursor lane) {
            long bytes = portion(lane);
            long from = one.from.at(lane);
            long to = one.to.at(lane);
            ((StridedCopier) one.copier)
                    .copyPair(
                            one.from.segment(),
                            from - lane.offset,
                            one.to.segment(),
                            to - lane.offset,
                            lane.offset + finished(),
                            bytes,
                            (StridedCopier) twin.copier,
                            twin.from.at(lane) - from,
                            twin.to.at(lane) - to);
            return advance(lane, bytes);
        }
    }

    /** Waits for another lane of the round, so that what overlaps is combined in one order. */
    static final class After extends Action {
        private final @Nullable Cursor[] lanes;
        private final int earlier;

        After(@Nullable Cursor[] lanes, int earlier) {
            this.lanes = lanes;
            this.earlier = earlier;
        }

        @Override
        int perform(Cursor lane) {
            return requireNonNull(lanes[earlier]).isAheadOf(lane) ? DONE : BLOCKED;
        }
    }

    /** Combines two places into a third. */
    static final class Reduce extends Local {
        static final long BYTES_PER_POLL = 256 << 10;

        private final Kernel kernel;
        private final Location left;
        private final Location right;
        private final Location out;
        private final boolean raw;

        Reduce(Kernel kernel, int unitBytes, Location left, Location right, Location out) {
            super(BYTES_PER_POLL / unitBytes * unitBytes);
            this.kernel = kernel;
            this.left = left;
            this.right = right;
            this.out = out;
            raw = left.isRaw() && right.isRaw() && out.isRaw();
        }

        @Override
        int perform(Cursor lane) {
            long skip = finished();
            long bytes = portion(lane);
            long leftAt = left.at(lane) + skip;
            long rightAt = right.at(lane) + skip;
            long outAt = out.at(lane) + skip;
            if (raw) {
                kernel.combine(leftAt, rightAt, outAt, bytes);
            } else {
                kernel.combine(left.segment(), leftAt, right.segment(), rightAt, out.segment(), outAt, bytes);
            }
            return advance(lane, bytes);
        }
    }

    /** Copies or combines places that are positions in packed buffers. */
    static final class Packed extends Local {
        private final PackedMove move;
        private final Location left;
        private final Location right;
        private final Location out;

        Packed(PackedMove move, long bytesPerPoll, int unitBytes, Location left, Location right, Location out) {
            super(bytesPerPoll / unitBytes * unitBytes);
            this.move = move;
            this.left = left;
            this.right = right;
            this.out = out;
        }

        @Override
        int perform(Cursor lane) {
            long skip = finished();
            long bytes = portion(lane);
            move.apply(left.at(lane) + skip, right.at(lane) + skip, out.at(lane) + skip, skip, bytes);
            return advance(lane, bytes);
        }
    }

    /** Puts the step before it on the timeline. */
    static final class Note extends Action {
        private final Probe probe;
        private final String step;

        Note(Probe probe, String step) {
            this.probe = probe;
            this.step = step;
        }

        @Override
        int perform(Cursor lane) {
            probe.endStep(step);
            return DONE;
        }
    }

    /** Adds what was moved by address to the transport's counts. */
    static final class Count extends Action {
        private final Endpoint endpoint;

        Count(Endpoint endpoint) {
            this.endpoint = endpoint;
        }

        @Override
        int perform(Cursor lane) {
            endpoint.countDirect(lane.length);
            return DONE;
        }
    }
}
