package dev.reprise.internal.coll;

import static java.util.Objects.requireNonNull;

import dev.reprise.api.Collective;
import dev.reprise.internal.comm.Services;
import dev.reprise.internal.control.Context;
import dev.reprise.internal.control.Group;
import dev.reprise.internal.kernel.Copies;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.msg.MessageHeader;
import dev.reprise.internal.msg.ShortPath;
import dev.reprise.internal.schedule.Area;
import dev.reprise.internal.schedule.MessageSchedule;
import dev.reprise.internal.schedule.MessageSchedule.Move;
import dev.reprise.internal.schedule.MessageSchedule.Pass;
import dev.reprise.internal.schedule.MessageSchedule.Post;
import dev.reprise.internal.schedule.MessageSchedule.Ref;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Runs a small blocking call by the {@link ShortPath}, for as long as all is as expected. A round's messages are taken
 * only once all are there and right, so a {@link ScheduleRunner} can go on from any point at which this stops, and
 * finds whatever is wrong. Used under the lock.
 */
final class ShortRun {

    private final Services services;
    private final Group group;
    private final MessageHeader header = new MessageHeader();

    private final CallLayout layout = new CallLayout();

    private int round;
    private int posted;

    ShortRun(Services services, Context context) {
        this.services = services;
        this.group = context.group();
        header.context = context.id();
        header.collective = true;
    }

    /** Returns whether the call is over. */
    boolean run(Collective call, CompiledCall compiled, long number) {
        layout.set(call, compiled);
        if (compiled.input.used()) {
            services.pool().checkType(call.send(), call.type());
        }
        if (compiled.output.used()) {
            services.pool().checkType(call.recv(), call.type());
        }
        header.type = call.type();
        header.tag = number;
        header.hash = compiled.hash;
        header.balance = compiled.balanced ? layout.balance(group.rank(), group.size()) : 0;
        Pass[] rounds = compiled.schedule.rounds();
        for (round = 0; round < rounds.length; round++) {
            Move[] moves = compiled.shortMoves[round];
            if (!post(call, rounds[round].sends()) || !await(call, compiled, moves) || !finish(call, compiled, moves)) {
                return false;
            }
        }
        return true;
    }

    /** The round in which it stopped. */
    int round() {
        return round;
    }

    /** How many of that round's messages it has sent. */
    int posted() {
        return posted;
    }

    private boolean post(Collective call, Post[] sends) {
        header.source = group.rank();
        for (posted = 0; posted < sends.length; posted++) {
            Ref source = sends[posted].source();
            ShortPath path = pathTo(sends[posted].peer());
            header.bytes = layout.bytesOf(source);
            if (path == null || !path.trySend(header, segmentOf(call, source), layout.offsetOf(source))) {
                return false;
            }
        }
        return true;
    }

    /** Does the local copies meanwhile. */
    private boolean await(Collective call, CompiledCall compiled, Move[] moves) {
        long balance = header.balance;
        for (Move move : moves) {
            long bytes = layout.bytesOf(move.result());
            if (bytes > ShortPath.MOST_BYTES || (compiled.vector && !layout.sizesAgree(move))) {
                return false;
            }
            if (move.slot() != MessageSchedule.LOCAL) {
                ShortPath path = pathTo(move.peer());
                header.source = move.peer();
                if (path == null || !path.await(header, services.progress().briefSpins()) || path.bytes() != bytes) {
                    return false;
                }
                balance += path.balance();
            } else if (move.isLocalCopy() && !tryMove(call, compiled, move)) {
                return false;
            }
        }
        return balance == 0;
    }

    private boolean finish(Collective call, CompiledCall compiled, Move[] moves) {
        for (Move move : moves) {
            if (!move.isLocalCopy() && !tryMove(call, compiled, move)) {
                return false;
            }
        }
        for (Move move : moves) {
            if (move.slot() != MessageSchedule.LOCAL) {
                requireNonNull(pathTo(move.peer())).consume(header);
            }
        }
        return true;
    }

    private boolean tryMove(Collective call, CompiledCall compiled, Move move) {
        try {
            move(call, compiled, move);
            return true;
        } catch (IllegalStateException closedArena) {
            return false; // The runner meets it again, and tells every rank.
        }
    }

    private void move(Collective call, CompiledCall compiled, Move move) {
        long bytes = layout.bytesOf(move.result());
        if (bytes == 0) {
            return;
        }
        long message = move.slot() == MessageSchedule.LOCAL
                ? 0
                : requireNonNull(pathTo(move.peer())).data();
        Ref left = move.left();
        Ref right = move.right();
        MemorySegment from = left == null ? NativeAccess.ALL : segmentOf(call, left);
        long fromAt = left == null ? message : layout.offsetOf(left);
        MemorySegment to = segmentOf(call, move.result());
        long toAt = layout.offsetOf(move.result());
        if (move.reduces()) {
            requireNonNull(compiled.kernelFor(call))
                    .combine(
                            from,
                            fromAt,
                            right == null ? NativeAccess.ALL : segmentOf(call, right),
                            right == null ? message : layout.offsetOf(right),
                            to,
                            toAt,
                            bytes);
        } else {
            Copies.copy(from, fromAt, to, toAt, bytes);
        }
    }

    private @Nullable ShortPath pathTo(int member) {
        return services.shortPath(group.worldRank(member));
    }

    private static MemorySegment segmentOf(Collective call, Ref ref) {
        return ref.area() == Area.Kind.INPUT ? call.send() : call.recv();
    }
}
