package dev.reprise.internal.coll;

import com.google.common.collect.ObjectArrays;
import com.google.common.primitives.Ints;
import dev.reprise.api.RepriseException;
import dev.reprise.internal.coll.ReceiveStep.Sender;
import dev.reprise.internal.comm.Services;
import dev.reprise.internal.control.Context;
import dev.reprise.internal.control.Group;
import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.msg.Envelope;
import dev.reprise.internal.msg.MessageHeader;
import dev.reprise.internal.msg.Send;
import dev.reprise.internal.msg.ShortPath;
import dev.reprise.internal.schedule.MessageSchedule;
import dev.reprise.internal.schedule.MessageSchedule.Instruction;
import dev.reprise.internal.schedule.MessageSchedule.Move;
import dev.reprise.internal.schedule.MessageSchedule.Post;
import dev.reprise.internal.schedule.MessageSchedule.Share;
import dev.reprise.internal.schedule.MessageSchedule.Wait;
import dev.reprise.internal.wire.Failure;
import dev.reprise.internal.wire.Hashes;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs the calls of one {@link CompiledCall}, one after the other, and allocates nothing for them. It <em>halts</em> at
 * a message that does not belong, or a send that is refused: it then sends nothing more, so no rank that depends on it
 * finishes, and its call finds out why.
 */
final class ScheduleRunner {
    /** So that no poll holds the lock for long, and yet a copy is long enough to bypass the cache. */
    private static final long BYTES_PER_POLL = 8 << 20;

    /** A peer that is in step needs longer to write a longer message. */
    private static final int BYTES_PER_BRIEF_WAIT = 4 << 10;

    /** As the spins of a poll: it must leave the rings to the transports. */
    static final int NO_SHORT_PATH = -1;

    final Services services;
    final Group group;
    private final long context;
    private final CompiledCall compiled;
    private final CallBuffers buffers;
    private final Runnable onEvent;
    private final Step[] steps;

    /** The members that send to this rank, ascending, and what each sends. */
    private final int[] sources;

    private final Sender[] senders;

    private long number;
    private boolean confined;
    private int next;
    private int spins;
    private long ownBalance;
    private long heardBalance;

    /** Receives that have been posted and have not ended. */
    private int posted;

    /** Sends, and receives that have their message, which have not ended. They may still touch the buffers. */
    private int underWay;

    /** It stands at a wait, and asks for a poll when something ends. */
    private boolean blocked;

    private boolean halted;
    private @Nullable Failure failure;

    ScheduleRunner(Services services, Context context, CompiledCall compiled, CallBuffers buffers, Runnable onEvent) {
        this.services = services;
        this.group = context.group();
        this.context = context.id();
        this.compiled = compiled;
        this.buffers = buffers;
        this.onEvent = onEvent;
        SortedMap<Integer, Integer> messages = new TreeMap<>();
        for (Instruction instruction : compiled.schedule.instructions()) {
            if (instruction instanceof Move move && move.peer() != MessageSchedule.LOCAL) {
                messages.merge(move.peer(), 1, Integer::sum);
            }
        }
        sources = Ints.toArray(messages.keySet());
        senders = messages.entrySet().stream()
                .map(entry -> new Sender(entry.getKey(), group.worldRank(entry.getKey()), entry.getValue()))
                .toArray(Sender[]::new);
        Arrays.stream(senders).forEach(sender -> describe(sender.header, sender.member));
        Step[] scheduled =
                compiled.schedule.instructions().stream().map(this::bind).toArray(Step[]::new);
        Mover finish = buffers.finish();
        steps = finish == null ? scheduled : ObjectArrays.concat(scheduled, new LocalStep(finish));
    }

    private Step bind(Instruction instruction) {
        return switch (instruction) {
            case Post post -> new SendStep(this, post, buffers.placeOf(post.source()));
            case Move move when move.peer() == MessageSchedule.LOCAL -> new LocalStep(buffers.moverOf(move));
            case Move move -> {
                Sender sender = senders[Arrays.binarySearch(sources, move.peer())];
                sender.steps[move.sequence()] = new ReceiveStep(this, sender, move, buffers.moverOf(move));
                yield sender.steps[move.sequence()];
            }
            case Wait wait -> new WaitStep(wait == Wait.ROUND);
        };
    }

    /** Fills in what all of this runner's messages from one member have in common. */
    void describe(MessageHeader header, int member) {
        header.context = context;
        header.source = member;
        header.collective = true;
        header.type = compiled.type;
        header.hash = compiled.hash;
    }

    /** The buffers have been set. */
    void begin(long callNumber, boolean hasConfinedBuffer) {
        number = callNumber;
        confined = hasConfinedBuffer;
        next = 0;
        posted = 0;
        blocked = false;
        halted = false;
        failure = null;
        ownBalance = compiled.balance;
        heardBalance = 0;

        if (compiled.vector) {
            weighBlocks();
        }
        try {
            buffers.makeScratch();
        } catch (RepriseException exhausted) {
            halt(Failure.error(group.ownWorldRank(), exhausted));
        }
    }

    /** Uneven blocks give each call its own balance, and may leave a rank at odds with itself. */
    private void weighBlocks() {
        for (Step step : steps) {
            if (step instanceof SendStep send) {
                ownBalance += Hashes.ofTransfer(group.rank(), send.peer, send.place.bytes);
            } else if (step instanceof ReceiveStep receive) {
                ownBalance -= Hashes.ofTransfer(receive.sender.member, group.rank(), receive.mover.result.bytes);
                halted |= !receive.mover.isConsistent();
            } else if (step instanceof LocalStep local) {
                halted |= !local.mover.isConsistent();
            }
        }
    }

