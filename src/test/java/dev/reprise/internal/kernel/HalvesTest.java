package dev.reprise.internal.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.api.Datatype;
import dev.reprise.api.Op;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(120)
class HalvesTest {
    private static final int PATTERNS = 1 << 16;

    @ParameterizedTest
    @EnumSource(names = {"FLOAT16", "BFLOAT16"})
    void everyBitPatternIsWidenedAndRoundedAsTheReferenceDoes(Datatype type) {
        ByteBuffer all = ByteBuffer.allocate(PATTERNS * Short.BYTES);
        IntStream.range(0, PATTERNS).forEach(bits -> all.putShort((short) bits));
        for (Op op : List.of(Op.SUM, Op.PRODUCT, Op.MIN, Op.MAX)) {
            Operands operands = new Operands(
                    type, all.array(), Operands.random(type, PATTERNS, 5).right());
            assertThat(operands.byAddress(Operands.vectorKernel(type, op), 0))
                    .as("%s", op)
                    .isEqualTo(operands.expected(op));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "FLOAT16, 0x6800, 0x3c00, 0x6800", // 2048 + 1 ties down to the even 2048
        "FLOAT16, 0x6801, 0x3c00, 0x6802", // 2050 + 1 ties up to the even 2052
        "FLOAT16, 0x7bff, 0x4c00, 0x7c00", // 65504 + 16 overflows
        "FLOAT16, 0x03ff, 0x0001, 0x0400", // the largest subnormal and the least make the least normal
        "FLOAT16, 0x7c00, 0xfc00, 0x7e00", // opposite infinities
        "BFLOAT16, 0x4380, 0x3f80, 0x4380", // 256 + 1
        "BFLOAT16, 0x4381, 0x3f80, 0x4382", // 258 + 1
        "BFLOAT16, 0xffff, 0x7f81, 0x7fc0" // two NaNs with payloads
    })
    void sumsRoundToNearestEven(Datatype type, int left, int right, int sum) {
        short[] values = new short[65];
        short[] others = new short[values.length];
        Arrays.fill(values, (short) left);
        Arrays.fill(others, (short) right);
        MemorySegment memory = MemorySegment.ofArray(values);
        Operands.vectorKernel(type, Op.SUM)
                .combine(memory, 0, MemorySegment.ofArray(others), 0, memory, 0, memory.byteSize());
        assertThat(values).containsOnly((short) sum);
    }
}
