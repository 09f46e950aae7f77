package dev.reprise.internal.comm;

import com.google.common.primitives.Ints;
import dev.reprise.api.PeerFailedException;
import dev.reprise.api.RepriseException;
import dev.reprise.internal.control.CallContext;
import dev.reprise.internal.control.Control;
import dev.reprise.internal.control.Group;
import dev.reprise.internal.control.Tags;
import dev.reprise.internal.transport.Liveness;
import dev.reprise.internal.wire.WireReader;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The members of {@code ishrink}. The absences that the ranks know of go up a binary tree, and the root's list comes
 * down.
 *
 * <p>A rank's parent is its nearest ancestor that is not gone, or else the lowest rank that is not, which is the root.
 * So the tree mends as ranks fail. A rank takes a list only from its parent, and a new root first asks its children,
 * any of whom may have one from the old root. A rank that has finished still answers. So all that live get the same
 * list.
 *
 * <p>The root also decides whether the survivors have a {@link Quorum}. If they would need it, it first looks whether
 * the processes of the absent members have exited.
 */
final class Shrink implements Creation.Membership {
    private final CallContext channel;
    private final Control control;
    private final boolean needsQuorum;
    private final long checksBefore;
    private final int self;
    private final int size;
    private final BitSet absent = new BitSet();
    /** The absent members that are known not to go on by themselves. */
    private final BitSet ended = new BitSet();

    /** The absent members that may have given up on this side and gone on, so that their exit proves nothing. */
    private final BitSet estranged = new BitSet();

    private final BitSet asked = new BitSet();
    private final BitSet reported = new BitSet();
    /** The parent, once this rank has reported to it, and until then this rank. */
    private int reportedTo;

    private int[] awaited = {};

    Shrink(CallContext channel, Control control, boolean needsQuorum) {
        this.needsQuorum = needsQuorum;
        checksBefore = control.checks();
        this.channel = channel;
        this.control = control;
        self = channel.group().rank();
        size = channel.group().size();
        reportedTo = self;
    }

    @Override
    public @Nullable Group poll() {
        // A parent that has answered may have left since.
        WireReader answer = reportedTo == self ? null : channel.takeIfSent(reportedTo, Tags.SURVIVORS);
        if (answer != null) {
            channel.takeIfSent(reportedTo, Tags.ROLL_CALL); // It needs no answer any more.
            return conclude(BitSet.valueOf(answer.getLongs()), answer.getString());
        }
        int parent = parent();
        reportedTo = reportedTo == parent ? parent : self;
        List<Integer> silent = new ArrayList<>();
        for (int child : children(parent == self)) {
            answer = channel.takeIfSent(child, Tags.SURVIVORS);
            if (answer != null) {
                return conclude(BitSet.valueOf(answer.getLongs()), answer.getString());
            } else if (!hear(child)) {
                silent.add(child);
            }
        }
        awaited = silent.isEmpty() ? new int[] {parent} : Ints.toArray(silent);

        if (!silent.isEmpty() || reportedTo != self) {
            return null;
        }
        noteAbsences();
        if (parent == self) {
            return decide();
        }
        reportedTo = parent;
        channel.send(
                parent,
                channel.message(Tags.SUSPECTS)
                        .putLongs(absent.toLongArray())
                        .putLongs(ended.toLongArray())
                        .putLongs(estranged.toLongArray()));
        return null;
    }

    private void noteAbsences() {
        for (int member : channel.group().others()) {
            if (isGone(member)) {
                absent.set(member);
                if (channel.hasWithdrawn(member)) {
                    ended.set(member);
                } else if (control.isEstranged(channel.group().worldRank(member))) {
                    estranged.set(member);
                }
            }
        }
    }

    /** The root's decision, or null while it waits to learn who has exited. Each check of the peers polls it again. */
    private @Nullable Group decide() {
        // Only a check that follows the failures can tell whether this rank had slept through them.
        boolean pending = control.checks() == checksBefore;
        BitSet gone = (BitSet) ended.clone();
        for (int member : absent.stream().toArray()) {
            if (!gone.get(member) && !estranged.get(member) && !Quorum.holds(size, absent, gone)) {
                Liveness liveness = control.livenessOf(channel.group().worldRank(member));
                pending |= liveness == Liveness.BEING_CHECKED;
                gone.set(member, liveness == Liveness.EXITED && control.checks() > checksBefore);
            }
        }
        if (Quorum.holds(size, absent, gone)) {
            return conclude(absent, "");
        }
        List<Integer> unknown = absent.stream()
                .filter(member -> !gone.get(member))
                .mapToObj(channel.group()::worldRank)
                .toList();
        String objection = ("only %d of %d members are in touch, and ranks %s are not known to have ended, so they may"
                        + " be going on beyond a cut in the network; ishrinkWithoutQuorum goes on regardless")
                .formatted(size - absent.cardinality(), size, unknown);
        return pending ? null : conclude(absent, objection);
    }

    @Override
    public boolean needsEveryMember() {
        return false;
    }

    @Override
    public int[] awaited() {
        return awaited;
    }

    /** Returns whether a child has reported. The question also makes sure that this rank hears if the child is gone. */
    private boolean hear(int child) {
        WireReader report = channel.takeIfSent(child, Tags.SUSPECTS);
        if (report != null) {
            reported.set(child);
            absent.or(BitSet.valueOf(report.getLongs()));
            ended.or(BitSet.valueOf(report.getLongs()));
            estranged.or(BitSet.valueOf(report.getLongs()));
        } else if (!reported.get(child) && !asked.get(child)) {
            asked.set(child);
            channel.send(child, channel.message(Tags.ROLL_CALL));
        }
        return reported.get(child);
    }

    /** The objection says why there is no quorum, and is empty if there is one. */
    private Group conclude(BitSet decided, String objection) {
        Group old = channel.group();

        int own = old.ownWorldRank();
        if (decided.get(self) || channel.context().isExpelled()) {
            throw new PeerFailedException(own, "rank " + own + " failed: the others have given up on it");
        }
        channel.answerFromNowOn(
                Tags.SURVIVORS,
                channel.message(Tags.SURVIVORS).putLongs(decided.toLongArray()).putString(objection),
                reported.stream().toArray());
        if (needsQuorum && !objection.isEmpty()) {
            throw new RepriseException(objection);
        }
        control.recovered();
        return new Group(
                IntStream.range(0, size)
                        .filter(rank -> !decided.get(rank))
                        .map(old::worldRank)
                        .toArray(),
                own);
    }

    /** This rank itself, if it is the root. */
    private int parent() {
        for (int rank = self; rank > 0; ) {
            rank = (rank - 1) / 2;
            if (!isGone(rank)) {
                return rank;
            }
        }
        return IntStream.range(0, self)
                .filter(rank -> !isGone(rank))
                .findFirst()
                .orElse(self);
    }

    private List<Integer> children(boolean root) {
        List<Integer> children = new ArrayList<>();
        addTopmost(2 * self + 1, children);
        addTopmost(2 * self + 2, children);
        if (root) {
            addTopmost(0, children);
        }
        return children;
    }

    /** Adds the other ranks of a subtree that are there, and have nobody above them in it. */
    private void addTopmost(int rank, List<Integer> found) {
        if (rank >= size || rank == self) {
            return;
        }
        if (isGone(rank)) {
            addTopmost(2 * rank + 1, found);
            addTopmost(2 * rank + 2, found);
        } else {
            found.add(rank);
        }
    }

    private boolean isGone(int peer) {
        return channel.absenceOf(peer) != null || channel.hasEnded(peer);
    }
}
