package dev.reprise.internal.p2p;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.Message;
import dev.reprise.api.Request;
import dev.reprise.api.Status;
import dev.reprise.api.View;
import dev.reprise.internal.comm.CallPool;
import dev.reprise.internal.comm.DoneRequest;
import dev.reprise.internal.comm.Services;
import dev.reprise.internal.control.Context;
import dev.reprise.internal.control.Participant;
import dev.reprise.internal.datatype.Typemap;
import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.msg.Envelope;
import dev.reprise.internal.msg.MessageBuffer;
import dev.reprise.internal.progress.Progress;
import dev.reprise.internal.wire.Failure;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One communicator's sends and receives. Its public methods are the user's calls, and take the lock. */
public final class PointToPoint implements Participant.Messages {
    static final Status FROM_NOBODY = new Status(Communicator.NO_RANK, Communicator.ANY_TAG, 0);

    private static final int MOST_PENDING = 1 << 20;
    private static final int MOST_CATCH_UP_POLLS = 4;

    final Services services;
    final Context context;
    final Members members;
    final ShortMessages shortMessages;

    /** All calls that are not over, oldest first. */
    final NodeList<MessageCall<?>> pending = new NodeList<>();

    /** How many of those are sends. */
    int pendingSends;

    private final Progress progress;
    private final int size;

    private final UnmatchedMessages unmatched = new UnmatchedMessages();
    private final PostedReceives receives = new PostedReceives();
    private final PostedReceives probes = new PostedReceives();
    private final CallPool<SendCall> sendCalls = new CallPool<>(() -> new SendCall(this));
    private final CallPool<ReceiveCall.IntoBuffer> receiveCalls =
            new CallPool<>(() -> new ReceiveCall.IntoBuffer(this));

    /** Called under the lock. */
    public PointToPoint(Services services, Context context) {
        this.services = services;
        this.context = context;
        progress = services.progress();
        size = context.group().size();
        members = new Members(
                services, context, (member, cause) -> waitingFor(member).forEach(call -> call.stop(cause)));

        shortMessages = new ShortMessages(services, context, members);
        if (context.failure() != null) {
            IntStream.range(0, size).forEach(members::update);
        }
    }

    @Boundary
    public void send(MemorySegment data, Datatype type, int to, int tag) {
        checkSend(data, type, to, tag);
        SendCall call;
        boolean over;
        progress.lock();
        try {
            if (!admits(to) || shortMessages.trySend(data, type, to, tag)) {
                return;
            }
            call = sendCalls.take();
            call.buffer.set(data);
            call.post(data.byteSize(), type, to, tag, false);
            over = call.isReached();
        } finally {
            progress.unlock();
        }
        if (!over) {
            call.await();
        }
        call.conclude();
    }

    @SuppressWarnings("NullAway") // A Request<Void> yields null.
    @Boundary
    public Request<Void> isend(MemorySegment data, Datatype type, int to, int tag, boolean synchronous) {
        checkSend(data, type, to, tag);
        progress.lock();
        try {
            // Only a request with work behind it can insist on the owner's thread.
            boolean mayBeShort = !synchronous && !MessageBuffer.isConfined(data);
            if (!admits(to) || (mayBeShort && shortMessages.trySend(data, type, to, tag))) {
                return DoneRequest.VOID;
            }
            SendCall call = sendCalls.take();
            call.buffer.set(data);
            call.post(data.byteSize(), type, to, tag, synchronous);
            return call.toRequest();
        } finally {
            progress.unlock();
        }
    }

    /** No {@link Boundary}, so that the JIT can inline it and drop a status that is not kept. */
    public Status receive(MemorySegment into, Datatype type, int from, int tag) {
        long bytes = tryReceiveShort(into, type, from, tag);
        int source = from;
        int found = from == Communicator.NO_RANK ? Communicator.ANY_TAG : tag;
        if (bytes == ShortMessages.NOT_RECEIVED) {
            ReceiveCall.IntoBuffer call = receiveInto(into, type, from, tag);
            source = call.foundSource;
            found = call.foundTag;
            bytes = call.foundBytes;
            call.conclude();
        }
        return new Status(source, found, bytes);
    }

    @Boundary
    private long tryReceiveShort(MemorySegment into, Datatype type, int from, int tag) {
        checkBuffer("receive", into, type, true);
        checkPattern(from, tag);
        if (from == Communicator.ANY_SOURCE) {
            return ShortMessages.NOT_RECEIVED;
        }
        progress.lock();
        try {
            if (!admits(from)) {
                return 0;
            }
            return isFirst(from, tag)
                    ? shortMessages.tryReceive(into, type, from, tag, progress.briefSpins())
                    : ShortMessages.NOT_RECEIVED;
        } finally {
            progress.unlock();
        }
    }

    /** Whether the next message in the ring of that member is for a receive that is made now, if it fits. */
    private boolean isFirst(int from, int tag) {
        return tag != Communicator.ANY_TAG && receives.isEmpty() && unmatched.peek(from, tag) == null;
    }

