package dev.reprise.internal.coll;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.reprise.api.Blocks;
import dev.reprise.api.Collective;
import dev.reprise.internal.comm.Services;
import dev.reprise.internal.control.Context;
import dev.reprise.internal.control.Group;
import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.kernel.Kernel;
import dev.reprise.internal.memory.Block;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.msg.MessageHeader;
import dev.reprise.internal.msg.ShortPath;
import dev.reprise.internal.schedule.Area;
import dev.reprise.internal.schedule.MessageSchedule;
import dev.reprise.internal.schedule.MessageSchedule.Move;
import dev.reprise.internal.schedule.MessageSchedule.Post;
import dev.reprise.internal.schedule.MessageSchedule.Ref;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Runs the small blocking calls of one {@link CompiledCall} by the {@link ShortPath}, for as long as all is as
 * expected. Its steps keep their offsets and paths until a call has other blocks. Used under the lock.
 *
 * <p>A round sends, does its local work while the messages travel, and takes its messages only once all are there and
 * right. So a {@link ScheduleRunner} can go on from any step at which this stops, and finds whatever is wrong.
 */
final class ShortRun {
    private static final long UNBOUND = -1;

    /** A peer that is in step needs longer to write a longer message. */
    private static final int BYTES_PER_BRIEF_WAIT = 4 << 10;

    private final Services services;
    private final Group group;
    private final CompiledCall compiled;
    private final MessageHeader header = new MessageHeader();
    private final CallLayout layout = new CallLayout();

    /** A list, since the JIT makes a loop over an array slow to enter. */
    private @Nullable Step first;

    private long sendBytes = UNBOUND;
    private long recvBytes;
    private @Nullable Blocks sent;
    private @Nullable Blocks received;

    /** This rank's, plus those of the messages that have arrived. */
    private long balance;

    private int round;
    private int posted;

    ShortRun(Services services, Context context, CompiledCall compiled) {
        this.services = services;
        this.group = context.group();
        this.compiled = compiled;
        header.context = context.id();
        header.collective = true;
        header.type = compiled.type;
        header.hash = compiled.hash;
        for (int index = compiled.shortMoves.length - 1; index >= 0; index--) {
            prepend(index);
        }
    }

    private void prepend(int index) {
        Post[] posts = compiled.schedule.rounds()[index].sends();
        List<Step> steps = new ArrayList<>();
        Set<Integer> heard =
                Arrays.stream(compiled.shortMoves[index]).map(Move::peer).collect(toSet());
        for (Post post : posts) {
            steps.add(new Sending(post, heard.contains(post.peer())));
        }
        List<Arrival> arrivals = new ArrayList<>();
        List<Step> moves = new ArrayList<>();
        for (Move move : compiled.shortMoves[index]) {
            Operand message = new Operand(null);
            if (move.slot() != MessageSchedule.LOCAL) {
                arrivals.add(new Arrival(move, message, arrivals.isEmpty()));
            }
            (move.isLocalCopy() ? steps : moves)
                    .add(move.reduces() ? new Reducing(move, message) : new Copying(move, message));
        }
        steps.addAll(arrivals.reversed());
        steps.addAll(moves);
        arrivals.forEach(arrival -> steps.add(new Consuming(arrival)));
        for (int i = steps.size() - 1; i >= 0; i--) {
            Step step = steps.get(i);
            step.round = index;
            step.posted = Math.min(i, posts.length);
            step.next = first;
            first = step;
        }
    }

    /** Whether a call can begin this way. If so, {@link #run} takes it. */
    @SuppressWarnings("ReferenceEquality") // Equal blocks are only bound again.
    boolean accepts(Collective call) {
        boolean bound = call.send().byteSize() == sendBytes
                && call.recv().byteSize() == recvBytes
                && call.sent().orElse(null) == sent
                && call.received().orElse(null) == received;
        return bound || bind(call);
    }

    private boolean bind(Collective call) {
        sendBytes = UNBOUND;
        layout.set(call, compiled);
        for (Step step = first; step != null; step = step.next) {
            if (!step.bind()) {
                return false;
            }
        }
        header.balance = compiled.balanced ? layout.balance(group.rank(), group.size()) : 0;
        sendBytes = call.send().byteSize();
        recvBytes = call.recv().byteSize();
        sent = call.sent().orElse(null);
        received = call.received().orElse(null);
        return true;
    }

