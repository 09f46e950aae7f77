package dev.reprise.internal.coll;

import dev.reprise.api.Collective;
import dev.reprise.api.View;
import dev.reprise.internal.datatype.Arithmetic;
import dev.reprise.internal.datatype.FlatBuffer;
import dev.reprise.internal.datatype.MapCopier;
import dev.reprise.internal.datatype.PackedBuffer;
import dev.reprise.internal.datatype.PackedMove;
import dev.reprise.internal.datatype.PackedMoves;
import dev.reprise.internal.datatype.TensorBuffer;
import dev.reprise.internal.datatype.Typemap;
import dev.reprise.internal.memory.Pool;
import dev.reprise.internal.msg.MessageBuffer;
import dev.reprise.internal.plan.CollectiveArgs;
import dev.reprise.internal.plan.TensorArgs;
import dev.reprise.internal.schedule.Area;
import dev.reprise.internal.schedule.MessageSchedule.Move;
import dev.reprise.internal.schedule.MessageSchedule.Ref;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The buffers of a reduction that has an {@link Arithmetic}. Its schedule is written in packed bytes, so its places
 * are positions in a {@link PackedBuffer}. What the program gives is its tensors, or else its two buffers.
 */
final class PackedCallBuffers extends CallBuffers {
    private final CompiledCall compiled;
    private final Recipe recipe;
    private final PackedMoves moves;
    private final CallScratch scratch;
    private final @Nullable TensorBuffer tensors;
    private final FlatBuffer send = new FlatBuffer();
    private final FlatBuffer recv = new FlatBuffer();
    private final FlatBuffer work = new FlatBuffer();
    private final FlatBuffer addresses = new FlatBuffer();

    /** What messages are sent from, if that is not the memory as it lies. */
    private final MessageBuffer packedInput;

    private final MessageBuffer packedOutput;
    private final MapCopier inputPacker;
    private final MapCopier outputPacker;

    /**
     * What a compiled call keeps of its arguments.
     *
     * @param tensors for each tensor that is not empty, its place in the call's list; null if it has two buffers
     */
    @SuppressWarnings("ArrayRecordComponent")
    record Recipe(Arithmetic arithmetic, long outputBytes, int @Nullable [] tensors, List<Typemap> maps) {
        static Recipe of(CollectiveArgs call, Arithmetic arithmetic) {
            long outputBytes = call.shape().output().bytes();
            TensorArgs given = call.tensors();
            if (given == null) {
                return new Recipe(arithmetic, outputBytes, null, List.of());
            }
            int[] indices =
                    given.tensors().stream().mapToInt(TensorArgs.Tensor::index).toArray();
            return new Recipe(arithmetic, outputBytes, indices, given.maps());
        }
    }

    PackedCallBuffers(Pool pool, CompiledCall compiled, Recipe recipe) {
        super(pool, recipe.tensors == null ? 2 : recipe.tensors.length);
        this.compiled = compiled;
        this.recipe = recipe;
        scratch = new CallScratch(pool, compiled.schedule.scratchBytes());
        tensors = recipe.tensors == null ? null : new TensorBuffer(recipe.maps);
        moves = tensors == null
                ? new PackedMoves(recipe.arithmetic, send, recv)
                : new PackedMoves(recipe.arithmetic, tensors, tensors);
        packedInput = new MessageBuffer(pool);
        packedOutput = new MessageBuffer(pool);
        inputPacker = moves.input().packing();
        outputPacker = moves.output().packing();
    }

    @Override
    Place placeOf(Ref ref) {
        MessageBuffer buffer = switch (ref.area()) {
            case INPUT -> liesAsItIs(ref) ? given[0] : packedInput;
            case OUTPUT -> liesAsItIs(ref) ? given[1] : packedOutput;
            default -> scratch.buffer;
        };
        return new Place(buffer, ref.offset(), ref.bytes());
    }

    /** Peers and transports may then move it themselves. */
    private boolean liesAsItIs(Ref ref) {
        return packedBufferOf(ref) instanceof FlatBuffer;
    }

    @Override
    Mover moverOf(Move move) {
        Ref result = move.result();
        PackedBuffer left = packedBufferOf(move.left());
        PackedBuffer out = packedBufferOf(result);
        if (move.reduces()) {
            // The partial sums lie behind the schedule's own scratch.
            long sumBytes = recipe.arithmetic.sumBytes(result.bytes());
            scratch.bytes = Math.max(scratch.bytes, compiled.schedule.scratchBytes() + sumBytes);
            return new Packed(moves.reduce(left, packedBufferOf(move.right()), out), move.left(), move.right(), result);
        }
        return move.left() == null && liesAsItIs(result)
                ? new Mover.Delivery(placeOf(result), compiled.unitBytes)
                : new Packed(moves.copy(left, out), move.left(), null, result);
    }

    @Override
    @Nullable
    Mover finish() {
        PackedMove move = recipe.outputBytes == 0 ? null : moves.finish();
        Ref all = new Ref(Area.Kind.OUTPUT, Ref.FIXED, 0, recipe.outputBytes);
        return move == null ? null : new Packed(move, all, null, all);
    }

    /** An operand that is null is a message. */
    private PackedBuffer packedBufferOf(@Nullable Ref ref) {
        if (ref == null) {
            return addresses;
        }
        return switch (ref.area()) {
            case INPUT -> moves.input();
            case OUTPUT -> moves.output();
            default -> work;
        };
    }

    @Override
    boolean set(Collective call) {
        int[] indices = recipe.tensors;
        if (indices == null) {
            given[0].set(call.send());
            given[1].set(compiled.output.used() ? call.recv() : MemorySegment.NULL);
        } else {
            List<View> views = call.tensors().orElseThrow();
            for (int i = 0; i < indices.length; i++) {
                given[i].set(views.get(indices[i]).memory());
            }
        }
        pin();
        placeGiven();
        // All confined memory is the calling thread's, so any one piece tells a send which thread may pack it.
        MemorySegment confined = MemorySegment.NULL;
        for (MessageBuffer buffer : given) {
            confined = buffer.isConfined() ? buffer.segment() : confined;
        }
        packedInput.set(confined, inputPacker);
        packedOutput.set(confined, outputPacker);
        return packedInput.isConfined();
    }

    private void placeGiven() {
        if (tensors == null) {
            send.place(given[0].segment(), given[0].base());
            recv.place(given[1].segment(), given[1].base());
        } else {
            for (int i = 0; i < given.length; i++) {
                tensors.place(i, given[i].segment(), given[i].base());
            }
        }
    }

    @Override
    void makeScratch() {
        scratch.make();
        work.place(scratch.buffer.segment(), scratch.buffer.base());
        moves.placeSums(scratch.buffer.segment(), scratch.buffer.base() + compiled.schedule.scratchBytes());
    }

    @Override
    void release() {
        for (MessageBuffer buffer : given) {
            buffer.release();
        }
        placeGiven();
        packedInput.release();
        packedOutput.release();
        scratch.release();
    }

    private final class Packed extends Mover {
        private final PackedMove move;
        private final @Nullable Ref left;
        private final @Nullable Ref right;

        Packed(PackedMove move, @Nullable Ref left, @Nullable Ref right, Ref result) {
            super(placeOf(result), compiled.unitBytes);
            this.move = move;
            this.left = left;
            this.right = right;
        }

        @Override
        void move(long position, long address, long bytes) {
            move.apply(
                    left == null ? address : left.offset() + position,
                    right == null ? address : right.offset() + position,
                    result.offset + position,
                    position,
                    bytes);
        }
    }
}
