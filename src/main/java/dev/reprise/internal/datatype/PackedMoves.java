package dev.reprise.internal.datatype;

import dev.reprise.internal.kernel.Scaling;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.memory.NativeBuffer;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Makes the moves of one plan or call that has an {@link Arithmetic}. Both executors bind their steps here, which is
 * why they get the same bits. The moves share their working memory, so they must run one at a time.
 */
public final class PackedMoves {
    /** What cannot be used where it lies goes through pieces of this size, which stay in the nearest cache. */
    private static final long PIECE_BYTES = 4 << 10;

    private final Arithmetic arithmetic;
    private final long pieceBytes;

    /** A piece for each operand. The result uses the left one. */
    private final NativeBuffer pieces;

    /** A program's own code may use layouts that need alignment, which a socket's buffer lacks. */
    private final long alignmentMask;

    private final PackedBuffer input;
    private final PackedBuffer output;
    private final @Nullable WideSum wideSum;

    /** Takes the program's buffers, which may be one. */
    public PackedMoves(Arithmetic arithmetic, PackedBuffer send, PackedBuffer recv) {
        this.arithmetic = arithmetic;
        int unitBytes = arithmetic.wireType().byteSize() * arithmetic.op().width();
        pieceBytes = Math.ceilDiv(PIECE_BYTES, unitBytes) * unitBytes;
        pieces = new NativeBuffer(2 * pieceBytes);
        alignmentMask =
                arithmetic.op().combiner().isEmpty() ? 0 : Math.min(Long.BYTES, Integer.lowestOneBit(unitBytes)) - 1;
        wideSum = arithmetic.wide() ? new WideSum(arithmetic, pieceBytes) : null;
        if (arithmetic.narrows()) {
            HalfConverter piece = new HalfConverter(arithmetic.wireType(), pieceBytes);
            input = new NarrowedBuffer(send, piece);
            output = new NarrowedBuffer(recv, piece);
        } else {
            input = arithmetic.convertsInput()
                    ? new ScaledBuffer(send, Scaling.times(arithmetic.type(), arithmetic.factor(), pieceBytes))
                    : send;
            output = recv;
        }
    }

    /** The send buffer, as the schedule sees it. */
    public PackedBuffer input() {
        return input;
    }

    /** The receive buffer, as the schedule sees it. */
    public PackedBuffer output() {
        return output;
    }

    public PackedMove copy(PackedBuffer from, PackedBuffer to) {
        return (fromAt, _, toAt, _, bytes) -> {
            for (long done = 0; done < bytes; ) {
                done += copyPiece(from, fromAt + done, to, toAt + done, bytes - done);
            }
        };
    }

    /** A rank's reductions must be bound in the order of its schedule. */
    public PackedMove reduce(PackedBuffer left, PackedBuffer right, PackedBuffer out) {
        if (wideSum != null) {
            return wideSum.nextStep(left, right, out);
        }
        return (leftAt, rightAt, outAt, _, bytes) -> {
            for (long done = 0; done < bytes; ) {
                done += reducePiece(left, leftAt + done, right, rightAt + done, out, outAt + done, bytes - done);
            }
        };
    }

    /** What turns the whole output from a sum into a mean once the schedule is through, if anything has to. */
    public @Nullable PackedMove finish() {
        return wideSum != null || arithmetic.divisor() == 1
                ? null
                : copy(
                        new ScaledBuffer(output, Scaling.over(arithmetic.type(), arithmetic.divisor(), pieceBytes)),
                        output);
    }

    /** Says where the {@link Arithmetic#sumBytes} are. */
    public void placeSums(MemorySegment in, long at) {
        if (wideSum != null) {
            wideSum.sums.place(in, at);
        }
    }

    /** Returns how many bytes it has copied. */
    private long copyPiece(PackedBuffer from, long fromAt, PackedBuffer to, long toAt, long most) {
        long bytes = Math.min(most, to.seek(toAt));
        if (to.segment != null) {
            from.read(fromAt, to.segment, to.offset, bytes);
            return bytes;
        }
        bytes = Math.min(bytes, from.seek(fromAt));
        if (from.segment != null) {
            to.write(toAt, from.segment, from.offset, bytes);
            return bytes;
        }
        bytes = Math.min(bytes, pieceBytes);
        from.read(fromAt, NativeAccess.ALL, pieces.address(), bytes);
        to.write(toAt, NativeAccess.ALL, pieces.address(), bytes);
        return bytes;
    }

    /** Returns how many bytes it has combined. The three may be one buffer, so each seek is used before the next. */
    private long reducePiece(
            PackedBuffer left, long leftAt, PackedBuffer right, long rightAt, PackedBuffer out, long outAt, long most) {
        long bytes = Math.min(most, left.seek(leftAt));
        MemorySegment lefts = inPlace(left);
        long l = lefts == null ? pieces.address() : left.offset;
        bytes = Math.min(bytes, right.seek(rightAt));
        MemorySegment rights = inPlace(right);
        long r = rights == null ? pieces.address() + pieceBytes : right.offset;
        bytes = Math.min(bytes, out.seek(outAt));
        MemorySegment results = inPlace(out);
        long o = results == null ? pieces.address() : out.offset;
        if (lefts == null || rights == null || results == null) {
            bytes = Math.min(bytes, pieceBytes);
        }
        if (lefts == null) {
            left.read(leftAt, NativeAccess.ALL, l, bytes);
        }
        if (rights == null) {
            right.read(rightAt, NativeAccess.ALL, r, bytes);
        }
        arithmetic.kernel().combine(orAll(lefts), l, orAll(rights), r, orAll(results), o, bytes);
        if (results == null) {
            out.write(outAt, NativeAccess.ALL, o, bytes);
        }
        return bytes;
    }

    /** The segment in which the kernel can use what was just sought, if there is one. */
    private @Nullable MemorySegment inPlace(PackedBuffer buffer) {
        return (buffer.offset & alignmentMask) == 0 ? buffer.segment : null;
    }

    private static MemorySegment orAll(@Nullable MemorySegment segment) {
        return segment == null ? NativeAccess.ALL : segment;
    }
}
