package mpi;

import static java.util.Objects.requireNonNull;

import dev.reprise.api.Blocks;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One buffer of a collective, as Reprise takes it: the user's own memory where its items lie packed, and otherwise a
 * copy.
 */
final class Staging {
    static final Staging UNUSED = new Staging(List.of(), null, MemorySegment.NULL, false);

    final MemorySegment memory;

    /** In bytes; null unless the parts are uneven. */
    final @Nullable Blocks blocks;

    private final List<Data> parts;
    private final boolean copied;

    private Staging(List<Data> parts, @Nullable Blocks blocks, MemorySegment memory, boolean copied) {
        this.parts = parts;
        this.blocks = blocks;
        this.memory = memory;
        this.copied = copied;
    }

    static Staging of(Data data) {
        MemorySegment direct = data.direct();
        return direct == null ? copy(List.of(data), false) : new Staging(List.of(data), null, direct, false);
    }

    static Staging of(Parts parts, int peers) {
        if (parts.isEven()) {
            return of(Data.of(
                    parts.buffer(),
                    parts.offset(),
                    Math.multiplyExact(parts.count(), parts.count() < 0 ? 1 : peers),
                    parts.type()));
        }
        List<Data> all = new ArrayList<>(peers);
        long[] sizes = new long[peers];
        long[] offsets = new long[peers];
        boolean packed = true;
        for (int peer = 0; peer < peers; peer++) {
            Data part = parts.at(peer);
            all.add(part);
            packed &= part.isDirect();
            sizes[peer] = part.bytes();
            offsets[peer] = sizes[peer] == 0 ? 0 : part.directOffset();
        }
        return packed ? new Staging(all, Blocks.of(sizes, offsets), all.getFirst().memory, false) : copy(all, true);
    }

    private static Staging copy(List<Data> parts, boolean uneven) {
        Blocks blocks = Blocks.packed(parts.stream().mapToLong(Data::bytes).toArray());
        return new Staging(parts, uneven ? blocks : null, Buffers.temporary(blocks.total()), true);
    }

    /** The same, in a copy if it shares memory with another buffer. */
    Staging apartFrom(Staging other) {
        return memory.asOverlappingSlice(other.memory).isPresent() ? copy(parts, blocks != null) : this;
    }

    /** The blocks in elements of a type. */
    Blocks blocksOf(dev.reprise.api.Datatype type) {
        Blocks bytes = requireNonNull(blocks);
        return type.byteSize() == 1
                ? bytes
                : Blocks.of(
                        IntStream.range(0, bytes.size())
                                .mapToLong(i -> bytes.count(i) / type.byteSize())
                                .toArray(),
                        IntStream.range(0, bytes.size())
                                .mapToLong(i -> bytes.displacement(i) / type.byteSize())
                                .toArray());
    }

    /** Whether its values fall under the rule of {@link ByteOrders}. */
    boolean isForeign() {
        for (int i = 0; i < parts.size(); i++) {
            if (parts.get(i).foreign) {
                return true;
            }
        }
        return false;
    }

    void pack() {
        if (copied) {
            forEachPart(Data::packInto);
        }
    }

    void unpack() {
        if (copied) {
            forEachPart(Data::unpack);
        }
    }

    private void forEachPart(BiConsumer<Data, MemorySegment> action) {
        long at = 0;
        for (Data part : parts) {
            action.accept(part, memory.asSlice(at, part.bytes()));
            at += part.bytes();
        }
    }
}
