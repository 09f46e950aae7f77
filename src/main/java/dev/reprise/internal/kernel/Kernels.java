package dev.reprise.internal.kernel;

import static com.google.common.base.Preconditions.checkArgument;

import dev.reprise.api.Datatype;
import dev.reprise.api.Op;
import dev.reprise.internal.wire.Log;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Finds the kernel for an operation. The loops behind it belong to the JVM, so its ranks and plans warm them together.
 */
public final class Kernels {
    private static final String VECTOR_MODULE = "jdk.incubator.vector";

    /** A JVM that reports less has no vector unit to use, and would emulate one. */
    private static final int NARROWEST_VECTOR_BYTES = 16;

    private static final boolean HAS_MODULE =
            ModuleLayer.boot().findModule(VECTOR_MODULE).isPresent();
    private static final int VECTOR_BYTES =
            HAS_MODULE && Lanes.vectorBytes() >= NARROWEST_VECTOR_BYTES ? Lanes.vectorBytes() : 0;
    private static final Map<List<?>, Kernel> BUILT_IN = new ConcurrentHashMap<>();

    private static final AtomicBoolean ADVISED = new AtomicBoolean();

    private Kernels() {}

    /**
     * The kernel that applies an operation to a datatype.
     *
     * @throws IllegalArgumentException for a bitwise operation on floats
     */
    public static Kernel of(Datatype type, Op op) {
        Optional<Op.Combiner> combiner = op.combiner();
        if (combiner.isPresent()) {
            return new UserKernel(combiner.get());
        } else if (op.equals(Op.REPLACE)) {
            return new ReplaceKernel();
        }
        Operator operator = Operator.valueOf(op.name());
        checkArgument(
                type.isIntegral() || !operator.isBitwise(),
                "%s is bitwise and needs an integer type, not %s",
                op,
                type);
        return BUILT_IN.computeIfAbsent(
                List.of(type, operator),
                _ -> HAS_MODULE
                        ? new BuiltInKernel(type, operator, VECTOR_BYTES)
                        : new BuiltInKernel(type, operator, 0, LoopTable.Style.ADVISING));
    }

    /** Runs a vector loop once, so that a class archive holds what that loads. A job would do so only much later. */
    public static void loadVectors() {
        if (VECTOR_BYTES > 0) {
            // The rehearsal that calls this is a process of its own, which ends soon after.
            MemorySegment values = Arena.global().allocate(VectorWarmer.TRIAL_BYTES);
            for (Datatype type : List.of(Datatype.DOUBLE, Datatype.FLOAT)) {
                new BuiltInKernel(type, Operator.SUM, VECTOR_BYTES, LoopTable.Style.VECTOR)
                        .combine(values, 0, values, 0, values, 0, values.byteSize());
            }
        }
    }

    /** Says once that the module is missing. */
    static void adviseVectors() {
        if (!ADVISED.getAndSet(true)) {
            Log.get().log(System.Logger.Level.INFO, "Reductions use " + describe());
        }
    }

    /** How wide the vectors are, or why there are none. */
    public static String describe() {
        if (VECTOR_BYTES > 0) {
            return VECTOR_BYTES * Byte.SIZE + "-bit vectors";
        }
        return HAS_MODULE
                ? "plain loops: this JVM has no vectors of " + NARROWEST_VECTOR_BYTES * Byte.SIZE + " bits or more"
                : "plain loops, which are slower: for vectors, start Java with --add-modules " + VECTOR_MODULE;
    }
}