    /**
     * Goes on to the next wait, or through a bounded amount of local work. Returns 0 if nothing moved.
     *
     * @param briefSpins how long it may spin for a small message, or {@link #NO_SHORT_PATH}
     */
    @Boundary
    int poll(int briefSpins) {
        spins = briefSpins;
        int first = next;
        while (next < steps.length && !halted && perform(steps[next])) {
            next++;
        }
        halted |= next == steps.length && ownBalance + heardBalance != 0;
        return next > first || !(blocked || halted) ? 1 : 0;
    }

    /** Names the kinds of step, since a call through the interface would take as long as a small step does. */
    private static boolean perform(Step step) {
        if (step instanceof SendStep send) {
            return send.perform();
        } else if (step instanceof ReceiveStep receive) {
            return receive.perform();
        }
        return step instanceof WaitStep wait ? wait.perform() : ((LocalStep) step).perform();
    }

    /** The short path on which just that message is the next frame, if there is one. */
    @Nullable
    ShortPath awaitFrame(Sender sender, long bytes) {
        ShortPath path =
                spins == NO_SHORT_PATH || bytes > Send.EAGER_BYTES ? null : services.shortPath(sender.worldRank);

        if (path != null
                && path.await(sender.header, spins * (1 + (int) bytes / BYTES_PER_BRIEF_WAIT))
                && path.bytes() == bytes) {
            return path;
        }
        // The call now has to poll anyway, so it spins for no other message.
        spins = Math.min(spins, 0);
        return null;
    }

    @Boundary
    void move(Mover mover, long position, long address, long bytes) {
        try {
            if (bytes > 0) {
                mover.move(position, address, bytes);
            }
        } catch (RuntimeException | Error e) {
            // The user's operation threw, or the arena of a buffer was closed.
            halt(Failure.error(group.ownWorldRank(), e));
        }
    }

    @Boundary
    void onEnvelope(Envelope message) {
        int source = Arrays.binarySearch(sources, message.source);
        Sender sender = source < 0 ? null : senders[source];
        if (halted
                || message.hash != compiled.hash
                || sender == null
                || sender.arrivedIn(number) == sender.steps.length) {
            reject(message);
        } else {
            sender.steps[sender.noteArrival()].onArrival(message);
        }
    }

    long number() {
        return number;
    }

    long balance(Share share) {
        return (share == Share.HEARD ? 0 : ownBalance) + (share == Share.OWN ? 0 : heardBalance);
    }

    void hear(long balance) {
        heardBalance += balance;
    }

    boolean isConfined() {
        return confined;
    }

    boolean isAccessible() {
        return !confined || buffers.isAccessible();
    }

    void onPosted() {
        posted++;
    }

    void onBegun() {
        underWay++;
    }

    void onReceived(@Nullable Failure cause) {
        posted--;
        onEnded(cause != null, cause);
    }

    void onEnded(boolean failed, @Nullable Failure cause) {
        underWay--;
        if (failed || halted) {
            halt(cause);
        } else if (blocked) {
            blocked = false;
            onEvent.run();
        }
    }

    void reject(Envelope message) {
        message.refuse(Failure.cancelled(group.ownWorldRank(), "has ended the call"));
        halt(null);
    }

    /** With no cause, its call has to find that out. */
    void halt(@Nullable Failure cause) {
        failure = failure == null ? cause : failure;
        halted = true;
        onEvent.run();
    }

    /** Calls back what is under way. The buffers are free once it {@link #isQuiet}. */
    void stop(Failure cause) {
        halted = true;
        for (Step step : steps) {
            step.stop(cause);
        }
    }

    boolean isDone() {
        return next == steps.length && !halted;
    }

    boolean isBlocked() {
        return blocked || halted;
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

    /** For reports. */
    String position() {
        List<Instruction> all = compiled.schedule.instructions();
        int rounds = Collections.frequency(all, Wait.ROUND);
        return "round "
                + Math.min(Collections.frequency(all.subList(0, Math.min(next, all.size())), Wait.ROUND) + 1, rounds)
                + " of " + rounds;
    }

    /** The members whose next message has not even arrived. One whose message has may well have left. */
    int[] unheard() {
        return postedReceives()
                .filter(step -> !step.hasArrived())
                .mapToInt(step -> step.sender.member)
                .toArray();
    }

    /** The members that the current round is waiting for. */
    int[] awaited() {
        IntStream destinations = Arrays.stream(steps)
                .filter(step -> step instanceof SendStep send && send.isUnderWay())
                .mapToInt(step -> ((SendStep) step).peer);
        return IntStream.concat(postedReceives().mapToInt(step -> step.sender.member), destinations)
                .distinct()
                .sorted()
                .toArray();
    }

    private Stream<ReceiveStep> postedReceives() {
        return Arrays.stream(senders)
                .flatMap(sender -> Arrays.stream(sender.steps))
                .filter(ReceiveStep::isPosted);
    }

    private final class WaitStep implements Step {
        private final boolean forSends;

        WaitStep(boolean forSends) {
            this.forSends = forSends;
        }

        @Override
        public boolean perform() {
            blocked = posted > 0 || (forSends && underWay > 0);
            return !blocked;
        }
    }

    private final class LocalStep implements Step {
        private final Mover mover;
        private long position;

        LocalStep(Mover mover) {
            this.mover = mover;
        }

        @Override
        public boolean perform() {
            long left = mover.result.bytes - position;
            long bytes = left <= BYTES_PER_POLL ? left : BYTES_PER_POLL / mover.grain * mover.grain;
            move(mover, position, 0, bytes);
            position = bytes == left ? 0 : position + bytes;
            return bytes == left;
        }

        @Override
        public void stop(Failure cause) {
            position = 0;
        }
    }
}