    /**
     * Takes a message that has arrived already. Earlier receives get theirs first, or a stream would never catch up.
     */
    private long tryReceiveArrived(MemorySegment into, Datatype type, int from, int tag) {
        if (from == Communicator.ANY_SOURCE || MessageBuffer.isConfined(into) || !shortMessages.hasArrived(from)) {
            return ShortMessages.NOT_RECEIVED;
        }
        for (int polls = 0;
                polls < MOST_CATCH_UP_POLLS && !receives.isEmpty() && shortMessages.hasArrived(from);
                polls++) {
            progress.pollNow();
        }
        return isFirst(from, tag) ? shortMessages.tryReceive(into, type, from, tag, 0) : ShortMessages.NOT_RECEIVED;
    }

    /** Returns a receive that is over. */
    @Boundary
    private ReceiveCall.IntoBuffer receiveInto(MemorySegment into, Datatype type, int from, int tag) {
        ReceiveCall.IntoBuffer call;
        boolean over;
        progress.lock();
        try {
            admits(from);
            call = receiveCalls.take();
            call.aim(into, type, true);
            post(call, from, tag);
            over = call.isReached();
        } finally {
            progress.unlock();
        }
        if (!over) {
            call.await();
        }
        return call;
    }

    @Boundary
    public Request<Status> ireceive(MemorySegment into, Datatype type, int from, int tag) {
        checkBuffer("receive", into, type, true);
        checkPattern(from, tag);
        progress.lock();
        try {
            if (!admits(from)) {
                return new DoneRequest<>(FROM_NOBODY);
            }
            long bytes = tryReceiveArrived(into, type, from, tag);
            if (bytes != ShortMessages.NOT_RECEIVED) {
                return new DoneRequest<>(new Status(from, tag, bytes));
            }
            ReceiveCall.IntoBuffer call = receiveCalls.take();
            call.aim(into, type, false);
            post(call, from, tag);
            return call.toRequest();
        } finally {
            progress.unlock();
        }
    }

    @SuppressWarnings("NullAway") // A Request<Void> yields null.
    public Request<Void> isend(View data, int to, int tag) {
        checkSend(wholeElements(data), data.type(), to, tag);
        Typemap map = Typemap.of(data);
        return progress.lockedGet(() -> {
            if (!admits(to)) {
                return DoneRequest.VOID;
            }
            SendCall call = sendCalls.take();
            call.buffer.set(data, map, false);
            call.post(map.bytes(), data.type(), to, tag, false);
            return call.toRequest();
        });
    }

    public Request<Status> ireceive(View into, int from, int tag) {
        checkBuffer("receive", wholeElements(into), into.type(), true);
        checkPattern(from, tag);
        Typemap map = Typemap.ofDestination(into);
        return progress.lockedGet(() -> {
            if (!admits(from)) {
                return new DoneRequest<>(FROM_NOBODY);
            }
            ReceiveCall.IntoBuffer call = receiveCalls.take();
            call.aim(into, map);
            post(call, from, tag);
            return call.toRequest();
        });
    }

    private static MemorySegment wholeElements(View view) {
        return view.memory().asSlice(0, view.memory().byteSize() & -view.type().byteSize());
    }

    public Request<Message> ireceive(Datatype type, int from, int tag) {
        return start(
                new ReceiveCall.AnyLength(this, type),
                from,
                tag,
                new Message(Communicator.NO_RANK, Communicator.ANY_TAG, MemorySegment.NULL));
    }

    public Optional<Request<Message>> tryReceive(Datatype type, int from, int tag) {
        if (from == Communicator.NO_RANK) {
            return Optional.of(ireceive(type, from, tag));
        }
        return tryMatch(from, tag, _ -> {
            ReceiveCall.AnyLength call = new ReceiveCall.AnyLength(this, type);
            post(call, from, tag);
            return call.toRequest();
        });
    }

    public Status probe(int from, int tag) {
        return start(new ReceiveCall.Peek(this), from, tag, FROM_NOBODY).await();
    }

    public Optional<Status> tryProbe(int from, int tag) {
        return from == Communicator.NO_RANK
                ? Optional.of(probe(from, tag))
                : tryMatch(from, tag, ReceiveCall::statusOf);
    }

    private <T> Request<T> start(ReceiveCall<T> call, int from, int tag, T fromNobody) {
        checkPattern(from, tag);
        progress.lock();
        try {
            if (!admits(from)) {
                return new DoneRequest<>(fromNobody);
            }

            post(call, from, tag);
            return call.toRequest();
        } finally {
            progress.unlock();
        }
    }

    private <T> Optional<T> tryMatch(int from, int tag, Function<Envelope, T> use) {
        checkPattern(from, tag);
        progress.test(() -> false);
        return progress.lockedGet(() -> {
            admits(from);
            Envelope message = unmatched.peek(from, tag);
            Failure failure = message == null ? whyInVain(from) : null;
            if (failure != null) {
                throw failure.toException("probe");
            }
            return Optional.ofNullable(message).map(use);
        });
    }

