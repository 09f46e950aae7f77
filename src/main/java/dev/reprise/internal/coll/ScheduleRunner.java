package dev.reprise.internal.coll;

import static java.util.Objects.requireNonNull;

import dev.reprise.api.Collective;
import dev.reprise.api.Datatype;
import dev.reprise.api.RepriseException;
import dev.reprise.internal.comm.Services;
import dev.reprise.internal.control.Context;
import dev.reprise.internal.control.Group;
import dev.reprise.internal.kernel.Copies;
import dev.reprise.internal.kernel.Kernel;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.memory.NativeBuffer;
import dev.reprise.internal.msg.Envelope;
import dev.reprise.internal.msg.MessageBuffer;
import dev.reprise.internal.msg.Send;
import dev.reprise.internal.schedule.MessageSchedule;
import dev.reprise.internal.schedule.MessageSchedule.Move;
import dev.reprise.internal.schedule.MessageSchedule.Pass;
import dev.reprise.internal.schedule.MessageSchedule.Post;
import dev.reprise.internal.schedule.MessageSchedule.Ref;
import dev.reprise.internal.wire.Failure;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link MessageSchedule}. It allocates nothing once it has run one as large. It <em>halts</em> at a message
 * that does not belong, or a send that is refused: it then sends nothing more, so no rank that depends on it finishes,
 * and its call finds out why.
 */
final class ScheduleRunner {
    /** So that no poll holds the lock for long, and yet a copy is long enough to bypass the cache. */
    private static final long BYTES_PER_POLL = 8 << 20;

    private final Services services;
    private final Group group;
    private final long context;
    private final CallBuffers buffers;
    private final CallLayout layout;
    private final MessageBuffer none;

    /** Asks for a poll. */
    private final Runnable onEvent;

    private @Nullable CompiledCall compiled;
    private @Nullable Kernel kernel;
    private Datatype type = Datatype.BYTE;
    private long number;
    private long ownBalance;
    private long balance;

    private Pass[] rounds = {};
    private int round;
    private boolean posted;

    /** How many of the round's first messages a {@link ShortRun} has sent. */
    private int sentShort;

    private Outgoing[] sends = {};
    private Slot[] slots = {};

    /** By source, the slot of its next message. */
    private int[] nextSlots = {};

    /** By lane, its current move, and the bytes of that which are done. */
    private int[] moves = {};

    private long[] movedBytes = {};

    /** Sends and receives that have not ended. */
    private int underWay;

    private boolean halted;
    private @Nullable Failure failure;
    private @Nullable NativeBuffer aligned;

    private final class Outgoing extends Send {
        Outgoing() {
            super(none);
            context = ScheduleRunner.this.context;
            source = group.rank();
            collective = true;
        }

        @Override
        protected void onEnd(@Nullable Failure cause) {
            underWay--;
            onEvent.run();
            if (cause != null) {
                // Any other cause is a consequence, and the first one comes by the call's context.
                failure = failure == null && cause.thrown() != null ? cause : failure;
                halted = true;
            }
        }
    }

    ScheduleRunner(Services services, Context context, CallBuffers buffers, Runnable onEvent) {
        this.onEvent = onEvent;
        this.services = services;
        this.group = context.group();
        this.context = context.id();
        this.buffers = buffers;
        layout = buffers.layout;
        none = new MessageBuffer(services.pool());
    }

    /** The buffers have been set. */
    void begin(Collective call, CompiledCall what, long callNumber) {
        MessageSchedule schedule = what.schedule;
        compiled = what;
        kernel = what.kernelFor(call);
        type = call.type();
        number = callNumber;
        ownBalance = what.balanced ? layout.balance(group.rank(), group.size()) : 0;
        balance = ownBalance;
        rounds = schedule.rounds();
        round = 0;
        posted = false;
        sentShort = 0;
        halted = false;
        failure = null;
        if (slots.length < schedule.slots() || nextSlots.length < schedule.sources().length) {
            growSlots(schedule);
        }
        for (int i = 0; i < schedule.slots(); i++) {
            slots[i].reset();
        }
        for (int i = 0; i < schedule.sources().length; i++) {
            nextSlots[i] = schedule.firstSlots()[i];
        }
        try {
            buffers.makeScratch(schedule.scratchBytes());
        } catch (RepriseException exhausted) {
            fail(exhausted);
        }
    }

