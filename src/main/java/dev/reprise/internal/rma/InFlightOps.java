package dev.reprise.internal.rma;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.internal.control.CallContext;
import dev.reprise.internal.exposure.Attachment;
import dev.reprise.internal.exposure.DynamicWindow;
import dev.reprise.internal.exposure.PeerState;
import dev.reprise.internal.kernel.Copies;
import dev.reprise.internal.memory.Block;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.transport.Completion;
import dev.reprise.internal.transport.Endpoint;
import dev.reprise.internal.transport.Registration;
import dev.reprise.internal.transport.RemoteMemory;
import dev.reprise.internal.wire.WireReader;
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
 *                                      with any other buffer      the same, through bounce buffers
 * a signal alone                                                  a signal of the transport
 * all else                                                        requests for the peer's progress
 * </pre>
 */
final class InFlightOps {
    static final int CREDITS = 32;

    /** So that one slow peer does not take the whole pool. */
    private static final int MOST_BOUNCING = 4;

    private final DynamicWindow window;
    private final int peer;
    private final PeerState partner;
    private final Endpoint endpoint;
    private final RemoteMemory syncBlock;
    private final BouncePool bounces;
    private final List<Flight> byId = new ArrayList<>();
    private final Deque<Flight> spare = new ArrayDeque<>();
    private final List<Flight> flying = new ArrayList<>();
    private int bouncing;

    private enum Way {
        PINNED,
        BOUNCED,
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

        @Nullable
        Attachment bounce;

        byte @Nullable [] answer;

        Flight(int id, Completion completion) {
            this.id = id;
            this.completion = completion;
        }

        Operation operation() {
            return requireNonNull(operation);
        }
    }

    InFlightOps(DynamicWindow window, int peer, RemoteMemory syncBlock, BouncePool bounces) {
        this.window = window;
        this.peer = peer;
        this.partner = window.partner(peer);
        this.endpoint = partner.endpoint();
        this.syncBlock = syncBlock;
        this.bounces = bounces;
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
    static long pieceBytes(Operation operation) {
        long left = operation.bytes - operation.sentBytes;
        return switch (wayOf(operation)) {
            case PINNED, SIGNAL -> left;
            case BOUNCED -> Math.min(left, BouncePool.BUFFER_BYTES);
            case REQUEST -> Math.min(left, RmaRequest.MOST_BYTES);
        };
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

    /** Sends an operation's next piece, unless it lacks a credit, a bounce buffer or the transport's consent. */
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
            case BOUNCED -> tryBounce(flight, operation);
            case SIGNAL -> endpoint.trySignal(syncBlock, operation.counter, operation.value, flight.completion);
            case REQUEST -> {
                CallContext channel = window.routes().channel();
                channel.sendActive(peer, RmaRequest.write(channel, flight.id, operation, (int) bytes));
                yield true;
            }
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

    void onAnswer(WireReader message) {
        byId.get(message.getInt()).answer = message.getBytes();
    }

    /** Forgets the pieces that have landed, and returns how many there were. */
    int reap() {
        int before = flying.size();
        for (int i = before - 1; i >= 0; i--) {
            Flight flight = flying.get(i);
            if (freeIfPossible(flight) && (flight.way == Way.REQUEST || flight.completion.isDone())) {
                flight.operation().flying--;
                flight.operation = null;
                flight.answer = null;
                spare.push(flying.remove(i));
            }
        }
        return before - flying.size();
    }

    /** The window has ended, and the transport has let go. What is attached is freed with the window. */
    void abandon() {
        for (Flight flight : byId) {
            if (flight.bounce != null) {
                bounces.giveBack(flight.bounce.memory().block());
            }
        }
        byId.clear();
        flying.clear();
    }

    private static Way wayOf(Operation operation) {
        OpCode opCode = operation.opCode();
        if (opCode == OpCode.SIGNAL || opCode == OpCode.COMPLETE) {
            return Way.SIGNAL;
        }
        // Only its owner could empty a bounce buffer into a confined destination, and that thread may be long away.
        boolean transferable = opCode == OpCode.PUT || (opCode == OpCode.GET && operation.owner == null);
        if (!transferable || requireNonNull(operation.region).remote == null) {
            return Way.REQUEST;
        }
        return operation.pinned == null ? Way.BOUNCED : Way.PINNED;
    }

    private boolean tryBounce(Flight flight, Operation operation) {
        Block buffer = bouncing == MOST_BOUNCING ? null : bounces.tryTake();
        if (buffer == null) {
            return false;
        }
        bouncing++;
        flight.bounce = window.attach(buffer.span());
        if (operation.opCode() == OpCode.PUT) {
            Copies.copy(operation.operands.source(), flight.from, NativeAccess.ALL, buffer.address(), flight.bytes);
        }
        boolean accepted = tryTransfer(flight, operation, flight.bounce);
        if (!accepted) {
            releaseBounce(flight);
        }
        return accepted;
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
        if (flight.way == Way.REQUEST ? flight.answer == null : !flight.completion.isLocallyDone()) {
            return false;
        }
        if (flight.borrows) {
            if (!operation.isAccessible()) {
                return false;
            }

            if (flight.answer != null) {
                operation.operands.deliver(MemorySegment.ofArray(flight.answer), 0, flight.from, flight.bytes);
            } else if (flight.bounce != null) {
                operation.operands.deliver(
                        NativeAccess.ALL, flight.bounce.memory().address(), flight.from, flight.bytes);
            }
            flight.borrows = false;
            operation.borrowing--;
        }
        releaseBounce(flight);
        return true;
    }

    private void releaseBounce(Flight flight) {
        Attachment bounce = flight.bounce;
        if (bounce != null) {
            flight.bounce = null;
            bouncing--;
            window.detach(bounce);
            bounces.giveBack(bounce.memory().block());
        }
    }
}
