package dev.reprise.internal.rma;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.api.LockMode;
import dev.reprise.internal.exposure.DynamicWindow;
import dev.reprise.internal.exposure.PeerState;
import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.kernel.Kernel;
import dev.reprise.internal.memory.Block;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.memory.Pool;
import dev.reprise.internal.memory.Span;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * This rank's operations on one member, which may be itself. They leave in the order of the calls: by address where the
 * memory is in reach, and otherwise as {@link InFlightOps}. Submitting never waits.
 */
final class Target {
    /** The most that is copied by address in one go, and in one turn of all operations together. */
    private static final int TURN_BYTES = 256 << 10;

    /** What a piece counts for in a turn, however small it is. */
    private static final int LEAST_PIECE_BYTES = 2 << 10;

    private final DynamicWindow window;
    private final Pool pool;
    private final WindowStats stats;
    private final int rank;

    /** The member's sync block, if it is in reach. */
    private final @Nullable SyncBlock syncBlock;

    /** Null for this rank itself. */
    private final @Nullable InFlightOps inFlight;

    private final Queue<Operation> unsent = new ArrayDeque<>();
    private final Queue<Operation> borrowing = new ArrayDeque<>();
    private final Queue<Operation> unlanded = new ArrayDeque<>();

    /** Those with confined buffers, from the first that still uses its own. */
    private final Queue<Operation> confined = new ArrayDeque<>();

    private long submitted;
    private boolean departed;

    Target(
            DynamicWindow window,
            Pool pool,
            WindowStats stats,
            int rank,
            @Nullable SyncBlock syncBlock,
            @Nullable InFlightOps inFlight) {
        this.window = window;
        this.pool = pool;
        this.stats = stats;
        this.rank = rank;
        this.syncBlock = syncBlock;
        this.inFlight = inFlight;
    }

    /** Does an access by address, unless it would have to wait. Such an access needs no {@link Operation}. */
    boolean tryAtOnce(Operands operands, WindowRegion region, long offset, long bytes) {
        return isIdle()
                && region.isInReach()
                && bytes <= TURN_BYTES
                && !mayOverlap(operands)
                && tryAccess(operands, region, offset, 0, bytes);
    }

    /** A view in this rank's own window may overlap the bytes that it is put to, so it is packed first. */
    private boolean mayOverlap(Operands operands) {
        return inFlight == null && operands.gathers();
    }

    void submit(Operation operation) {
        operation.number = ++submitted;
        WindowRegion region = operation.region;
        if (region != null && inFlight != null && region.remote == null && region.descriptor.isAllocated()) {
            open(region);
        }
        if (unsent.isEmpty()
                && operation.bytes <= TURN_BYTES
                && !mayOverlap(operation.operands)
                && isInReach(operation)
                && trySend(operation)) {
            return;
        }
        if (region != null) {
            region.unlanded++;
            borrow(operation);
        }
        unsent.add(operation);
        borrowing.add(operation);
        unlanded.add(operation);
        send();
        forgetFinished();
    }

    /** Joins the queue for the member's lock. The result says whether it is held yet, until it has said so once. */
    BooleanSupplier requestLock(LockMode mode, int self) {
        if (departed) {
            return () -> false;
        }
        SyncBlock mapped = syncBlock;
        if (mapped != null) {
            long ticket = mapped.takeTicket();
            return () -> mapped.tryEnter(ticket, mode, self, window::wakePartners);
        }
        Operation request = Operation.onLock(OpCode.LOCK, mode);
        submit(request);
        return () -> request.hasLanded() && !departed;
    }

    @Boundary
    int poll() {
        int work = (inFlight == null ? 0 : inFlight.reap()) + send();
        forgetFinished();
        return work;
    }

    void onAnswer(long frame) {
        requireNonNull(inFlight).onAnswer(frame);
    }

    /** Marks this moment, for {@link #hasLanded} and {@link #hasFreedBuffers}. */
    long mark() {
        return submitted;
    }

    boolean hasLanded(long mark) {
        return unlanded.isEmpty() || unlanded.element().number > mark;
    }

    boolean hasFreedBuffers(long mark) {
        return borrowing.isEmpty() || borrowing.element().number > mark;
    }

    boolean isIdle() {
        return unlanded.isEmpty();
    }

    int piecesInFlight() {
        return inFlight == null ? 0 : inFlight.count();
    }

    /** The thread that must come back before some operation with a confined buffer can go on, if any. */
    @Nullable
    Thread confinedTo() {
        return confined.isEmpty() ? null : confined.element().owner;
    }

    /** The member is leaving. It no longer cares for the ends of epochs, nor for posts. */
    void onDeparture() {
        departed = true;
    }

    void abandon() {
        unsent.clear();
        borrowing.clear();
        unlanded.clear();
        confined.clear();
        if (inFlight != null) {
            inFlight.abandon();
        }
    }

    private void open(WindowRegion region) {
        PeerState partner = window.partner(rank);
        region.remote = partner.open(window.routes().keyOf(rank, region.descriptor.keys()));
        if (partner.endpoint().maps()) {
            region.reachAt(NativeAccess.ALL, region.remote.mappedAddress());
        }
    }