    /** After {@link #begin}: leaves out what a {@link ShortRun} has done. */
    void resume(ShortRun begun) {
        sentShort = begun.posted();
        int[] sources = requireNonNull(compiled).schedule.sources();
        for (; round < begun.round(); round++) {
            for (Move move : compiled.shortMoves[round]) {
                if (move.slot() != MessageSchedule.LOCAL) {
                    nextSlots[Arrays.binarySearch(sources, move.peer())]++;
                }
            }
        }
    }

    private void growSlots(MessageSchedule schedule) {
        slots = new Slot[Math.max(slots.length, schedule.slots())];
        Arrays.setAll(slots, _ -> new Slot(this, buffers, none));
        nextSlots = new int[slots.length];
    }

    void onEnvelope(Envelope message) {
        CompiledCall what = requireNonNull(compiled);
        int source = Arrays.binarySearch(what.schedule.sources(), message.source);
        if (halted
                || message.hash != what.hash
                || source < 0
                || nextSlots[source] == what.schedule.firstSlots()[source + 1]) {
            reject(message);
        } else {
            slots[nextSlots[source]++].onArrival(message);
        }
    }

    /** Goes on while rounds end. Returns 0 if nothing moved. */
    int poll() {
        int work = 0;
        while (round < rounds.length && !halted) {
            Pass pass = rounds[round];
            if (!posted) {
                post(pass);
                work++;
            }
            boolean over = true;
            for (int lane = 0; lane < pass.lanes().length; lane++) {
                work += advance(pass.lanes()[lane], lane);
                over &= moves[lane] == pass.lanes()[lane].length;
            }
            if (!over || underWay > 0 || halted) {
                return work;
            }
            posted = false;
            sentShort = 0;
            round++;
        }
        halted |= balance != 0;
        return work;
    }

    private void post(Pass pass) {
        if (sends.length < pass.sends().length || moves.length < pass.lanes().length) {
            growRound(pass);
        }
        posted = true;
        for (int i = sentShort; i < pass.sends().length; i++) {
            Post post = pass.sends()[i];
            Outgoing send = sends[i];
            send.type = type;
            send.tag = number;
            send.hash = requireNonNull(compiled).hash;
            send.balance = ownBalance;
            send.buffer = buffers.bufferOf(post.source());
            send.offset = layout.offsetOf(post.source());
            send.bytes = layout.bytesOf(post.source());
            send.reduced = post.reduced();
            send.mode = post.atOnce() ? Send.Mode.AT_ONCE : Send.Mode.STANDARD;
            underWay++;
            services.post(group.worldRank(post.peer()), send);
        }
        for (int lane = 0; lane < pass.lanes().length; lane++) {
            moves[lane] = 0;
            movedBytes[lane] = 0;
        }
    }

    private void growRound(Pass pass) {
        sends = new Outgoing[Math.max(sends.length, pass.sends().length)];
        Arrays.setAll(sends, _ -> new Outgoing());
        moves = new int[Math.max(moves.length, pass.lanes().length)];
        movedBytes = new long[moves.length];
    }

    private int advance(Move[] lane, int index) {
        int work = 0;
        while (moves[index] < lane.length && !halted) {
            Move move = lane[moves[index]];
            if (requireNonNull(compiled).vector && !layout.sizesAgree(move)) {
                halted = true;
            } else if (move.slot() != MessageSchedule.LOCAL
                    ? slots[move.slot()].poll(move)
                    : moveLocally(move, index)) {
                moves[index]++;
                work++;
            } else {
                return movedBytes[index] > 0 ? work + 1 : work;
            }
        }
        return work;
    }

    /** Returns whether it is done. */
    private boolean moveLocally(Move move, int lane) {
        long position = movedBytes[lane];
        long left = layout.bytesOf(move.result()) - position;
        long bytes = left <= BYTES_PER_POLL ? left : BYTES_PER_POLL / unitBytes() * unitBytes();
        try {
            if (move.reduces()) {
                reduce(move, position, 0, bytes);
            } else if (bytes > 0) {
                Ref from = requireNonNull(move.left());
                Copies.copy(
                        segmentOf(from),
                        at(from, position),
                        segmentOf(move.result()),
                        at(move.result(), position),
                        bytes);
            }
        } catch (RuntimeException | Error e) {
            // The user's operation threw, or the arena of a buffer was closed.
            fail(e);
        }
        movedBytes[lane] = bytes == left ? 0 : position + bytes;
        return bytes == left;
    }

