package dev.reprise.internal.coll;

import dev.reprise.api.Blocks;
import dev.reprise.api.Collective;
import dev.reprise.api.Datatype;
import dev.reprise.api.Op;
import dev.reprise.api.Sync;
import dev.reprise.internal.comm.Signature;
import dev.reprise.internal.kernel.Kernel;
import dev.reprise.internal.kernel.Kernels;
import dev.reprise.internal.msg.MessageBuffer;
import dev.reprise.internal.plan.BufferLayout;
import dev.reprise.internal.plan.CollectiveArgs;
import dev.reprise.internal.schedule.MessageLowering;
import dev.reprise.internal.schedule.MessageSchedule;
import dev.reprise.internal.schedule.MessageSchedule.Move;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What was learned from checking and compiling one call, and serves any later one that {@linkplain #fits fits}. It is
 * immutable but for its {@link #shortRun}, and holds none of the user's buffers or code.
 */
final class CompiledCall {
    private static final long APART = Long.MIN_VALUE;

    final MessageSchedule schedule;
    final Signature signature;
    final long hash;
    final Datatype type;
    final @Nullable Kernel builtInKernel;
    final int unitBytes;
    final Part input;
    final Part output;

    /** Whether its blocks are uneven, and may differ from call to call. */
    final boolean vector;

    /** Whether every rank sends every other one block, so that each can add up all balances. */
    final boolean balanced;

    final String label;

    /** Whether a {@link ShortRun} can run it, if its messages are small. */
    final boolean mayBeShort;

    /** By round, the moves of all its lanes, with the local copies first. */
    final Move[][] shortMoves;

    /** Made at the first call that may go that way. Guarded by the lock. */
    @Nullable
    ShortRun shortRun;

    private final Collective.Kind kind;
    private final int root;
    private final Optional<String> name;
    private final Optional<String> algorithm;
    private final @Nullable Op builtInOp;
    private final @Nullable String ownOp;
    private final boolean writesOutput;
    private final int ranks;
    private final long sendBytes;
    private final long recvBytes;
    private final long shift;

    /** An allreduce of arrays may have another schedule. */
    private final boolean sendsNative;

    /**
     * How a buffer of the call is used. In place, the part that counts may be a block of it.
     *
     * @param trimmedBytes how much shorter that part is than the buffer
     */
    record Part(boolean used, boolean hasBlocks, long offset, long trimmedBytes) {
        static Part of(BufferLayout.Side side, MemorySegment given) {
            long bytes = side.memory().byteSize();
            return new Part(
                    side.isUsed(),
                    side.blocks() != null,
                    bytes == 0 ? 0 : side.memory().address() - given.address(),
                    given.byteSize() - bytes);
        }
    }

    CompiledCall(CollectiveArgs call, MessageSchedule schedule, int ranks) {
        Collective collective = call.collective();
        this.schedule = schedule;
        this.ranks = ranks;
        signature = call.signature("run");
        hash = signature.hash();
        unitBytes = call.unitBytes();
        input = Part.of(call.layout().input(), collective.send());
        output = Part.of(call.layout().output(), collective.recv());
        kind = collective.kind();
        vector = isVector(kind);
        balanced = vector && !MessageLowering.isRooted(kind);
        label = collective.toString();
        type = collective.type();
        root = collective.root();
        name = collective.name();
        algorithm = collective.algorithm();
        builtInOp = collective.op().filter(op -> op.combiner().isEmpty()).orElse(null);
        ownOp = describeOwn(collective.op().orElse(null));
        builtInKernel = builtInOp == null ? null : call.kernel();
        writesOutput = !call.isBroadcastRoot();
        sendBytes = collective.send().byteSize();
        recvBytes = collective.recv().byteSize();
        shift = shiftOf(collective);
        sendsNative = collective.send().isNative();
        shortMoves = Arrays.stream(schedule.rounds())
                .map(round -> Arrays.stream(round.lanes())
                        .flatMap(Arrays::stream)
                        .sorted(Comparator.comparing(move -> !move.isLocalCopy()))
                        .toArray(Move[]::new))
                .toArray(Move[][]::new);
        mayBeShort = schedule.scratchBytes() == 0
                && ownOp == null
                && Arrays.stream(schedule.rounds())
                        .flatMap(round -> Arrays.stream(round.sends()))
                        .noneMatch(MessageSchedule.Post::reduced)
                && Arrays.stream(shortMoves).allMatch(CompiledCall::hearsEachPeerOnce);
    }

    private static boolean hearsEachPeerOnce(Move[] round) {
        int[] peers = Arrays.stream(round)
                .mapToInt(Move::peer)
                .filter(peer -> peer != MessageSchedule.LOCAL)
                .toArray();
        return Arrays.stream(peers).distinct().count() == peers.length;
    }

    /** The same for calls that may fit each other. */
    static int hashOf(Collective call) {
        long sizes = isVector(call.kind())
                ? 0
                : call.send().byteSize() * 31 + call.recv().byteSize();
        Op op = call.op().orElse(null);
        long rest = call.kind().ordinal()
                + 17L * call.type().ordinal()
                + 257L * call.root()
                + (op == null ? 0 : op.name().hashCode())
                + call.name().hashCode();
        return (int) (((sizes * 0x9E3779B97F4A7C15L + rest) * 0x9E3779B97F4A7C15L) >>> 40);
    }

    /** Whether a call has this schedule, and would pass the checks that depend on its shape. */
    boolean fits(Collective call) {
        Op op = call.op().orElse(null);
        return call.kind() == kind
                && call.type() == type
                && call.root() == root
                && (ownOp == null ? Objects.equals(op, builtInOp) : ownOp.equals(describeOwn(op)))
                && call.name().equals(name)
                && call.algorithm().equals(algorithm)
                && call.schedule().isEmpty()
                && call.sync() == Sync.AUTO
                && shiftOf(call) == shift
                && (kind != Collective.Kind.ALLREDUCE || call.send().isNative() == sendsNative)
                && (vector
                        ? fitsBlocks(call)
                        : call.send().byteSize() == sendBytes && call.recv().byteSize() == recvBytes);
    }

    /** Throws if the buffers of a call that fits are not usable. */
    void checkBuffers(Collective call) {
        if (input.used) {
            MessageBuffer.check("send", call.send(), type, false);
        }
        if (output.used) {
            MessageBuffer.check("receive", call.recv(), type, writesOutput);
        }
    }

    /** Whether the calling thread may touch them. If not, allocated memory is still reached by address. */
    static boolean isAccessible(Collective call) {
        return call.send().isAccessibleBy(Thread.currentThread()) && call.recv().isAccessibleBy(Thread.currentThread());
    }

    /** Of all that is checked of a call, only this can change. */
    static boolean isUsable(Collective call) {
        return isAccessible(call)
                && call.send().scope().isAlive()
                && call.recv().scope().isAlive();
    }

    /** A signature has only the name of a program's own operation, so its code comes from each call. */
    @Nullable
    Kernel kernelFor(Collective call) {
        return ownOp == null ? builtInKernel : Kernels.of(type, call.op().orElseThrow());
    }

    boolean hasOwnOp() {
        return ownOp != null;
    }

    /** Accepts the common case alone: buffers that are apart, and blocks that are written in ascending order. */
    private boolean fitsBlocks(Collective call) {
        return shift == APART
                && unitBytes == type.byteSize()
                && (!input.used
                        || holds(call.send(), input.hasBlocks, call.sent().orElse(null)))
                && (!output.used
                        || holds(call.recv(), output.hasBlocks, call.received().orElse(null)))
                && (!output.hasBlocks || ascend(call.received().orElseThrow()));
    }

    private boolean holds(MemorySegment memory, boolean hasBlocks, @Nullable Blocks blocks) {
        if (!hasBlocks) {
            return (memory.byteSize() & (type.byteSize() - 1)) == 0;
        }
        return blocks != null
                && blocks.size() == ranks
                && blocks.extent() <= memory.byteSize() >> Integer.numberOfTrailingZeros(type.byteSize());
    }

    private boolean ascend(Blocks blocks) {
        long end = 0;
        for (int rank = 0; rank < ranks; rank++) {
            if (blocks.count(rank) > 0) {
                if (blocks.displacement(rank) < end) {
                    return false;
                }
                end = blocks.displacement(rank) + blocks.count(rank);
            }
        }
        return true;
    }

    /** How far the send buffer begins after the receive buffer, if they overlap. */
    private static long shiftOf(Collective call) {
        MemorySegment send = call.send();
        MemorySegment recv = call.recv();
        long shift = send.address() - recv.address();
        // One test for both signs, so that buffers in the other order do not undo the JIT's work.
        boolean near = ((shift - recv.byteSize()) & (-shift - send.byteSize())) < 0;
        return near && send.asOverlappingSlice(recv).isPresent() ? shift : APART;
    }

    private static @Nullable String describeOwn(@Nullable Op op) {
        return op == null || op.combiner().isEmpty() ? null : op.width() + " " + op.isCommutative() + " " + op.name();
    }

    private static boolean isVector(Collective.Kind kind) {
        return switch (kind) {
            case REDUCE_SCATTERV, ALLGATHERV, GATHERV, SCATTERV, ALLTOALLV -> true;
            default -> false;
        };
    }
}
