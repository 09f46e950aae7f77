package dev.reprise.internal.plan;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.reprise.api.Collective;
import dev.reprise.api.Datatype;
import dev.reprise.api.Op;
import dev.reprise.api.Sync;
import dev.reprise.internal.algorithm.Catalog;
import dev.reprise.internal.algorithm.Selection;
import dev.reprise.internal.comm.Signature;
import dev.reprise.internal.control.Group;
import dev.reprise.internal.exposure.BufferTraits;
import dev.reprise.internal.exposure.DynamicWindow;
import dev.reprise.internal.kernel.Kernel;
import dev.reprise.internal.kernel.Kernels;
import dev.reprise.internal.memory.Span;
import dev.reprise.internal.schedule.AgreedFacts;
import dev.reprise.internal.schedule.Shape;
import dev.reprise.spi.Algorithm;
import dev.reprise.spi.Facts;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * One rank's arguments to a collective, checked. It holds the allocated buffers until it is {@linkplain #release
 * released}.
 */
final class CollectiveArgs {
    private final Collective collective;
    private final int rank;
    private final BufferLayout layout;
    private final OptionalLong inPlaceShift;
    private final @Nullable Kernel kernel;
    private final @Nullable Algorithm algorithm;
    private final Sync sync;
    private final Catalog catalog;
    private final UserBuffer input;
    private final UserBuffer output;

    /** Throws, and holds nothing, if an argument breaks a rule. */
    CollectiveArgs(Collective collective, Group group, PlanFactory plans) {
        this.collective = collective;
        rank = group.rank();
        catalog = plans.catalog();
        sync = collective.sync() == Sync.AUTO ? plans.sync() : collective.sync();
        Datatype type = collective.type();
        Op op = collective.op().orElse(null);
        checkArgument(!Op.REPLACE.equals(op), "REPLACE is an operation for windows only");
        kernel = op == null ? null : Kernels.of(type, op);
        layout = BufferLayout.of(collective, rank, group.size());
        UserBuffer.check("send", layout.input().memory(), type, false);
        UserBuffer.check("receive", layout.output().memory(), type, !isBroadcastRoot());
        inPlaceShift = Aliasing.inPlaceShift(layout, rank, type.byteSize(), op != null);
        algorithm = algorithmAsked();
        input = UserBuffer.of(
                "send", layout.input().memory(), type, plans.services().pool());
        output = UserBuffer.of(
                "receive", layout.output().memory(), type, plans.services().pool());
    }

    private CollectiveArgs(CollectiveArgs original, int ranks, UserBuffer input, UserBuffer output) {
        collective = moved(original.collective, input.memory(), output.memory());
        rank = original.rank;
        layout = BufferLayout.of(collective, rank, ranks);
        kernel = original.kernel;
        algorithm = original.algorithm;
        sync = original.sync;
        catalog = original.catalog;
        inPlaceShift = collective.kind() == Collective.Kind.BROADCAST ? OptionalLong.of(0) : OptionalLong.empty();
        this.input = input;
        this.output = output;
    }

    /** The same call on other buffers of the same sizes. It holds those, and keeps no reference to the user's. */
    CollectiveArgs through(int ranks, Span send, Span recv) {
        return new CollectiveArgs(this, ranks, UserBuffer.of("send", send), UserBuffer.of("receive", recv));
    }

    private static Collective moved(Collective original, MemorySegment send, MemorySegment recv) {
        Datatype type = original.type();
        Op op = original.op().orElse(Op.REPLACE);
        int root = original.root();
        Collective moved = switch (original.kind()) {
            case BARRIER -> Collective.barrier();
            case ALLREDUCE -> Collective.allreduce(send, recv, type, op);
            case REDUCE -> Collective.reduce(send, recv, type, op, root);
            case SCAN -> Collective.scan(send, recv, type, op);
            case EXCLUSIVE_SCAN -> Collective.exclusiveScan(send, recv, type, op);
            case REDUCE_SCATTER -> Collective.reduceScatter(send, recv, type, op);
            case BROADCAST -> Collective.broadcast(recv, type, root);
            case ALLGATHER -> Collective.allgather(send, recv, type);
            case GATHER -> Collective.gather(send, recv, type, root);
            case SCATTER -> Collective.scatter(send, recv, type, root);
            case ALLTOALL -> Collective.alltoall(send, recv, type);
            case REDUCE_SCATTERV, ALLGATHERV, GATHERV, SCATTERV, ALLTOALLV ->
                throw new IllegalStateException("the blocks of " + original + " lie in the user's buffers");
        };
        return original.name().map(moved::withName).orElse(moved);
    }