    /** Reduces a part of a move. The operand that is a message, if one is, lies at an address. */
    void reduce(Move move, long position, long address, long bytes) {
        if (bytes == 0) {
            return;
        }
        if (address % Long.BYTES != 0 && requireNonNull(compiled).hasOwnOp()) {
            // A program's own code may use layouts that need alignment, which a socket's buffer lacks.
            aligned = aligned == null || aligned.bytes() < bytes ? new NativeBuffer(bytes) : aligned;
            Copies.copy(address, aligned.address(), bytes);
            reduce(move, position, aligned.address(), bytes);
            return;
        }
        if (bytes >= CallBuffers.LEAST_PINNED_BYTES) {
            buffers.pin();
        }
        Ref left = move.left();
        Ref right = move.right();
        requireNonNull(kernel)
                .combine(
                        left == null ? NativeAccess.ALL : segmentOf(left),
                        left == null ? address : at(left, position),
                        right == null ? NativeAccess.ALL : segmentOf(right),
                        right == null ? address : at(right, position),
                        segmentOf(move.result()),
                        at(move.result(), position),
                        bytes);
    }

    private MemorySegment segmentOf(Ref ref) {
        return buffers.bufferOf(ref).segment();
    }

    private long at(Ref ref, long position) {
        return buffers.bufferOf(ref).base() + layout.offsetOf(ref) + position;
    }

    int unitBytes() {
        return requireNonNull(compiled).unitBytes;
    }

    void onBegun(long theirBalance) {
        balance += theirBalance;
        underWay++;
    }

    void onReceived(@Nullable Failure cause) {
        underWay--;
        onEvent.run();
        if (cause != null) {
            failure = failure == null ? cause : failure;
            halted = true;
        }
    }

    void reject(Envelope message) {
        message.refuse(Failure.cancelled(group.ownWorldRank(), "has ended the call"));
        halt();
    }

    void halt() {
        halted = true;
        onEvent.run();
    }

    private void fail(Throwable thrown) {
        failure = Failure.error(group.ownWorldRank(), thrown);
        halted = true;
    }

    /** Calls back what is under way. The buffers are free once it {@link #isQuiet}. */
    void stop(Failure cause) {
        halted = true;
        for (Outgoing send : sends) {
            send.abort(cause);
        }
        for (Slot slot : slots) {
            slot.stop(cause);
        }
    }

    boolean isDone() {
        return round == rounds.length && !halted;
    }

    boolean isHalted() {
        return halted;
    }

    boolean isQuiet() {
        return underWay == 0;
    }

    /** Why it halted, if it knows. */
    @Nullable
    Failure failure() {
        return failure;
    }

    /** Keeps nothing of the user's. */
    void release() {
        kernel = null;
        aligned = null;
    }

    /** For reports. */
    String position() {
        return "round " + Math.min(round + 1, rounds.length) + " of " + rounds.length;
    }

    /** The members whose next message has not even arrived. One whose message has may well have left. */
    int[] unheard() {
        Move[][] lanes = posted && round < rounds.length ? rounds[round].lanes() : new Move[0][];
        return IntStream.range(0, lanes.length)
                .filter(lane -> moves[lane] < lanes[lane].length)
                .mapToObj(lane -> lanes[lane][moves[lane]])
                .filter(move -> move.slot() != MessageSchedule.LOCAL && !slots[move.slot()].hasArrived())
                .mapToInt(Move::peer)
                .toArray();
    }

    /** The members that the current round is waiting for. */
    int[] awaited() {
        if (!posted || round == rounds.length) {
            return new int[0];
        }
        Move[][] lanes = rounds[round].lanes();
        Post[] posts = rounds[round].sends();
        IntStream sources = IntStream.range(0, lanes.length)
                .filter(lane -> moves[lane] < lanes[lane].length)
                .map(lane -> lanes[lane][moves[lane]].peer());
        IntStream destinations = IntStream.range(0, posts.length)
                .filter(i -> sends[i].isUnderWay())
                .map(i -> posts[i].peer());
        return IntStream.concat(sources, destinations)
                .filter(peer -> peer != MessageSchedule.LOCAL)
                .distinct()
                .sorted()
                .toArray();
    }
}
