package mpi;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.lang.foreign.MemorySegment;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** How a reduction combines two items. */
public final class Op implements Freeable {
    /** Reprise's limit for the size of a value. Larger items are gathered, and combined where they are needed. */
    private static final int MOST_ITEM_BYTES = 1 << 13;

    private static final Op UNSIGNED_MAX = new Op(Operator.UNSIGNED_MAX);
    private static final Op UNSIGNED_MIN = new Op(Operator.UNSIGNED_MIN);

    /** Null for a program's own. */
    final @Nullable Operator operator;

    /** Null for a predefined one. */
    private final @Nullable BiConsumer<Data, Data> function;

    private final boolean commutative;

    /** Whether the function wants its items in bytes. */
    private final boolean takesBytes;

    private volatile boolean freed;

    Op(Operator operator) {
        this.operator = operator;
        commutative = true;
        takesBytes = true;
        function = null;
    }

    /** {@code MPI_Op_create}. */
    public Op(User_function function, boolean commute) {
        this(
                commute,
                false,
                (in, inOut) -> function.Call(in.buffer, in.offset(), inOut.buffer, inOut.offset(), in.count, in.type));
    }

    /** {@code MPI_Op_create}. */
    public Op(UserFunction function, boolean commute) {
        this(commute, true, (in, inOut) -> {
            if (in.holdsObjects()) {
                function.call(in.buffer, inOut.buffer, in.count, in.type);
            } else {
                function.call(
                        MPI.slice((byte[]) in.buffer, in.offset()),
                        MPI.slice((byte[]) inOut.buffer, inOut.offset()),
                        in.count,
                        in.type);
            }
        });
    }

    private Op(boolean commutative, boolean takesBytes, BiConsumer<Data, Data> function) {
        this.operator = null;
        this.commutative = commutative;
        this.takesBytes = takesBytes;
        this.function = function;
    }

    /** Throws unless it can reduce a type. */
    @CanIgnoreReturnValue
    static Op check(@Nullable Op op, Datatype type) {
        if (op == null || op.freed) {
            throw MPIException.of(MPI.ERR_OP, "the operation is null, or has been freed");
        }
        if (op.operator != null) {
            op.operator.check(type);
        }
        return op;
    }

    /** The same, for values that have no sign. */
    Op unsigned() {
        return operator == Operator.MAX ? UNSIGNED_MAX : operator == Operator.MIN ? UNSIGNED_MIN : this;
    }

    /**
     * Reprise's operation on the packed items, or null if there can be none. A built-in one takes their wire type, and
     * any other bytes.
     */
    dev.reprise.api.@Nullable Op ownFor(Datatype type) {
        if (operator != null) {
            dev.reprise.api.Op own = operator.ownFor(type);
            return own != null
                    ? own
                    : dev.reprise.api.Op.of(
                            operator + " of " + type.unit,
                            operator.grain(type),
                            true,
                            (left, right, out) -> operator.combine(type, left, right, out));
        }
        if (type.element == Element.OBJECT || type.size() > MOST_ITEM_BYTES || type.size() == 0) {
            return null;
        }
        return dev.reprise.api.Op.of("the program's own", (int) type.size(), commutative, (left, right, out) -> {
            int count = (int) (out.byteSize() / type.size());
            Data in = Data.scratch(type, count, takesBytes, Object.class);
            Data inOut = Data.scratch(type, count, takesBytes, Object.class);
            in.unpack(left);
            inOut.unpack(right);
            combine(in, inOut);
            inOut.packInto(out);
        });
    }

    /** Combines some items into others, with the first on the left. */
    void apply(Data in, Data inOut) {
        ByteOrders.checkSame(in.foreign, inOut.foreign);
        ByteOrders.checkOperand(in, this);
        Data left = copyOf(in);
        Data right = copyOf(inOut);
        combine(left, right);
        inOut.unpack(right.pack());
    }

    private void combine(Data in, Data inOut) {
        if (function != null) {
            function.accept(in, inOut);
            return;
        }
        MemorySegment result = inOut.pack();
        requireNonNull(operator).combine(in.type, in.pack(), result, result);
        inOut.unpack(result);
    }

    private Data copyOf(Data items) {
        Data copy = items.holdsObjects()
                ? items.scratch()
                : Data.scratch(items.type, items.count, takesBytes, Object.class);
        copy.unpack(items.pack());
        return copy;
    }

    /** {@code MPI_Op_commutative}. */
    public boolean isCommutative() {
        return commutative;
    }

    /** {@return whether it has been freed} */
    public boolean isNull() {
        return freed;
    }

    @Override
    public void free() {
        if (operator != null) {
            throw MPIException.of(MPI.ERR_OP, "%s is predefined, and cannot be freed", operator);
        }
        freed = true;
    }

    /** Does nothing, as in MPJ Express, whose programs call it. The JVM never runs an empty finalizer. */
    @Override
    @SuppressWarnings({"removal", "Finalize", "checkstyle:NoFinalizer"})
    public void finalize() {}
}
