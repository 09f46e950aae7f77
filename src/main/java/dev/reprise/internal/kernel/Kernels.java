package dev.reprise.internal.kernel;

import static com.google.common.base.Preconditions.checkArgument;

import dev.reprise.api.Datatype;
import dev.reprise.api.Op;
import dev.reprise.internal.wire.Log;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Finds the kernel for an operation. The loops behind it belong to the JVM, so its ranks and plans warm them together.
 */
public final class Kernels {
    private static final Map<List<?>, Kernel> BUILT_IN = new ConcurrentHashMap<>();

    private static final AtomicBoolean ADVISED = new AtomicBoolean();

    private Kernels() {}

    /**
     * The kernel that applies an operation to a datatype.
     *
     * @throws IllegalArgumentException for a bitwise operation on floats, or a mean, which is no operation on pairs
     */
    public static Kernel of(Datatype type, Op op) {
        Optional<Op.Combiner> combiner = op.combiner();
        if (combiner.isPresent()) {
            return new UserKernel(combiner.get());
        } else if (op.equals(Op.REPLACE)) {
            return new ReplaceKernel();
        }
        checkArgument(
                !op.equals(Op.AVERAGE),
                "AVERAGE is for reductions over all ranks, and cannot combine one pair at a time: use SUM, and divide");
        Operator operator = Operator.valueOf(op.name());
        checkArgument(
                type.isIntegral() || !operator.isBitwise(),
                "%s is bitwise and needs an integer type, not %s",
                op,
                type);
        return builtIn(type, operator);
    }

    static Kernel builtIn(Datatype type, Operator operator) {
        return BUILT_IN.computeIfAbsent(
                List.of(type, operator),
                _ -> VectorModule.AVAILABLE
                        ? new BuiltInKernel(type, operator, VectorModule.WIDEST_BYTES)
                        : new BuiltInKernel(type, operator, 0, LoopTable.Style.ADVISING));
    }

    /** Says once that the module is missing. */
    static void adviseVectors() {
        if (!ADVISED.getAndSet(true)) {
            Log.get().log(System.Logger.Level.INFO, "Reductions use " + describe());
        }
    }

    /** How wide the vectors are, or why there are none. */
    public static String describe() {
        int bytes = VectorModule.vectorBytes();
        if (bytes > 0) {
            return bytes * Byte.SIZE + "-bit vectors";
        }
        return VectorModule.AVAILABLE
                ? "plain loops: this JVM has no vectors of %s to %s bits"
                        .formatted(VectorModule.NARROWEST_BYTES * Byte.SIZE, VectorModule.WIDEST_BYTES * Byte.SIZE)
                : "plain loops, which are slower: for vectors, start Java with --add-modules " + VectorModule.NAME;
    }
}
