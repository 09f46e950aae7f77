package mpi;

import dev.reprise.api.Collective;

/**
 * The rule for a {@code ByteBuffer} whose order is not the machine's. Open MPI takes its raw bytes, and a program may
 * mean those or the buffer's own order: every {@code slice()} is big-endian, whatever lies in it. So its values travel
 * raw, and only into another such buffer, where both readings agree.
 */
final class ByteOrders {
    /** Marks a message of such values, so that Reprise refuses a receive of another order. MPI has no such type. */
    static final dev.reprise.api.Datatype MESSAGE_TYPE = dev.reprise.api.Datatype.BFLOAT16;

    /** Marks a collective of such values, so that Reprise tells all ranks if their orders differ. */
    private static final String COLLECTIVE_NAME = "foreign byte order";

    private static final String CAUSE = "a ByteBuffer is not in the machine's byte order, and its raw bytes would give"
            + " another result than its own order; call order(ByteOrder.nativeOrder()) on it, also after slice() and"
            + " duplicate(), or use MPI.newByteBuffer and MPI.slice";

    private ByteOrders() {}

    static Collective mark(Collective collective, Staging input, Staging output) {
        if (!input.isForeign() && !output.isForeign()) {
            return collective;
        }
        if (input.memory.byteSize() > 0 && output.memory.byteSize() > 0) {
            checkSame(input.isForeign(), output.isForeign());
        }
        return collective.withName(COLLECTIVE_NAME);
    }

    static void checkSame(boolean foreign, boolean otherForeign) {
        if (foreign != otherForeign) {
            throw MPIException.of(MPI.ERR_BUFFER, "%s", CAUSE);
        }
    }

    /** Throws if the operation would have to read the items as numbers in a foreign order. */
    static void checkOperand(Data items, Op op) {
        checkSame(items.foreign && (op.operator == null || !op.operator.isBytewise()), false);
    }

    /** Whether Reprise's message is of a mark that the other side lacks. */
    static boolean isMismatch(String message) {
        return message.contains(COLLECTIVE_NAME)
                || (message.contains(MESSAGE_TYPE.name()) && !message.contains("has room for"));
    }

    /** Words Reprise's message for a program that knows nothing of the marks. */
    static String explain(String message) {
        String plain = message.replace(MESSAGE_TYPE.name(), "foreign 16-bit words");
        return isMismatch(message) ? CAUSE + " (" + plain + ")" : plain;
    }
}
