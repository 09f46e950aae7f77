package dev.reprise.internal.coll;

import static java.util.Objects.requireNonNull;

import dev.reprise.api.Blocks;
import dev.reprise.api.Collective;
import dev.reprise.api.Datatype;
import dev.reprise.api.Edge;
import dev.reprise.api.Edges;
import dev.reprise.api.Op;
import dev.reprise.api.Sync;
import dev.reprise.api.View;
import dev.reprise.internal.comm.CallPool;
import dev.reprise.internal.comm.Signature;
import dev.reprise.internal.control.Group;
import dev.reprise.internal.datatype.Arithmetic;
import dev.reprise.internal.kernel.Kernel;
import dev.reprise.internal.memory.Pool;
import dev.reprise.internal.msg.MessageBuffer;
import dev.reprise.internal.plan.BufferLayout;
import dev.reprise.internal.plan.CollectiveArgs;
import dev.reprise.internal.plan.EdgeArgs;
import dev.reprise.internal.schedule.MessageSchedule;
import dev.reprise.internal.types.Faces;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What was learned from checking and compiling one call, and serves any later one that {@linkplain #fits fits}. It is
 * immutable but for its {@link #calls}, and holds none of the user's buffers or code.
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

    /** An exchange's share of the sum that is 0 if all edges pair up. Uneven blocks add theirs in each call. */
    final long balance;

    final String label;

    /** Guarded by the lock. */
    final CallPool<OneShot> calls;

    final long[] edgeKey;
    private final List<EdgeBuffers.Flattened> sends;
    private final List<EdgeBuffers.Flattened> receives;

    private final PackedCallBuffers.@Nullable Recipe packed;
    private final Collective.Kind kind;
    private final Datatype wireType;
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

    CompiledCall(CollectiveArgs call, MessageSchedule schedule, Group group, Function<CompiledCall, OneShot> factory) {
        Collective collective = call.collective();
        this.schedule = schedule;
        ranks = group.size();
        signature = call.signature("run");
        hash = signature.hash();
        unitBytes = call.unitBytes();
        input = Part.of(call.layout().input(), collective.send());
        output = Part.of(call.layout().output(), collective.recv());
        kind = collective.kind();
        EdgeArgs edges = call.edges();
        vector = edges == null && isVector(kind);
        balance = edges == null ? 0 : requireNonNull(call.layout().pairCheck()).balance(group);
        edgeKey = CallCache.edgeKeyOf(collective);
        sends = edges == null ? List.of() : EdgeBuffers.Flattened.of(edges.sends());
        receives = edges == null ? List.of() : EdgeBuffers.Flattened.of(edges.receives());
        label = collective.toString();
        type = collective.type();
        wireType = collective.wireType();
        Arithmetic arithmetic = call.arithmetic();
        packed = arithmetic == null ? null : PackedCallBuffers.Recipe.of(call, arithmetic);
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
        calls = new CallPool<>(() -> factory.apply(this));
    }

    CallBuffers newBuffers(Pool pool) {
        if (packed != null) {
            return new PackedCallBuffers(pool, this, packed);
        }
        return edgeKey.length == 0 ? new BlockBuffers(pool, this) : new EdgeBuffers(pool, sends, receives);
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
    boolean fits(Collective call, long[] edges) {
        Op op = call.op().orElse(null);
        return call.kind() == kind
                && call.type() == type
                && call.wireType() == wireType
                && call.root() == root
                && (ownOp == null ? Objects.equals(op, builtInOp) : ownOp.equals(describeOwn(op)))
                && call.name().equals(name)
                && call.algorithm().equals(algorithm)
                && call.schedule().isEmpty()
                && call.sync() == Sync.AUTO
                && shiftOf(call) == shift
                // The moves of views hold their operation, so one with the program's own code serves no other call.
                && (edgeKey.length == 0 ? edges.length == 0 : ownOp == null && Arrays.equals(edges, edgeKey))
                && (vector
                        ? fitsBlocks(call)
                        : call.send().byteSize() == sendBytes && call.recv().byteSize() == recvBytes);
    }

    /**
     * Checks the buffers of a call that fits, and throws if they are not usable. Returns false if the calling thread
     * may not touch them, which needs a closer look: allocated memory is still reached by address.
     */
    boolean accepts(Collective call) {
        if (edgeKey.length > 0) {
            return acceptsViews(call);
        }
        return (!input.used || accepts("send", call.send(), type, false))
                && (!output.used || accepts("receive", call.recv(), type, writesOutput));
    }

    private boolean acceptsViews(Collective call) {
        Edges edges = call.edges().orElse(null);
        if (edges != null) {
            return accepts("send", edges.sends(), sends, false) && accepts("receive", edges.receives(), receives, true);
        }
        for (View tensor : call.tensors().orElseThrow()) {
            if (tensor.count() > 0 && !accepts("tensor", tensor.memory(), type, true)) {
                return false;
            }
        }
        return true;
    }

    private static boolean accepts(String role, List<Edge> edges, List<EdgeBuffers.Flattened> moving, boolean written) {
        // A halo's faces all lie in one array.
        for (int i = 0; i < moving.size() && (i == 0 || !(edges instanceof Faces)); i++) {
            View view = Faces.enclosing(edges, moving.get(i).index());
            boolean hidesArray = view.memory().isReadOnly() && !view.memory().isNative();
            if (hidesArray || !accepts(role, view.memory(), view.type(), written)) {
                return false;
            }
        }
        return true;
    }

    private static boolean accepts(String role, MemorySegment memory, Datatype type, boolean written) {
        MessageBuffer.check(role, memory, type, written);
        return memory.isAccessibleBy(Thread.currentThread());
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
        boolean near = shift < recv.byteSize() && -shift < send.byteSize();
        return near && (send.equals(recv) || send.asOverlappingSlice(recv).isPresent()) ? shift : APART;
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
