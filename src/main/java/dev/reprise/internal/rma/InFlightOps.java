package dev.reprise.internal.rma;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.internal.exposure.Attachment;
import dev.reprise.internal.exposure.DynamicWindow;
import dev.reprise.internal.exposure.PeerState;
import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.msg.Requests;
import dev.reprise.internal.transport.Completion;
import dev.reprise.internal.transport.Endpoint;
import dev.reprise.internal.transport.Link;
import dev.reprise.internal.transport.Registration;
import dev.reprise.internal.transport.RemoteMemory;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The pieces that are on their way to one peer through its endpoint. There are at most {@link #CREDITS}, which bounds
 * what either end holds for the other.
 *
 * <pre>
 * a put or get on an allocated region, with an allocated buffer   one operation of the transport, of any size
 * a signal alone                                                  a signal of the transport
 * all else                                                        requests for the peer's progress
 * </pre>
 */
final class InFlightOps {
    static final int CREDITS = 32;

    private final DynamicWindow window;
    private final int peer;
    private final PeerState partner;
    private final Endpoint endpoint;
    private final RemoteMemory syncBlock;
    private final Requests link;
    private final List<Flight> byId = new ArrayList<>();
    private final Deque<Flight> spare = new ArrayDeque<>();
    private final List<Flight> flying = new ArrayList<>();

    private enum Way {
        PINNED,
        SIGNAL,
        REQUEST
    }

    private static final class Flight {
        final int id;
        final Completion completion;

        @Nullable
        Operation operation;

        Way way = Way.REQUEST;
        long from;
        long bytes;
        boolean signals;
        boolean borrows;

        /** The link's loan of its source, while that lasts. */
        long loan = Link.NO_LOAN;

        boolean answered;

        /** What it fetched, while that waits for the thread that owns the destination. */
        byte @Nullable [] answer;

        Flight(int id, Completion completion) {
            this.id = id;
            this.completion = completion;
        }

        Operation operation() {
            return requireNonNull(operation);
        }
    }

    InFlightOps(DynamicWindow window, int peer, RemoteMemory syncBlock, Requests link) {
        this.window = window;
        this.peer = peer;
        this.partner = window.partner(peer);
        this.endpoint = partner.endpoint();
        this.syncBlock = syncBlock;
        this.link = link;
    }

    int count() {
        return flying.size();
    }

    void wakeTarget() {
        endpoint.wake();
    }

    /** Counts an access by address among the transport's traffic. */
    void countDirect(long bytes) {
        endpoint.countDirect(bytes);
    }

    /** The size of an operation's next piece. */
    long pieceBytes(Operation operation) {
        long left = operation.bytes - operation.sentBytes;
        return wayOf(operation) == Way.REQUEST ? Math.min(left, link.mostBytes()) : left;
    }

    /** Whether an earlier atomic access is on its way to any of the bytes of an operation's next piece. */
    boolean overlaps(Operation operation, long bytes) {
        long start = operation.offset + operation.sentBytes;
        for (Flight flight : flying) {
            Operation earlier = flight.operation();
            long earlierStart = earlier.offset + flight.from;
            if (earlier.opCode().isAtomic()
                    && Objects.equals(earlier.region, operation.region)
                    && earlierStart < start + bytes
                    && start < earlierStart + flight.bytes) {
                return true;
            }
        }
        return false;
    }

    /** Whether a signal is on its way to a counter. */
    boolean isRaising(long counter) {
        for (Flight flight : flying) {
            if (flight.signals && flight.operation().counter == counter) {
                return true;
            }
        }
        return false;
    }

    /** Sends an operation's next piece, unless it lacks a credit or the transport's consent. */
    @Boundary
    boolean tryLaunch(Operation operation, long bytes) {
        if (flying.size() == CREDITS) {
            return false;
        }
        if (spare.isEmpty()) {
            byId.add(new Flight(byId.size(), partner.track(Completion.remote())));
            spare.push(byId.getLast());
        }
        Flight flight = spare.element();
        flight.way = wayOf(operation);
        flight.from = operation.sentBytes;
        flight.bytes = bytes;
        flight.signals = operation.signalsWith(bytes);
        boolean accepted = switch (flight.way) {
            case PINNED -> tryTransfer(flight, operation, requireNonNull(operation.pinned));

            case SIGNAL -> endpoint.trySignal(syncBlock, operation.counter, operation.value, flight.completion);
            case REQUEST -> tryRequest(flight, operation);
        };

        if (accepted) {
            flying.add(spare.pop());
            flight.operation = operation;
            flight.borrows = flight.way == Way.PINNED || operation.opCode().fetches();
            operation.flying++;
            operation.borrowing += flight.borrows ? 1 : 0;
            freeIfPossible(flight);
        }
        return accepted;
    }

    @Boundary
    void onAnswer(long frame) {
        Flight flight = byId.get(RmaRequest.flightOf(frame));
        Operation operation = flight.operation();
        flight.answered = true;
        if (flight.borrows && operation.isAccessible()) {
            operation.operands.deliver(NativeAccess.ALL, RmaRequest.dataOf(frame), flight.from, flight.bytes);
        } else if (flight.borrows) {
            flight.answer = NativeAccess.ALL
                    .asSlice(RmaRequest.dataOf(frame), flight.bytes)
                    .toArray(JAVA_BYTE);
        }
    }

    /** Forgets the pieces that have landed, and returns how many there were. */
    @Boundary
    int reap() {
        int before = flying.size();
        for (int i = before - 1; i >= 0; i--) {
            Flight flight = flying.get(i);
            if (freeIfPossible(flight) && (flight.way == Way.REQUEST || flight.completion.isDone())) {
                flight.operation().flying--;
                flight.operation = null;
                flight.answer = null;
                flight.answered = false;
                spare.push(flying.remove(i));
            }
        }
        return before - flying.size();
    }

    /** The window has ended, and the transport has let go. What is attached is freed with the window. */
    void abandon() {
        link.recallLoans();
        byId.clear();
        flying.clear();
    }

    private static Way wayOf(Operation operation) {
        OpCode opCode = operation.opCode();
        if (opCode == OpCode.SIGNAL || opCode == OpCode.COMPLETE) {
            return Way.SIGNAL;
        }
        return operation.pinned == null || requireNonNull(operation.region).remote == null ? Way.REQUEST : Way.PINNED;
    }

    private boolean tryRequest(Flight flight, Operation operation) {
        int origin = window.routes().channel().group().rank();
        long loan = RmaRequest.trySend(link, origin, flight.id, operation, (int) flight.bytes);
        if (loan > Link.NO_LOAN) {
            flight.loan = loan;
            operation.borrowing++;
        }
        return loan != RmaRequest.NO_ROOM;
    }

    private boolean tryTransfer(Flight flight, Operation operation, Attachment memory) {
        Registration local = memory.registrationFor(peer);
        RemoteMemory remote = requireNonNull(requireNonNull(operation.region).remote);
        long at = operation.offset + flight.from;
        if (operation.opCode() == OpCode.GET) {
            return endpoint.tryGet(local, 0, remote, at, flight.bytes, flight.completion);
        }
        if (flight.signals) {
            return endpoint.tryPutSignal(
                    local,
                    0,
                    remote,
                    at,
                    flight.bytes,
                    syncBlock,
                    operation.counter,
                    operation.value,
                    flight.completion);
        }
        return endpoint.tryPut(local, 0, remote, at, flight.bytes, flight.completion);
    }

    /** Delivers what a piece fetched, and gives back its buffers. Returns whether that is done. */
    @CanIgnoreReturnValue
    private boolean freeIfPossible(Flight flight) {
        Operation operation = flight.operation();
        if (flight.loan != Link.NO_LOAN && (flight.answered || (operation.sent && link.askBack(flight.loan)))) {
            flight.loan = Link.NO_LOAN;
            operation.borrowing--;
        }
        if (flight.way == Way.REQUEST ? !flight.answered : !flight.completion.isLocallyDone()) {
            return false;
        }
        if (flight.borrows) {
            if (flight.answer != null && !operation.isAccessible()) {
                return false;
            }
            if (flight.answer != null) {
                operation.operands.deliver(MemorySegment.ofArray(flight.answer), 0, flight.from, flight.bytes);
            }

            flight.borrows = false;
            operation.borrowing--;
        }
        return true;
    }
}
