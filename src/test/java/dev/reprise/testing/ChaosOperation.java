package dev.reprise.testing;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.reprise.internal.kernel.Copies;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.transport.Completion;
import dev.reprise.testing.ChaosMemory.Part;
import dev.reprise.testing.ChaosNetwork.Kind;
import dev.reprise.testing.ChaosNetwork.Stage;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/**
 * One operation on its way: queued, in flight piece by piece, landed. Polls at either end move it, as a fabric needs no
 * help from the target, but only its origin touches the {@link Completion}.
 */
final class ChaosOperation {
    private static final int LONGEST_DELAY_POLLS = 4;
    private static final int MOST_PIECES = 3;
    private static final long LARGEST_BUFFERED_BYTES = 1 << 20;

    private record Piece(long offset, long bytes) {}

    private final ChaosNetwork network;
    private final SplittableRandom random;
    private final ChaosTransport origin;
    private final ChaosTransport target;
    private final Kind kind;
    private final Completion completion;
    private final List<Piece> pieces = new ArrayList<>();

    private Part from;
    private Part to;
    private Part counter;
    private long value;
    private byte[] message;
    private List<ChaosOperation> awaited = List.of();

    /** Null once it has landed or been dropped. */
    private Stage stage = Stage.QUEUED;

    private int delay;
    private MemorySegment buffered;
    private boolean sourceFree;
    private boolean reportedLocally;
    private boolean finished;

    ChaosOperation(ChaosTransport origin, ChaosTransport target, Kind kind, Completion completion) {
        this.network = origin.network();
        this.random = origin.random();
        this.origin = origin;
        this.target = target;
        this.kind = kind;
        this.completion = completion;
        this.delay = nextDelay();
    }

    ChaosOperation copying(Part from, Part to) {
        this.from = from;
        this.to = to;
        long offset = 0;
        for (int left = 1 + random.nextInt(MOST_PIECES); left > 0; left--) {
            long bytes = left == 1 ? from.bytes() - offset : random.nextLong(Math.max(0, from.bytes() - offset) + 1);
            pieces.add(random.nextInt(pieces.size() + 1), new Piece(offset, bytes));
            offset += bytes;
        }
        return this;
    }

    ChaosOperation signalling(Part counter, long value) {
        this.counter = counter;
        this.value = value;
        return this;
    }

    ChaosOperation carrying(byte[] message) {
        this.message = message;
        return this;
    }

    ChaosOperation after(List<ChaosOperation> awaited) {
        this.awaited = awaited;
        return this;
    }

    Kind kind() {
        return kind;
    }

    Stage stage() {
        return stage;
    }

    ChaosTransport target() {
        return target;
    }

    boolean isFinished() {
        return finished;
    }

    boolean writesTarget() {
        return kind == Kind.PUT || kind == Kind.PUT_SIGNAL || kind == Kind.SIGNAL;
    }

    boolean isUsing(ChaosMemory memory) {
        return !sourceFree && Stream.of(from, to, counter).anyMatch(p -> p != null && p.memory() == memory);
    }

    long bytes() {
        return message != null ? message.length : from != null ? from.bytes() : 0;
    }

    /** Checks what the origin can know at once, and drops the operation if it is at fault. */
    void begin() {
        completion.begin();
        if (counter != null && counter.address() % Long.BYTES != 0) {
            violate("the counter at " + counter.offset() + " is misaligned");

        } else if (from != null) {
            isSound(kind == Kind.GET ? to : from);
        }
    }

    /** One poll at the origin. Returns whether anything happened, be it only that time passed. */
    boolean stepAtOrigin() {
        boolean moved = isCalledBack() ? drop() : stage == Stage.QUEUED ? leave() : fly();
        return report() || moved;
    }

    /** One poll at either end. */
    boolean fly() {
        if (stage != Stage.IN_FLIGHT || isHeld()) {
            return false;
        }
        if (target.hasShutOut(origin.rank())) {
            // As on a dead wire: the source comes free, but no answer comes until the origin gives up too.
            sourceFree |= kind != Kind.GET && kind != Kind.FLUSH;
            return false;
        }
        if (awaited.stream().anyMatch(earlier -> earlier.stage != null)) {
            return false;
        }
        while (stage != null && delay-- == 0) {
            delay = random.nextInt(2);
            if (pieces.isEmpty()) {
                land();
            } else {
                copy(pieces.removeLast());
            }
        }
        return true;
    }

    /** Ends it with no further effect. */
    void abandon() {
        drop();
        delay = 0;
        report();
    }

    private boolean isCalledBack() {
        if (stage == null || kind == Kind.FLUSH || !completion.isWithdrawn()) {
            return false;
        }
        // The later pieces of a transfer whose source is still in use may be fragments that wait at the origin.
        return stage == Stage.QUEUED || (!sourceFree && pieces.size() > 1 && !isHeld());
    }

    private boolean leave() {
        if (isHeld()) {
            return false;
        }
        if (delay-- > 0) {
            return true;
        }
        stage = Stage.IN_FLIGHT;
        delay = nextDelay();
        // Either the source is free long before the data lands, or it is read at the last moment.
        if (writesTarget() && bytes() <= LARGEST_BUFFERED_BYTES && random.nextBoolean()) {
            if (from != null && isSound(from)) {
                buffered = MemorySegment.ofArray(
                        NativeAccess.ALL.asSlice(from.address(), from.bytes()).toArray(JAVA_BYTE));
            }
            sourceFree = true;
        }
        fly();
        return true;
    }

    private void copy(Piece piece) {
        if (!isSound(to)) {
            return;
        }
        if (buffered != null) {
            MemorySegment.copy(buffered, piece.offset, NativeAccess.ALL, to.address() + piece.offset, piece.bytes);
        } else if (isSound(from)) {
            Copies.copy(from.address() + piece.offset, to.address() + piece.offset, piece.bytes);
        }
    }

    private void land() {
        if (counter != null && isSound(counter) && NativeAccess.get(counter.address()) < value) {
            // Pairs with the acquire by whoever waits for the counter.
            NativeAccess.setRelease(counter.address(), value);
        }
        if (message != null) {
            target.receive(origin.rank(), message.clone());
        }
        drop();
    }

    private boolean drop() {
        stage = null;
        sourceFree = true;
        awaited = List.of();
        delay = random.nextInt(2);
        return true;
    }

    private boolean report() {
        if (stage == null && delay-- > 0) {
            return true;
        }
        boolean news = sourceFree && !reportedLocally;
        if (news) {
            reportedLocally = true;
            completion.localDone();
        }
        if (stage == null) {
            finished = true;
            completion.remoteDone();
        }
        return news || finished;
    }

    private boolean isSound(Part part) {
        String fault = part.fault();
        if (fault != null) {
            violate(fault);
        }
        return fault == null;
    }

    private void violate(String fault) {
        network.violate(kind + " by rank " + origin.rank() + " on rank " + target.rank() + ": " + fault);
        drop();
    }

    private boolean isHeld() {
        return network.isHeld(stage, origin.rank(), target.rank());
    }

    private int nextDelay() {
        return random.nextBoolean() ? 0 : 1 + random.nextInt(LONGEST_DELAY_POLLS);
    }
}
