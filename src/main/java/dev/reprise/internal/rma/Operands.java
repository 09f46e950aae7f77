package dev.reprise.internal.rma;

import dev.reprise.api.View;
import dev.reprise.internal.datatype.MapCopier;
import dev.reprise.internal.datatype.Typemap;
import dev.reprise.internal.kernel.Copies;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** An opcode with its operands. Those that it does not use are empty. */
record Operands(
        OpCode opCode,
        @Nullable Update update,
        MemorySegment source,
        MemorySegment result,
        @Nullable Scatter scatter) {
    /** Where in {@code result} the bytes of a get go, unless they fill it in order. */
    record Scatter(MapCopier copier, long bytes) {}

    Operands(OpCode opCode, @Nullable Update update, MemorySegment source, MemorySegment result) {
        this(opCode, update, source, result, null);
    }

    static Operands put(View source) {
        Typemap map = Typemap.of(source);
        MemorySegment packed = Arena.ofAuto().allocate(map.bytes(), Long.BYTES);
        Segments.checkReadable("source", source.memory());
        MapCopier.packing(map).copy(source.memory(), 0, packed, 0, 0, map.bytes());
        return put(packed);
    }

    static Operands get(View destination) {
        Typemap map = Typemap.ofDestination(destination);
        return map.isContiguous()
                ? get(destination.memory().asSlice(map.offset(), map.bytes()))
                : new Operands(
                        OpCode.GET,
                        null,
                        MemorySegment.NULL,
                        destination.memory(),
                        new Scatter(MapCopier.unpacking(map), map.bytes()));
    }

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
        return scatter != null ? scatter.bytes : opCode.fetches() ? result.byteSize() : source.byteSize();
    }

    /** Works on {@code memory} from {@code at}, with the operands from {@code from}. */
    void apply(MemorySegment memory, long at, long from, long bytes) {
        if (opCode.fetches()) {
            deliver(memory, at, from, bytes);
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

    /** Copies what was fetched into the result, from its position {@code from} on. */
    void deliver(MemorySegment memory, long at, long from, long bytes) {
        if (scatter == null) {
            Copies.copy(memory, at, result, from, bytes);
        } else {
            scatter.copier.copy(memory, at - from, result, 0, from, bytes);
        }
    }

    boolean isConfined() {
        return Segments.isConfined(source) || Segments.isConfined(result);
    }
}