    @Boundary
    private void post(ReceiveCall<?> call, int from, int tag) {
        call.begin(from, tag);
        boolean peeks = call instanceof ReceiveCall.Peek;
        Envelope message = peeks ? unmatched.peek(from, tag) : unmatched.take(from, tag);
        Failure failure = message == null ? whyInVain(from) : null;
        if (message != null) {
            call.match(message);
        } else if (failure != null) {
            call.end(null, failure);
        } else {
            (peeks ? probes : receives).add(call);
        }
    }

    /** What a call that has found no message must throw, if anything. */
    private @Nullable Failure whyInVain(int from) {
        if (from == Communicator.ANY_SOURCE) {
            return members.takeUnreported();
        }
        members.watch(from);
        return members.departureOf(from);
    }

    /** Throws if the call cannot be made, and tells whether it has anything to do. */
    @CanIgnoreReturnValue
    private boolean admits(int peer) {
        context.checkOpen();
        checkState(
                pending.size() < MOST_PENDING,
                "%s sends and receives are pending on this communicator, which is the limit",
                MOST_PENDING);
        return peer != Communicator.NO_RANK;
    }

    private void checkSend(MemorySegment data, Datatype type, int to, int tag) {
        checkBuffer("send", data, type, false);
        checkArgument(
                (to >= 0 && to < size) || to == Communicator.NO_RANK,
                "the receiver %s is not a rank of 0..%s",
                to,
                size - 1);
        checkArgument(tag >= 0, "the tag %s of a send is negative", tag);
    }

    private void checkPattern(int from, int tag) {
        checkArgument(
                from >= Communicator.NO_RANK && from < size, "the sender %s is not a rank of 0..%s", from, size - 1);
        checkArgument(tag >= Communicator.ANY_TAG, "the tag %s is negative, and not ANY_TAG", tag);
    }

    private static void checkBuffer(String name, MemorySegment memory, Datatype type, boolean written) {
        MessageBuffer.check(name, memory, type, written);
        if ((memory.byteSize() & (type.byteSize() - 1)) != 0) {
            throw new IllegalArgumentException("the %s buffer's %d bytes are not a whole number of %s elements"
                    .formatted(name, memory.byteSize(), type));
        }
        checkState(memory.isAccessibleBy(Thread.currentThread()), "the %s buffer is confined to another thread", name);
    }

    @Override
    @Boundary
    public void onEnvelope(Envelope message) {
        ReceiveCall<?> receive =
                message.tag == Members.WATCH_TAG ? null : receives.take(message.source, (int) message.tag);
        if (receive != null) {
            receive.match(message);
        } else {
            keep(message);
        }
    }

    private void keep(Envelope message) {
        int tag = (int) message.tag;
        if (tag == Members.WATCH_TAG) {
            members.onWatch(message);
            return;
        }
        unmatched.add(message);
        for (ReceiveCall<?> probe = probes.take(message.source, tag);
                probe != null;
                probe = probes.take(message.source, tag)) {
            probe.match(message);
        }
    }

    @Override
    public void onMemberChanged(int worldRank) {
        members.update(context.group().memberOf(worldRank));
        if (members.hasUnreported() && waitsForAnySource()) {
            waitingFor(Communicator.ANY_SOURCE).stream()
                    .findFirst()
                    .ifPresent(call -> call.stop(requireNonNull(members.takeUnreported())));
        }
    }

    /** An idle rank comes here several times a second, so it goes through the pending calls only to end some. */
    @Override
    public void onTick() {
        Failure last = waitsForAnySource() && services.control().messenger().isLoopbackEmpty()
                ? members.lastOfAllDepartures()
                : null;
        if (last != null) {
            Failure cause =
                    new Failure(last.kind(), last.rank(), "no other member is left to send; " + last.message(), null);
            waitingFor(Communicator.ANY_SOURCE).forEach(call -> call.stop(cause));
        }
    }

    private boolean waitsForAnySource() {
        return receives.hasAnySource() || probes.hasAnySource();
    }

    /** The calls that have not matched, and name just this source. */
    private List<ReceiveCall<?>> waitingFor(int source) {
        List<ReceiveCall<?>> waiting = new ArrayList<>();
        for (MessageCall<?> call : pending.items()) {
            if (call instanceof ReceiveCall<?> receive && receive.needsCall() && receive.peer == source) {
                waiting.add(receive);
            }
        }
        return waiting;
    }

    @Override
    public void onScopeClosed(Failure cause) {
        pending.items().forEach(call -> call.abort(cause));
        unmatched.refuseAll(cause);
        members.close(cause);
    }

    @Override
    public boolean isQuiet() {
        return pending.size() == 0;
    }

    @Override
    public String status() {
        return "has " + pending.size() + " sends and receives pending, and " + describeUnmatched();
    }

    @Override
    public boolean lacksCall() {
        return pendingSends == 0 && services.control().messenger().isFlushed();
    }

    String describeUnmatched() {
        return unmatched.describe();
    }
}
