package dev.reprise.internal.rma;

import dev.reprise.internal.kernel.Copies;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A verb with its operands. Those that it does not use are empty. */
record Operands(OpCode opCode, @Nullable Update update, MemorySegment source, MemorySegment result) {
    static Operands put(MemorySegment source) {
        return new Operands(OpCode.PUT, null, source, MemorySegment.NULL);
    }

    static Operands get(MemorySegment destination) {
        return new Operands(OpCode.GET, null, MemorySegment.NULL, destination);
    }

    static Operands only(OpCode opCode) {
        return new Operands(opCode, null, MemorySegment.NULL, MemorySegment.NULL);
    }

    /** How many bytes of the target it covers. */
    long bytes() {
        return opCode.fetches() ? result.byteSize() : source.byteSize();
    }

    /** Works on {@code memory} from {@code at}, with the operands from {@code from}. */
    void apply(MemorySegment memory, long at, long from, long bytes) {
        if (opCode.fetches()) {
            Copies.copy(memory, at, result, from, bytes);
        }
        if (opCode == OpCode.PUT) {
            Copies.copy(source, from, memory, at, bytes);
        } else if (update != null) {
            update.kernel().combine(memory, at, source, from, memory, at, bytes);
        } else if (opCode == OpCode.COMPARE_AND_SWAP
                && MemorySegment.mismatch(result, 0, bytes, source, 0, bytes) < 0) {
            Copies.copy(source, bytes, memory, at, bytes);
        }
    }

    boolean isConfined() {
        return Segments.isConfined(source) || Segments.isConfined(result);
    }
}
