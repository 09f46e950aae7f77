package dev.reprise.internal.coll;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ObjectArrays;
import dev.reprise.api.Blocks;
import dev.reprise.api.Collective;
import dev.reprise.internal.kernel.Copies;
import dev.reprise.internal.kernel.Kernel;
import dev.reprise.internal.kernel.Kernels;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.memory.NativeBuffer;
import dev.reprise.internal.memory.Pool;
import dev.reprise.internal.msg.MessageBuffer;
import dev.reprise.internal.schedule.Area;
import dev.reprise.internal.schedule.MessageSchedule;
import dev.reprise.internal.schedule.MessageSchedule.Move;
import dev.reprise.internal.schedule.MessageSchedule.Ref;
import org.jspecify.annotations.Nullable;

/** The send buffer, the receive buffer and the scratch of any collective but an exchange. */
final class BlockBuffers extends CallBuffers {

    private final CompiledCall compiled;
    private final MessageBuffer input = given[0];
    private final MessageBuffer output = given[1];
    private final CallScratch scratch;

    /** The places that depend on a call's blocks. */
    private Uneven[] uneven = {};

    private @Nullable Kernel kernel;
    private @Nullable NativeBuffer aligned;

    private record Uneven(Ref ref, Place place) {}

    BlockBuffers(Pool pool, CompiledCall compiled) {
        super(pool, 2);
        this.compiled = compiled;
        scratch = new CallScratch(pool, compiled.schedule.scratchBytes());
        kernel = compiled.builtInKernel;
    }

    @Override
    Place placeOf(Ref ref) {
        Place place = switch (ref.area()) {
            case INPUT -> new Place(input, compiled.input.offset() + ref.offset(), ref.bytes());
            case OUTPUT -> new Place(output, compiled.output.offset() + ref.offset(), ref.bytes());
            default -> new Place(scratch.buffer, ref.offset(), ref.bytes());
        };
        if (ref.block() != Ref.FIXED) {
            uneven = ObjectArrays.concat(uneven, new Uneven(ref, place));
        }
        return place;
    }

    @Override
    Mover moverOf(Move move) {
        Place result = placeOf(move.result());
        Place left = move.left() == null ? null : placeOf(move.left());
        if (move.reduces()) {
            return new Reduction(left, move.right() == null ? null : placeOf(move.right()), result);
        }
        return left == null ? new Mover.Delivery(result, 1) : new Copy(left, result);
    }

    @Override
    boolean set(Collective call) {
        if (compiled.input.used()) {
            input.set(call.send());
        }
        if (compiled.output.used()) {
            output.set(call.recv());
        }
        if (compiled.hasOwnOp()) {
            // A signature has only the name of a program's own operation, so its code comes from each call.
            kernel = Kernels.of(call.type(), call.op().orElseThrow());
        }
        if (compiled.vector) {
            placeBlocks(call);
        }
        return input.isConfined() || output.isConfined();
    }

    private void placeBlocks(Collective call) {
        Blocks sent = call.sent().orElse(null);
        Blocks received = call.received().orElse(null);
        int elementBytes = call.type().byteSize();
        long inputBytes = call.send().byteSize() - compiled.input.trimmedBytes();
        if (compiled.schedule.scratchBytes() == MessageSchedule.SIZE_OF_INPUT) {
            scratch.bytes = requireNonNull(sent).extent() * elementBytes;
            inputBytes = scratch.bytes;
        }
        for (Uneven each : uneven) {
            boolean written = each.ref.area() == Area.Kind.OUTPUT;
            if (each.ref.block() == Ref.WHOLE) {
                each.place.bytes = written ? call.recv().byteSize() - compiled.output.trimmedBytes() : inputBytes;
            } else {
                Blocks blocks = requireNonNull(written ? received : sent);
                each.place.offset = blocks.displacement(each.ref.block()) * elementBytes;
                each.place.bytes = blocks.count(each.ref.block()) * elementBytes;
            }
        }
    }

    @Override
    void makeScratch() {
        scratch.make();
    }

    @Override
    void release() {
        input.release();
        output.release();
        scratch.release();
        if (compiled.hasOwnOp()) {
            kernel = null;
            aligned = null;
        }
    }

    private static final class Copy extends Mover {
        private final Place source;

        Copy(Place source, Place result) {
            super(result, 1);
            this.source = source;
        }

        @Override
        void move(long position, long address, long bytes) {
            Copies.copy(source.segment(), source.at(position), result.segment(), result.at(position), bytes);
        }

        @Override
        boolean isConsistent() {
            return source.bytes == result.bytes;
        }
    }

    /** An operand that is null is the message. */
    private final class Reduction extends Mover {
        private final @Nullable Place left;
        private final @Nullable Place right;

        Reduction(@Nullable Place left, @Nullable Place right, Place result) {
            super(result, compiled.unitBytes);
            this.left = left;
            this.right = right;
        }

        @Override
        void move(long position, long address, long bytes) {
            long message = compiled.hasOwnOp() ? align(address, bytes) : address;
            if (bytes >= Kernel.LEAST_PINNED_BYTES) {
                input.pin();
                output.pin();
            }
            requireNonNull(kernel)
                    .combine(
                            left == null ? NativeAccess.ALL : left.segment(),
                            left == null ? message : left.at(position),
                            right == null ? NativeAccess.ALL : right.segment(),
                            right == null ? message : right.at(position),
                            result.segment(),
                            result.at(position),
                            bytes);
        }

        @Override
        boolean isConsistent() {
            return (left == null || left.bytes == result.bytes) && (right == null || right.bytes == result.bytes);
        }

        /** A program's own code may use layouts that need alignment, which a socket's buffer lacks. */
        private long align(long address, long bytes) {
            if (address % Long.BYTES == 0) {
                return address;
            }
            aligned = aligned == null || aligned.bytes() < bytes ? new NativeBuffer(bytes) : aligned;
            Copies.copy(address, aligned.address(), bytes);
            return aligned.address();
        }
    }
}