    /** Returns whether the call is over. */
    boolean run(MemorySegment send, MemorySegment recv, long number) {
        header.tag = number;
        balance = header.balance;
        for (Step step = first; step != null; step = step.next) {
            if (!step.run(send, recv)) {
                round = step.round;
                posted = step.posted;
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

    private @Nullable ShortPath pathTo(int member) {
        return services.shortPath(group.worldRank(member));
    }

    private abstract static class Step {
        @Nullable
        Step next;

        int round;
        int posted;

        /** Takes its places from the layout. Returns false if it does not suit the short path. */
        boolean bind() {
            return true;
        }

        /** Returns false if the general way has to do it. */
        abstract boolean run(MemorySegment send, MemorySegment recv);
    }

    /** A place in one of the call's buffers, or else in a message. */
    private final class Operand {
        private final @Nullable Ref ref;
        private final boolean inInput;
        long at;

        Operand(@Nullable Ref ref) {
            this.ref = ref;
            inInput = ref != null && ref.area() == Area.Kind.INPUT;
        }

        void bind() {
            at = ref == null ? 0 : layout.offsetOf(ref);
        }

        MemorySegment in(MemorySegment send, MemorySegment recv) {
            return inInput ? send : ref == null ? NativeAccess.ALL : recv;
        }

        long address(MemorySegment send, MemorySegment recv) {
            return in(send, recv).address() + at;
        }
    }

    private final class Sending extends Step {
        private final Post post;
        private final Operand source;
        private final long mostBytes;
        private @Nullable ShortPath path;
        private long bytes;

        Sending(Post post, boolean answered) {
            this.post = post;
            mostBytes = answered ? ShortPath.MOST_EXCHANGED_BYTES : ShortPath.MOST_BYTES;
            source = new Operand(post.source());
        }

        @Override
        boolean bind() {
            source.bind();
            bytes = layout.bytesOf(post.source());
            path = path == null ? pathTo(post.peer()) : path;
            return path != null && bytes <= mostBytes;
        }

        @Override
        boolean run(MemorySegment send, MemorySegment recv) {
            header.source = group.rank();
            header.bytes = bytes;
            return requireNonNull(path).trySend(header, source.in(send, recv), source.at);
        }
    }

    private final class Arrival extends Step {
        private final Move move;
        private final Operand message;
        private final boolean lastOfRound;
        private int spins;
        private @Nullable ShortPath path;
        private long bytes;

        Arrival(Move move, Operand message, boolean lastOfRound) {
            this.move = move;
            this.message = message;
            this.lastOfRound = lastOfRound;
        }

        @Override
        boolean bind() {
            bytes = layout.bytesOf(move.result());
            spins = services.progress().briefSpins()
                    * (1 + (int) Math.min(bytes, ShortPath.MOST_EXCHANGED_BYTES) / BYTES_PER_BRIEF_WAIT);
            path = path == null ? pathTo(move.peer()) : path;
            return path != null;
        }

        @Override
        boolean run(MemorySegment send, MemorySegment recv) {
            ShortPath from = requireNonNull(path);
            header.source = move.peer();
            if (!from.await(header, spins) || from.bytes() != bytes) {
                return false;
            }
            message.at = from.data();
            balance += from.balance();
            return !lastOfRound || balance == 0;
        }
    }

    private abstract class Moving extends Step {
        private final Move move;
        final Operand left;
        final Operand right;
        final Operand result;
        long bytes;

        Moving(Move move, Operand message) {
            this.move = move;
            left = move.left() == null ? message : new Operand(move.left());
            right = move.right() == null ? message : new Operand(move.right());
            result = new Operand(move.result());
        }

        @Override
        final boolean bind() {
            left.bind();
            right.bind();
            result.bind();
            bytes = layout.bytesOf(move.result());
            return bytes <= ShortPath.MOST_EXCHANGED_BYTES && (!compiled.vector || layout.sizesAgree(move));
        }
    }

    private final class Copying extends Moving {
        Copying(Move move, Operand message) {
            super(move, message);
        }

        @Override
        boolean run(MemorySegment send, MemorySegment recv) {
            return ShortPath.tryCopy(left.in(send, recv), left.at, result.in(send, recv), result.at, bytes);
        }
    }

    private final class Reducing extends Moving {
        private final Kernel kernel = requireNonNull(compiled.builtInKernel);

        Reducing(Move move, Operand message) {
            super(move, message);
        }

        @Override
        boolean run(MemorySegment send, MemorySegment recv) {
            return (bytes >= CallBuffers.LEAST_PINNED_BYTES && reduceByAddress(send, recv))
                    || reduceChecked(send, recv);
        }

        private boolean reduceChecked(MemorySegment send, MemorySegment recv) {
            try {
                kernel.combine(
                        left.in(send, recv),
                        left.at,
                        right.in(send, recv),
                        right.at,
                        result.in(send, recv),
                        result.at,
                        bytes);
                return true;
            } catch (IllegalStateException closedArena) {
                return false; // The runner meets it again, and tells every rank.
            }
        }

        /** Returns false unless both buffers are allocated. */
        @Boundary
        private boolean reduceByAddress(MemorySegment send, MemorySegment recv) {
            Block input = services.pool().hold(send);
            Block output = input == null ? null : services.pool().hold(recv);
            if (output != null) {
                kernel.combine(left.address(send, recv), right.address(send, recv), result.address(send, recv), bytes);
                output.release();
            }
            if (input != null) {
                input.release();
            }
            return output != null;
        }
    }

    private final class Consuming extends Step {
        private final Arrival arrival;

        Consuming(Arrival arrival) {
            this.arrival = arrival;
        }

        @Override
        boolean run(MemorySegment send, MemorySegment recv) {
            requireNonNull(arrival.path).consume(header);
            return true;
        }
    }
}
