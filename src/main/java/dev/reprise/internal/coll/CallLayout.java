package dev.reprise.internal.coll;

import static java.util.Objects.requireNonNull;

import dev.reprise.api.Blocks;
import dev.reprise.api.Collective;
import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.schedule.Area;
import dev.reprise.internal.schedule.MessageSchedule;
import dev.reprise.internal.schedule.MessageSchedule.Move;
import dev.reprise.internal.schedule.MessageSchedule.Ref;
import dev.reprise.internal.wire.Hashes;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Where each {@link Ref} of a call's schedule lies in its buffer. One object serves calls in turn. */
final class CallLayout {

    private final Side input = new Side();
    private final Side output = new Side();
    private final Side scratch = new Side();
    private int elementBytes;

    private static final class Side {
        long offset;
        long bytes;

        @Nullable
        Blocks blocks;

        void set(CompiledCall.Part part, MemorySegment memory, @Nullable Blocks given) {
            offset = part.offset();
            blocks = part.hasBlocks() ? given : null;
            bytes = part.used() ? memory.byteSize() - part.trimmedBytes() : 0;
        }

        long bytesOf(int block, int elementBytes) {
            return block == Ref.WHOLE || blocks == null ? bytes : blocks.count(block) * elementBytes;
        }
    }

    void set(Collective call, CompiledCall compiled) {
        elementBytes = call.type().byteSize();
        input.set(compiled.input, call.send(), call.sent().orElse(null));
        output.set(compiled.output, call.recv(), call.received().orElse(null));
    }

    /** Takes a schedule's {@code scratchBytes}, and returns how many they are in this call. */
    long layScratch(long wanted) {
        scratch.bytes = wanted;
        if (wanted == MessageSchedule.SIZE_OF_INPUT) {
            scratch.blocks = requireNonNull(input.blocks);
            scratch.bytes = scratch.blocks.extent() * elementBytes;
            input.bytes = scratch.bytes;
        }
        return scratch.bytes;
    }

    @Boundary
    long offsetOf(Ref ref) {
        Side side = side(ref);
        if (ref.block() < 0) {
            return side.offset + ref.offset();
        }
        return requireNonNull(side.blocks).displacement(ref.block()) * elementBytes;
    }

    @Boundary
    long bytesOf(Ref ref) {
        return ref.block() == Ref.FIXED ? ref.bytes() : side(ref).bytesOf(ref.block(), elementBytes);
    }

    /** In a vector collective, a rank can disagree with itself. */
    boolean sizesAgree(Move move) {
        long bytes = bytesOf(move.result());
        return (move.left() == null || bytesOf(move.left()) == bytes)
                && (move.right() == null || bytesOf(move.right()) == bytes);
    }

    /** Where each rank sends every other a block: a sum that is 0 over all ranks if every pair agrees. */
    long balance(int rank, int size) {
        long balance = 0;
        for (int peer = 0; peer < size; peer++) {
            balance += Hashes.ofTransfer(rank, peer, input.bytesOf(peer, elementBytes))
                    - Hashes.ofTransfer(peer, rank, output.bytesOf(peer, elementBytes));
        }
        return balance;
    }

    private Side side(Ref ref) {
        return ref.area() == Area.Kind.OUTPUT ? output : ref.area() == Area.Kind.INPUT ? input : scratch;
    }
}
