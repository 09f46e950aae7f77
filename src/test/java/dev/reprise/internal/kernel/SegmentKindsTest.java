package dev.reprise.internal.kernel;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.api.Datatype;
import dev.reprise.api.Op;
import dev.reprise.internal.memory.NativeAccess;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Kernels and copies on every kind of segment. */
@Timeout(120)
class SegmentKindsTest {
    private static final int BYTES = 512;
    private static final Kernel SUM = Operands.vectorKernel(Datatype.INT, Op.SUM);

    private final Arena arena = Arena.ofConfined();

    @TempDir
    private Path folder;

    private record Place(MemorySegment segment, long offset) {
        Place holding(byte[] data) {
            MemorySegment.copy(data, 0, segment, JAVA_BYTE, offset, data.length);
            return this;
        }

        byte[] read(long bytes) {
            return segment.asSlice(offset, bytes).toArray(JAVA_BYTE);
        }
    }

    @AfterEach
    void free() {
        arena.close();
    }

    private List<Place> oneOfEachKind() throws IOException {
        try (FileChannel file = FileChannel.open(
                Files.createTempFile(folder, "mapped", ""), StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            return List.of(
                    new Place(NativeAccess.ALL, arena.allocate(BYTES).address()),
                    new Place(arena.allocate(BYTES), 3),
                    new Place(file.map(FileChannel.MapMode.READ_WRITE, 0, BYTES, arena), 8),
                    new Place(MemorySegment.ofArray(new byte[BYTES]), 1),
                    new Place(MemorySegment.ofArray(new char[BYTES]), 2),
                    new Place(MemorySegment.ofArray(new short[BYTES]), 6),
                    new Place(MemorySegment.ofArray(new int[BYTES]).asSlice(4), 4),
                    new Place(MemorySegment.ofArray(new long[BYTES]), 0),
                    new Place(MemorySegment.ofArray(new float[BYTES]), 12),
                    new Place(MemorySegment.ofArray(new double[BYTES]), 16));
        }
    }

    @Test
    void anyTwoKindsCombineInPlace() throws IOException {
        Operands operands = Operands.random(Datatype.INT, 35, 1);
        List<Place> rights = oneOfEachKind();
        for (Place left : oneOfEachKind()) {
            for (Place right : rights) {
                left.holding(operands.left());
                right.holding(operands.right());
                SUM.combine(left.segment, left.offset, right.segment, right.offset, right.segment, right.offset, 140);
                assertThat(right.read(140)).as("%s and %s", left, right).isEqualTo(operands.expected(Op.SUM));
            }
        }
    }

    /** The plain loop reads the arrays themselves, unless a segment withholds its array or cuts its elements. */
    @ParameterizedTest
    @EnumSource(Datatype.class)
    void plainLoopsOnArraysWriteJustTheirResult(Datatype type) {
        Operands operands = Operands.random(type, 41, 6);
        int bytes = operands.left().length;
        for (Op op : List.of(Op.SUM, Op.MAX)) {
            Kernel plain = new BuiltInKernel(type, Operator.valueOf(op.name()), 0);
            for (int raw = 0; raw < 4; raw++) {
                for (int way = 0; way < 3; way++) {
                    long offset = way == 0 ? 1 : 2L * type.byteSize();
                    Place left = placeFor(type, raw == 0, offset).holding(operands.left());
                    Place right = placeFor(type, raw == 1, 0).holding(operands.right());
                    Place out = placeFor(type, raw == 2, type.byteSize());
                    MemorySegment lefts = way == 1 && raw != 0 ? left.segment.asReadOnly() : left.segment;
                    plain.combine(lefts, left.offset, right.segment, right.offset, out.segment, out.offset, bytes);
                    assertThat(out.read(bytes + 8L)).isEqualTo(Arrays.copyOf(operands.expected(op), bytes + 8));
                }
            }
            MemorySegment tooShort = placeFor(type, false, 0).segment.asSlice(0, bytes - 1L);
            assertThatThrownBy(() -> plain.combine(tooShort, 0, tooShort, 0, tooShort, 0, bytes))
                    .isInstanceOf(IndexOutOfBoundsException.class);
        }
    }

    private Place placeFor(Datatype type, boolean raw, long offset) {
        if (raw) {
            return new Place(NativeAccess.ALL, arena.allocate(BYTES).address() + offset);
        }
        MemorySegment array = switch (type) {
            case BYTE -> MemorySegment.ofArray(new byte[BYTES]);
            case SHORT, FLOAT16, BFLOAT16 -> MemorySegment.ofArray(new short[BYTES]);
            case INT -> MemorySegment.ofArray(new int[BYTES]);
            case LONG -> MemorySegment.ofArray(new long[BYTES]);
            case FLOAT -> MemorySegment.ofArray(new float[BYTES]);
            case DOUBLE -> MemorySegment.ofArray(new double[BYTES]);
        };
        return new Place(array.asSlice(3L * type.byteSize()), offset);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 7, 8, 9, 63, 64, 300})
    void copiesBetweenAnyTwoKindsMoveJustTheirBytes(int bytes) throws IOException {
        byte[] data = Operands.random(Datatype.BYTE, 320, bytes).left();
        byte[] expected = Arrays.copyOf(Arrays.copyOf(data, bytes), data.length);
        List<Place> targets = oneOfEachKind();
        for (Place from : oneOfEachKind()) {
            for (Place to : targets) {
                from.holding(data);
                to.holding(new byte[data.length]);
                Copies.copy(from.segment, from.offset, to.segment, to.offset, bytes);
                assertThat(to.read(data.length)).as("%s to %s", from, to).isEqualTo(expected);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {8, 256})
    void closedShortAndReadOnlyMemoryIsAnException(int bytes) {
        MemorySegment closed;
        try (Arena brief = Arena.ofShared()) {
            closed = brief.allocate(BYTES);
        }
        assertRefused(closed, bytes, IllegalStateException.class);
        assertRefused(arena.allocate(bytes - 1L), bytes, IndexOutOfBoundsException.class);
        assertRefused(MemorySegment.ofArray(new int[1]), bytes, IndexOutOfBoundsException.class);

        MemorySegment readOnly = arena.allocate(BYTES).asReadOnly();
        assertThatThrownBy(() -> SUM.combine(readOnly, 0, readOnly, 0, readOnly, 0, bytes))
                .isInstanceOfAny(IllegalArgumentException.class, UnsupportedOperationException.class);
    }

    private void assertRefused(MemorySegment bad, long bytes, Class<?> refusal) {
        long good = arena.allocate(BYTES).address();
        assertThatThrownBy(() -> SUM.combine(bad, 0, NativeAccess.ALL, good, NativeAccess.ALL, good, bytes))
                .isInstanceOf(refusal);
        assertThatThrownBy(() -> SUM.combine(NativeAccess.ALL, good, NativeAccess.ALL, good, bad, 0, bytes))
                .isInstanceOf(refusal);
        assertThatThrownBy(() -> Copies.copy(bad, 0, NativeAccess.ALL, good, bytes))
                .isInstanceOf(refusal);
        assertThatThrownBy(() -> Copies.copy(NativeAccess.ALL, good, bad, 0, bytes))
                .isInstanceOf(refusal);
    }
}
