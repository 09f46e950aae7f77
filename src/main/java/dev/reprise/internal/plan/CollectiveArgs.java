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
import dev.reprise.internal.datatype.Arithmetic;
import dev.reprise.internal.exposure.BufferTraits;
import dev.reprise.internal.exposure.DynamicWindow;
import dev.reprise.internal.exposure.Routes;
import dev.reprise.internal.kernel.Kernel;
import dev.reprise.internal.kernel.Kernels;
import dev.reprise.internal.msg.MessageBuffer;
import dev.reprise.internal.schedule.AgreedFacts;
import dev.reprise.internal.schedule.Shape;
import dev.reprise.spi.Algorithm;
import dev.reprise.spi.Facts;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * One rank's arguments to a collective, checked. It holds the allocated buffers until it is {@linkplain #release
 * released}.
 */
public final class CollectiveArgs {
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
    private final @Nullable EdgeArgs edges;
    private final @Nullable TensorArgs tensors;
    private final @Nullable Arithmetic arithmetic;

    /** All that it holds. */
    private final UserBuffer[] buffers;

    private final boolean confined;

    /** Throws, and holds nothing, if an argument breaks a rule. */
    CollectiveArgs(Collective collective, Group group, PlanFactory plans) {
        this.collective = collective;
        rank = group.rank();
        catalog = plans.catalog();
        sync = collective.sync() == Sync.AUTO ? plans.sync() : collective.sync();
        Datatype type = collective.type();
        Op op = collective.op().orElse(null);
        checkArgument(!Op.REPLACE.equals(op), "REPLACE is an operation for windows only");
        algorithm = algorithmAsked();
        arithmetic = Arithmetic.isNeeded(collective)
                ? Arithmetic.of(collective, rank, group.size(), algorithm == null || Catalog.foldsAtOnce(algorithm))
                : null;
        kernel = arithmetic != null ? arithmetic.kernel() : op == null ? null : Kernels.of(type, op);
        layout = BufferLayout.of(collective, rank, group.size());
        MessageBuffer.check("send", layout.input().memory(), type, false);
        MessageBuffer.check("receive", layout.output().memory(), type, !isBroadcastRoot());
        inPlaceShift = collective.tensors().isPresent()
                ? OptionalLong.of(0)
                : Aliasing.inPlaceShift(layout, rank, type.byteSize(), op != null);
        edges = collective
                .edges()
                .map(given ->
                        new EdgeArgs(given, op, group.size(), plans.services().pool()))
                .orElse(null);
        tensors = collective
                .tensors()
                .map(given -> new TensorArgs(
                        given, type, requireNonNull(op), plans.services().pool()))
                .orElse(null);
        input = UserBuffer.of("send", layout.input().memory(), plans.services().pool());
        output = UserBuffer.of(
                "receive", layout.output().memory(), plans.services().pool());
        buffers = edges != null
                ? edges.buffers()
                : tensors != null ? tensors.buffers() : new UserBuffer[] {input, output};
        confined = Arrays.stream(buffers).anyMatch(UserBuffer::confined);
    }

    private @Nullable Algorithm algorithmAsked() {
        Path file = collective.schedule().orElse(null);
        String name = collective.algorithm().orElse(null);
        if (collective.edges().isPresent()) {
            checkArgument(
                    file == null && (name == null || name.equals("direct")),
                    "an exchange has only the algorithm 'direct'");
            return catalog.named(collective.kind(), "direct");
        }
        if (file != null) {
            return catalog.fromFile(collective.kind(), file);
        }
        return name == null ? null : catalog.named(collective.kind(), name);
    }

