package dev.reprise.internal.rma;

import static com.google.common.base.Preconditions.checkArgument;

import dev.reprise.api.Datatype;
import dev.reprise.api.Op;
import dev.reprise.internal.kernel.Kernel;
import dev.reprise.internal.kernel.Kernels;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A built-in operation on one datatype, with the number by which messages name it. */
record Update(int code, Kernel kernel) {
    private static final List<Op> OPS = List.of(Op.SUM, Op.PRODUCT, Op.MIN, Op.MAX, Op.AND, Op.OR, Op.XOR, Op.REPLACE);
    private static final List<Datatype> TYPES = List.of(Datatype.values());

    /** Filled without a lock: a record is safely published, and equal ones are interchangeable. */
    private static final @Nullable Update[] BY_CODE = new Update[OPS.size() * TYPES.size()];

    static Update of(Datatype type, Op op) {
        int index = OPS.indexOf(op);
        checkArgument(!op.equals(Op.AVERAGE), "a window combines one pair at a time, so it takes no AVERAGE");
        checkArgument(index >= 0, "a window takes only built-in operations, and '%s' is the program's own", op);
        return of(index * TYPES.size() + type.ordinal());
    }

    static Update of(int code) {
        Update update = BY_CODE[code];
        if (update == null) {
            update = new Update(code, Kernels.of(TYPES.get(code % TYPES.size()), OPS.get(code / TYPES.size())));
            BY_CODE[code] = update;
        }
        return update;
    }
}
