package dev.reprise.internal.rma;

import dev.reprise.api.View;
import dev.reprise.internal.datatype.MapCopier;
import dev.reprise.internal.datatype.Typemap;
import dev.reprise.internal.kernel.Copies;
import dev.reprise.internal.memory.NativeAccess;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** An opcode with its operands. Those that it does not use are empty. */
record Operands(
        OpCode opCode,
        @Nullable Update update,
        MemorySegment source,
        MemorySegment result,
        @Nullable ViewCopy view) {
    /** Gathers the bytes of a put from {@code source}, or scatters those of a get over {@code result}. */
    record ViewCopy(MapCopier copier, long bytes) {}

    Operands(OpCode opCode, @Nullable Update update, MemorySegment source, MemorySegment result) {
        this(opCode, update, source, result, null);
    }

    static Operands put(View source) {
        Typemap map = Typemap.of(source);
        return new Operands(
                OpCode.PUT,
                null,
                source.memory(),
                MemorySegment.NULL,
                new ViewCopy(MapCopier.packing(map), map.bytes()));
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
                        new ViewCopy(MapCopier.unpacking(map), map.bytes()));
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
        return view != null ? view.bytes : opCode.fetches() ? result.byteSize() : source.byteSize();
    }

    /** Works on {@code memory} from {@code at}, with the operands from {@code from}. A held source goes by address. */
    void apply(MemorySegment memory, long at, boolean held, long from, long bytes) {
        if (opCode.fetches()) {
            deliver(memory, at, from, bytes);
        }
        if (opCode == OpCode.PUT && view != null) {
            view.copier.copy(source, 0, memory, at - from, from, bytes);
        } else if (opCode == OpCode.PUT) {
            Copies.copy(source, from, memory, at, bytes);
        } else if (update != null) {
            MemorySegment right = held ? NativeAccess.ALL : source;
            // Without native access, Reprise's own memory is one mapping, and does not begin at address 0.
            long rightAt = source.address() - right.address() + from;
            update.kernel().combine(memory, at, right, rightAt, memory, at, bytes);
        } else if (opCode == OpCode.COMPARE_AND_SWAP
                && MemorySegment.mismatch(result, 0, bytes, source, 0, bytes) < 0) {
            Copies.copy(source, bytes, memory, at, bytes);
        }
    }

    /** Copies what was fetched into the result, from its position {@code from} on. */
    void deliver(MemorySegment memory, long at, long from, long bytes) {
        if (view == null) {
            Copies.copy(memory, at, result, from, bytes);
        } else {
            view.copier.copy(memory, at - from, result, 0, from, bytes);
        }
    }

    /** Whether it is the put of a view, whose memory is the user's again when the call returns. */
    boolean gathers() {
        return opCode == OpCode.PUT && view != null;
    }

    boolean isConfined() {
        return Segments.isConfined(source) || Segments.isConfined(result);
    }
}
