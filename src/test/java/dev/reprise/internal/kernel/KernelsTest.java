package dev.reprise.internal.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.api.Datatype;
import dev.reprise.api.Op;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

@Timeout(120)
class KernelsTest {
    private static final List<Op> ARITHMETIC = List.of(Op.SUM, Op.PRODUCT, Op.MIN, Op.MAX);
    private static final List<Op> BITWISE = List.of(Op.AND, Op.OR, Op.XOR);

    static Stream<Arguments> builtIns() {
        return Stream.of(Datatype.values())
                .flatMap(type -> Stream.concat(ARITHMETIC.stream(), type.isIntegral() ? BITWISE.stream() : Stream.of())
                        .map(op -> Arguments.of(type, op)));
    }

    @ParameterizedTest
    @MethodSource("builtIns")
    void vectorAndPlainLoopsGiveTheReferenceBitsAtEveryLengthAndAlignment(Datatype type, Op op) {
        List<Kernel> kernels =
                List.of(Operands.vectorKernel(type, op), new BuiltInKernel(type, Operator.valueOf(op.name()), 0));
        for (int count : new int[] {0, 1, 7, 15, 16, 17, 33, 64, 131, 700}) {
            Operands operands = Operands.random(type, count, count);
            byte[] expected = operands.expected(op);
            for (Kernel kernel : kernels) {
                assertThat(operands.byAddress(kernel, count % 8))
                        .as("%d elements", count)
                        .isEqualTo(expected);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"FLOAT", "DOUBLE", "FLOAT16", "BFLOAT16"})
    void bitwiseOperationsOnFloatsAreRefused(Datatype type) {
        for (Op op : BITWISE) {
            assertThatThrownBy(() -> Kernels.of(type, op))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContainingAll(op.name(), type.name());
        }
    }

    @Test
    void replaceKeepsTheBitsOfTheRightOperand() {
        Operands operands = Operands.random(Datatype.DOUBLE, 99, 1);
        assertThat(operands.byAddress(Kernels.of(Datatype.DOUBLE, Op.REPLACE), 3))
                .isEqualTo(operands.right());
    }

    @Test
    void aCombinerSeesExactSlicesAndCannotWriteItsInputs() {
        List<MemorySegment> seen = new ArrayList<>();
        Op spy = Op.of("SUM", 2, false, (left, right, out) -> seen.addAll(List.of(left, right, out)));
        Kernels.of(Datatype.LONG, spy).combine(4096, 8192, 16384, 32);
        assertThat(seen).extracting(MemorySegment::address).containsExactly(4096L, 8192L, 16384L);
        assertThat(seen).extracting(MemorySegment::byteSize).containsOnly(32L);
        assertThat(seen).extracting(MemorySegment::isReadOnly).containsExactly(true, true, false);
    }
}
