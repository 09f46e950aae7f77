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
