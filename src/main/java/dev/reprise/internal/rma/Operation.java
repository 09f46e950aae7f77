package dev.reprise.internal.rma;

import dev.reprise.api.LockMode;
import dev.reprise.internal.exposure.Attachment;
import org.jspecify.annotations.Nullable;

/**
 * One thing that an origin asks of a target. It leaves piece by piece; then it gives back its buffers; then it has
 * landed.
 */
final class Operation {
    /** As a counter: the operation raises none. */
    static final long SILENT = -1;

    /** Stands for any access that was over within its call. Nothing writes to it. */
    static final Operation LANDED = raising(OpCode.SIGNAL, SILENT, 0);

    static {
        LANDED.advance(0);
    }

    final @Nullable WindowRegion region;
    final long offset;
    final long bytes;
    Operands operands;

    /** Where on the target's {@link SyncBlock} it raises {@link #value}, once its data is whole. */
    long counter = SILENT;

    long value;
    LockMode mode = LockMode.SHARED;

    /** Whether it waits for the earlier atomic accesses that it overlaps. */
    boolean ordered;

    /** Its place among the operations on its target. */
    long number;

    /** Its buffer, if a transport can take that as it is. */
    @Nullable
    Attachment pinned;

    /** The one thread that may touch its buffers, if they are confined. */
    @Nullable
    Thread owner;

    long sentBytes;
    boolean sent;
    boolean heldForOrder;

    /** Pieces on their way, and those among them that still use the buffers. */
    int flying;

    int borrowing;

    Operation(Operands operands, @Nullable WindowRegion region, long offset) {
        this.operands = operands;
        this.region = region;
        this.offset = offset;
        this.bytes = operands.bytes();
    }

    static Operation raising(OpCode opCode, long counter, long value) {
        Operation operation = new Operation(Operands.only(opCode), null, 0);
        operation.counter = counter;
        operation.value = value;
        return operation;
    }

    static Operation onLock(OpCode opCode, LockMode mode) {
        Operation operation = new Operation(Operands.only(opCode), null, 0);
        operation.mode = mode;
        return operation;
    }

    OpCode opCode() {
        return operands.opCode();
    }

    /** Whether its next piece, of so many bytes, carries its signal. */
    boolean signalsWith(long pieceBytes) {
        return counter != SILENT && sentBytes + pieceBytes == bytes;
    }

    void advance(long pieceBytes) {
        sentBytes += pieceBytes;
        sent = sentBytes == bytes;
    }

    boolean isAccessible() {
        return owner == null || owner.equals(Thread.currentThread());
    }

    boolean hasFreedBuffers() {
        return sent && borrowing == 0;
    }

    boolean hasLanded() {
        return sent && flying == 0;
    }
}