    /**
     * Keeps the buffers of an operation that outlasts its call. Allocated ones are held, and used by address. A view to
     * be put is packed into a block, which is freed with its attachment: once it has left, or when the window ends.
     */
    private void borrow(Operation operation) {
        Operands operands = operation.operands;
        boolean put = operands.opCode() == OpCode.PUT;
        Span span = null;
        if (operands.gathers()) {
            span = pool.allocate(operation.bytes).span().slice(0, operation.bytes);
        } else if (!operands.opCode().isAtomic() && operands.view() == null) {
            span = pool.retain(put ? operands.source() : operands.result());
        }
        if (span != null) {
            operation.pinned = window.attach(span);
            span.block().release();
            if (operands.gathers()) {
                operands.apply(NativeAccess.ALL, span.address(), false, 0, span.bytes());
            }
            MemorySegment memory = NativeAccess.ALL.asSlice(span.address(), span.bytes());
            operation.operands = put ? Operands.put(memory) : Operands.get(memory);
        } else if (operands.isConfined()) {
            operation.owner = Thread.currentThread();
            confined.add(operation);
        }
    }

    @CanIgnoreReturnValue
    @Boundary
    private int send() {
        int pieces = 0;
        for (long budget = TURN_BYTES; budget > 0 && !unsent.isEmpty(); pieces++) {
            Operation operation = unsent.element();
            long before = operation.sentBytes;
            if (!operation.isAccessible() || !trySend(operation)) {
                break;
            }
            budget -= Math.max(operation.sentBytes - before, LEAST_PIECE_BYTES);
            if (operation.sent) {
                unsent.remove();
            }
        }
        return pieces;
    }

    /** Sends an operation's next piece, if nothing holds it up. */
    private boolean trySend(Operation operation) {
        boolean inReach = isInReach(operation);
        long bytes = inReach
                ? Math.min(operation.bytes - operation.sentBytes, TURN_BYTES)
                : requireNonNull(inFlight).pieceBytes(operation);
        if (inFlight != null && inFlight.count() > 0 && mustWait(operation, bytes, inFlight)) {
            return false;
        }
        boolean pointless = departed && operation.region == null;
        if (pointless
                || (inReach
                        ? tryApply(operation, bytes)
                        : requireNonNull(inFlight).tryLaunch(operation, bytes))) {
            operation.advance(bytes);
            return true;
        }
        return false;
    }

    /** Transports keep no order, so a piece that must follow another stays here until that one has landed. */
    private boolean mustWait(Operation operation, long bytes, InFlightOps earlier) {
        if (operation.opCode().endsEpoch()) {
            return true;
        }
        if (operation.signalsWith(bytes)) {
            return operation.flying > 0 || earlier.isRaising(operation.counter);
        }
        boolean overlaps = operation.ordered && earlier.overlaps(operation, bytes);
        if (overlaps && !operation.heldForOrder) {
            operation.heldForOrder = true;
            stats.orderingWaits++;
        }
        return overlaps;
    }

    private boolean isInReach(Operation operation) {
        return operation.region == null ? syncBlock != null : operation.region.isInReach();
    }

    @Boundary
    private boolean tryApply(Operation operation, long bytes) {
        SyncBlock mapped = requireNonNull(syncBlock);
        WindowRegion region = operation.region;
        if (region != null && !tryAccess(operation.operands, region, operation.offset, operation.sentBytes, bytes)) {
            return false;
        }
        if (operation.signalsWith(bytes)) {
            mapped.raise(operation.counter, operation.value);
            if (inFlight != null) {
                inFlight.wakeTarget();
            }
        } else if (operation.opCode() == OpCode.UNLOCK) {
            mapped.leave(operation.mode, window::wakePartners);
        }
        return true;
    }

    private boolean tryAccess(Operands operands, WindowRegion region, long offset, long from, long bytes) {
        // A source that is held can be read by address, so the reduction's loop needs no checks.
        Block held =
                operands.update() != null && bytes >= Kernel.LEAST_PINNED_BYTES ? pool.hold(operands.source()) : null;
        boolean applied;
        try {
            applied = region.tryApply(requireNonNull(syncBlock), operands, held != null, offset + from, from, bytes);
        } finally {
            if (held != null) {
                held.release();
            }
        }
        if (applied && inFlight != null) {
            inFlight.countDirect(bytes);
        }
        return applied;
    }

    private void forgetFinished() {
        while (!confined.isEmpty() && confined.element().hasFreedBuffers()) {
            confined.remove();
        }
        while (!borrowing.isEmpty() && borrowing.element().hasFreedBuffers()) {
            Operation operation = borrowing.remove();
            if (operation.pinned != null) {
                window.detach(operation.pinned);
            }
        }
        while (!unlanded.isEmpty() && unlanded.element().hasLanded()) {
            WindowRegion region = unlanded.remove().region;
            if (region != null) {
                region.unlanded--;
            }
        }
    }
}
