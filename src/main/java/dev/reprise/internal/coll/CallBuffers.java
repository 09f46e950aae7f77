package dev.reprise.internal.coll;

import static java.util.Objects.requireNonNull;

import dev.reprise.api.Blocks;
import dev.reprise.api.Collective;
import dev.reprise.api.Datatype;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.memory.Pool;
import dev.reprise.internal.msg.MessageBuffer;
import dev.reprise.internal.schedule.Area;
import dev.reprise.internal.schedule.MessageSchedule;
import dev.reprise.internal.schedule.MessageSchedule.Ref;
import dev.reprise.internal.wire.Hashes;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** The memory of one call, and where each {@link Ref} of its schedule lies in it. One object serves calls in turn. */
final class CallBuffers {
    /** Scratch up to this size is kept for the next call. More comes from the pool, where peers can read it. */
    private static final long MOST_KEPT_BYTES = 16 << 10;

    private final Pool pool;
    private final Side input;
    private final Side output;
    private final Side scratch;
    private MemorySegment kept = MemorySegment.NULL;
    private int elementBytes;

    private static final class Side {
        final MessageBuffer buffer;
        long offset;
        long bytes;

        @Nullable
        Blocks blocks;

        Side(Pool pool) {
            buffer = new MessageBuffer(pool);
        }

        void set(CompiledCall.Part part, MemorySegment memory, Datatype type, @Nullable Blocks given) {
            buffer.set(part.used() ? memory : MemorySegment.NULL, type);
            offset = part.offset();
            blocks = part.hasBlocks() ? given : null;
            bytes = part.used() ? memory.byteSize() - part.trimmedBytes() : 0;
        }
    }

    CallBuffers(Pool pool) {
        this.pool = pool;
        input = new Side(pool);
        output = new Side(pool);
        scratch = new Side(pool);
    }

    void set(Collective call, CompiledCall compiled) {
        elementBytes = call.type().byteSize();
        input.set(compiled.input, call.send(), call.type(), call.sent().orElse(null));
        output.set(compiled.output, call.recv(), call.type(), call.received().orElse(null));
    }

    /** Holds allocated memory, so that it outlasts its arena. */
    void pin() {
        input.buffer.pin();
        output.buffer.pin();
    }

    void makeScratch(long wanted) {
        long bytes = wanted;
        if (wanted == MessageSchedule.SIZE_OF_INPUT) {
            scratch.blocks = requireNonNull(input.blocks);
            bytes = scratch.blocks.extent() * elementBytes;
            input.bytes = bytes;
        }
        scratch.bytes = bytes;
        if (bytes > MOST_KEPT_BYTES) {
            scratch.buffer.set(pool.allocate(bytes));
        } else if (bytes > 0) {
            kept = kept.byteSize() < bytes ? Arena.ofAuto().allocate(bytes, NativeAccess.LINE_PAIR) : kept;
            scratch.buffer.set(kept, Datatype.BYTE);
        }
    }

    MessageBuffer bufferOf(Ref ref) {
        return side(ref).buffer;
    }

    long offsetOf(Ref ref) {
        Side side = side(ref);
        if (ref.block() < 0) {
            return side.offset + ref.offset();
        }
        return requireNonNull(side.blocks).displacement(ref.block()) * elementBytes;
    }

    long bytesOf(Ref ref) {
        return ref.block() == Ref.FIXED ? ref.bytes() : bytesOf(side(ref), ref.block());
    }

    private long bytesOf(Side side, int block) {
        return block == Ref.WHOLE || side.blocks == null ? side.bytes : side.blocks.count(block) * elementBytes;
    }

    /** Where each rank sends every other a block: a sum that is 0 over all ranks if every pair agrees. */
    long balance(int rank, int size) {
        long balance = 0;
        for (int peer = 0; peer < size; peer++) {
            balance += Hashes.ofTransfer(rank, peer, bytesOf(input, peer))
                    - Hashes.ofTransfer(peer, rank, bytesOf(output, peer));
        }
        return balance;
    }

    boolean isConfined() {
        return input.buffer.isConfined() || output.buffer.isConfined();
    }

    boolean isAccessible() {
        return input.buffer.isAccessible() && output.buffer.isAccessible();
    }

    void checkThread(String work) {
        input.buffer.checkThread(work);
        output.buffer.checkThread(work);
    }

    void release() {
        input.buffer.release();
        output.buffer.release();
        scratch.buffer.release();
    }

    private Side side(Ref ref) {
        return ref.area() == Area.Kind.OUTPUT ? output : ref.area() == Area.Kind.INPUT ? input : scratch;
    }
}