    /** {@code call} tells a plan from a one-shot collective. */
    public Signature signature(String call) {
        Signature.Builder signature = Signature.of(call)
                .with(
                        Signature.Field.COLLECTIVE,
                        edges == null ? collective.kind().name() : "EXCHANGE")
                .with(Signature.Field.TYPE, collective.type().name());
        if (collective.wireType() != collective.type()) {
            signature.with(Signature.Field.WIRE_TYPE, collective.wireType().name());
        }
        Op op = collective.op().orElse(null);
        if (op != null) {
            signature.with(Signature.Field.OP, op.name());
            if (op.combiner().isPresent()) {
                signature.with(Signature.Field.WIDTH, op.width());
                signature.with(Signature.Field.COMMUTATIVE, Boolean.toString(op.isCommutative()));
            }
        }
        signature.with(Signature.Field.COUNT, layout.count());
        if (tensors != null) {
            signature.with(Signature.Field.TENSORS, tensors.lengths());
        }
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
                Arrays.stream(buffers).allMatch(UserBuffer::isAllocated), inPlaceShift.isPresent(), blockBytes());
    }

    /** As {@link BufferLayout#blockBytes}, but as they travel. */
    public long blockBytes() {
        return edges == null ? onWire(layout.blockBytes()) : edges.largestBytes();
    }

    /** A schedule counts bytes of the wire type. */
    private long onWire(long bytes) {
        return arithmetic != null && arithmetic.narrows() ? bytes / 2 : bytes;
    }

    /** Only in an allreduce of a list. */
    public @Nullable TensorArgs tensors() {
        return tensors;
    }

    /** Only in a reduction that {@linkplain Arithmetic#isNeeded needs one}. */
    public @Nullable Arithmetic arithmetic() {
        return arithmetic;
    }

    /** Only in an exchange. */
    public @Nullable EdgeArgs edges() {
        return edges;
    }

    Shape shape(Routes routes) {
        if (edges != null) {
            return edges.shape(rank, routes);
        }
        boolean scattered = tensors != null && tensors.reachableRuns(routes).size() > 1;
        return shape(isOutputReachable(routes), scattered ? Shape.Form.SCATTERED : Shape.Form.FLAT);
    }

    /** Whether a plan's peers may read and write the output where it lies. */
    boolean isOutputReachable(Routes routes) {
        return (arithmetic == null || !arithmetic.narrows())
                && (tensors == null
                        ? output.isAllocated()
                        : !tensors.reachableRuns(routes).isEmpty());
    }

    /** The shape for messages, which find out for themselves what memory can be reached. */
    public Shape shape() {
        return shape(false, Shape.Form.FLAT);
    }

    private Shape shape(boolean outputReachable, Shape.Form form) {
        Shape.Side written = tensors == null
                ? side(layout.output(), outputReachable)
                : new Shape.Side(blockBytes(), null, outputReachable, form, null);
        Shape shape = new Shape(
                rank,
                collective.wireType().byteSize(),
                tensors == null ? side(layout.input(), input.isAllocated()) : written,
                written,
                inPlaceShift.isPresent() ? OptionalLong.of(onWire(inPlaceShift.getAsLong())) : inPlaceShift);
        return arithmetic != null && arithmetic.convertsInput() ? shape.convertingInput() : shape;
    }

    private Shape.Side side(BufferLayout.Side side, boolean reachable) {
        return new Shape.Side(onWire(side.memory().byteSize()), side.blocks(), reachable);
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

    public Selection select(Facts facts) {
        return algorithm == null && arithmetic != null && arithmetic.wide()
                ? catalog.selectFoldingAtOnce(facts, sync)
                : catalog.select(facts, algorithm, sync);
    }

    public int unitBytes() {
        return (edges == null ? collective.wireType().byteSize() : Long.BYTES)
                * collective.op().map(Op::width).orElse(1);
    }

    public Collective collective() {
        return collective;
    }

    public BufferLayout layout() {
        return layout;
    }

    /** Only in a reduction. */
    public Kernel kernel() {
        return requireNonNull(kernel);
    }

    UserBuffer input() {
        return input;
    }

    UserBuffer output() {
        return output;
    }

    public boolean isBroadcastRoot() {
        return collective.kind() == Collective.Kind.BROADCAST && collective.root() == rank;
    }

    /** Whether it has a sync mode, as only a plan can. */
    public boolean needsPlan() {
        return sync != Sync.AUTO;
    }

    boolean isConfined() {
        return confined;
    }

    /** Whether the calling thread may touch the buffers. */
    boolean isAccessible() {
        for (int i = 0; confined && i < buffers.length; i++) {
            if (!buffers[i].isAccessible()) {
                return false;
            }
        }
        return true;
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
        for (UserBuffer buffer : buffers) {
            if (!buffer.isAlive()) {
                return buffer;
            }
        }
        return null;
    }

    public void release() {
        for (UserBuffer buffer : buffers) {
            buffer.release();
        }
    }
}