    private @Nullable Algorithm algorithmAsked() {
        Path file = collective.schedule().orElse(null);
        String name = collective.algorithm().orElse(null);
        if (file != null) {
            return catalog.fromFile(collective.kind(), file);
        }
        return name == null ? null : catalog.named(collective.kind(), name);
    }

    /** {@code call} tells a plan from a one-shot collective. */
    Signature signature(String call) {
        Signature.Builder signature = Signature.of(call)
                .with(Signature.Field.COLLECTIVE, collective.kind().name())
                .with(Signature.Field.TYPE, collective.type().name());
        Op op = collective.op().orElse(null);
        if (op != null) {
            signature.with(Signature.Field.OP, op.name());
            if (op.combiner().isPresent()) {
                signature.with(Signature.Field.WIDTH, op.width());
                signature.with(Signature.Field.COMMUTATIVE, Boolean.toString(op.isCommutative()));
            }
        }
        signature.with(Signature.Field.COUNT, layout.count());
        if (collective.root() != 0 || op == null || collective.kind() == Collective.Kind.REDUCE) {
            signature.with(Signature.Field.ROOT, collective.root());
        }
        collective.name().ifPresent(name -> signature.with(Signature.Field.NAME, "'" + name + "'"));
        if (algorithm != null) {
            signature.with(Signature.Field.ALGORITHM, algorithm.name());
        }
        if (sync != Sync.AUTO) {
            signature.with(Signature.Field.SYNC, sync.name());
        }
        return signature.with(Signature.Field.RULES, catalog.fingerprint()).build();
    }

    BufferTraits traits() {
        return new BufferTraits(
                input.isAllocated() && output.isAllocated(), inPlaceShift.isPresent(), layout.blockBytes());
    }

    Shape shape() {
        return new Shape(
                rank,
                collective.type().byteSize(),
                side(layout.input(), input),
                side(layout.output(), output),
                inPlaceShift);
    }

    private static Shape.Side side(BufferLayout.Side side, UserBuffer buffer) {
        return new Shape.Side(side.memory().byteSize(), side.blocks(), buffer.isAllocated());
    }

    AgreedFacts facts(DynamicWindow window) {
        BufferTraits all = window.traits();
        return new AgreedFacts(
                collective.kind(),
                all.largestBlockBytes(),
                unitBytes(),
                collective.op().map(Op::isCommutative).orElse(true),
                collective.root(),
                all.inPlace(),
                all.allocated(),
                window.topology());
    }

    Selection select(Facts facts) {
        return catalog.select(facts, algorithm, sync);
    }

    int unitBytes() {
        return collective.type().byteSize() * collective.op().map(Op::width).orElse(1);
    }

    Collective collective() {
        return collective;
    }

    BufferLayout layout() {
        return layout;
    }

    /** Only in a reduction. */
    Kernel kernel() {
        return requireNonNull(kernel);
    }

    UserBuffer input() {
        return input;
    }

    UserBuffer output() {
        return output;
    }

    boolean isBroadcastRoot() {
        return collective.kind() == Collective.Kind.BROADCAST && collective.root() == rank;
    }

    /** Whether the way in which it runs is left to Reprise. */
    boolean leavesEveryChoice() {
        return algorithm == null && sync == Sync.AUTO;
    }

    boolean isConfined() {
        return input.confined() || output.confined();
    }

    /** Whether the calling thread may touch the buffers. */
    boolean isAccessible() {
        return input.isAccessible() && output.isAccessible();
    }

    void checkThread() {
        if (!isAccessible()) {
            throw new IllegalStateException(collective + ": a buffer is confined to a thread other than '"
                    + Thread.currentThread().getName() + "', and only that one may drive it");
        }
    }

    /** The buffer whose arena has been closed, if there is one. */
    @Nullable
    UserBuffer closedBuffer() {
        if (!input.isAlive()) {
            return input;
        }
        return output.isAlive() ? null : output;
    }

    void release() {
        input.release();
        output.release();
    }
}
