package dev.reprise.internal.kernel;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.api.Datatype;
import dev.reprise.api.Op;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;

/** Two runs of elements, rich in awkward values, and what Java's own arithmetic makes of them. */
record Operands(Datatype type, byte[] left, byte[] right) {
    private static final int GUARD = 72;
    private static final byte POISON = 0x5a;
    private static final Map<List<Object>, Kernel> VECTOR_KERNELS = new ConcurrentHashMap<>();

    static Operands random(Datatype type, int count, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        return new Operands(type, elements(type, count, random), elements(type, count, random));
    }

    private static byte[] elements(Datatype type, int count, SplittableRandom random) {
        int bits = type.byteSize() * Byte.SIZE;
        long infinity = switch (type) {
            case DOUBLE -> 0x7ffL << 52;
            case FLOAT -> 0xffL << 23;
            case FLOAT16 -> 0x7c00;
            case BFLOAT16 -> 0x7f80;
            default -> (1L << bits - 1) - 1;
        };
        long[] awkward = {0, 1, infinity - 1, infinity, infinity + 1, -1};
        ByteBuffer buffer = ByteBuffer.allocate(count * type.byteSize()).order(ByteOrder.nativeOrder());
        for (int i = 0; i < count; i++) {
            long value = switch (random.nextInt(3)) {
                case 0 -> awkward[random.nextInt(awkward.length)];
                case 1 -> 1L << bits - 2 | random.nextLong() >>> 64 - bits * 3 / 4; // Near 2, so that sums round.
                default -> random.nextLong();
            };
            put(buffer, type, value ^ (long) random.nextInt(2) << bits - 1);
        }
        return buffer.array();
    }

    /** Runs a kernel on native memory that is misaligned by some bytes, and checks that it wrote nothing else. */
    byte[] byAddress(Kernel kernel, int misalignment) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment l = arena.allocate(left.length + 8L).asSlice(misalignment);
            MemorySegment r = arena.allocateFrom(JAVA_BYTE, right);
            MemorySegment out =
                    arena.allocate(left.length + 2L * GUARD + misalignment).fill(POISON);
            l.copyFrom(MemorySegment.ofArray(left));
            long start = GUARD + misalignment;
            kernel.combine(l.address(), r.address(), out.address() + start, left.length);
            assertThat(out.asSlice(0, start).toArray(JAVA_BYTE)).containsOnly(POISON);
            assertThat(out.asSlice(start + left.length).toArray(JAVA_BYTE)).containsOnly(POISON);
            return out.asSlice(start, left.length).toArray(JAVA_BYTE);
        }
    }

    byte[] expected(Op op) {
        ByteBuffer l = ByteBuffer.wrap(left).order(ByteOrder.nativeOrder());
        ByteBuffer r = ByteBuffer.wrap(right).order(ByteOrder.nativeOrder());
        ByteBuffer out = ByteBuffer.allocate(left.length).order(ByteOrder.nativeOrder());
        while (out.hasRemaining()) {
            long bits = switch (type) {
                case BYTE -> apply(op, l.get(), r.get());
                case SHORT -> apply(op, l.getShort(), r.getShort());
                case INT -> apply(op, l.getInt(), r.getInt());
                case LONG -> apply(op, l.getLong(), r.getLong());
                case FLOAT -> Float.floatToIntBits(apply(op, l.getFloat(), r.getFloat()));
                case DOUBLE -> Double.doubleToLongBits(apply(op, l.getDouble(), r.getDouble()));
                case FLOAT16 ->
                    float16(apply(op, Float.float16ToFloat(l.getShort()), Float.float16ToFloat(r.getShort())));
                case BFLOAT16 ->
                    bfloat16(apply(
                            op, Float.intBitsToFloat(l.getShort() << 16), Float.intBitsToFloat(r.getShort() << 16)));
            };
            put(out, type, bits);
        }
        return out.array();
    }

    private static void put(ByteBuffer buffer, Datatype type, long bits) {
        switch (type.byteSize()) {
            case 1 -> buffer.put((byte) bits);
            case 2 -> buffer.putShort((short) bits);
            case 4 -> buffer.putInt((int) bits);
            default -> buffer.putLong(bits);
        }
    }

    private static int float16(float value) {
        return Float.isNaN(value) ? 0x7e00 : Float.floatToFloat16(value);
    }

    private static int bfloat16(float value) {
        int kept = Float.floatToIntBits(value) >>> 16;
        int dropped = Float.floatToIntBits(value) & 0xffff;
        return dropped > 0x8000 || (dropped == 0x8000 && kept % 2 == 1) ? kept + 1 : kept;
    }

    private static long apply(Op op, long a, long b) {
        return switch (op.name()) {
            case "SUM" -> a + b;
            case "PRODUCT" -> a * b;
            case "MIN" -> Math.min(a, b);
            case "MAX" -> Math.max(a, b);
            case "AND" -> a & b;
            case "OR" -> a | b;
            default -> a ^ b;
        };
    }

    private static float apply(Op op, float a, float b) {
        return switch (op.name()) {
            case "SUM" -> a + b;
            case "PRODUCT" -> a * b;
            case "MIN" -> Math.min(a, b);
            default -> Math.max(a, b);
        };
    }

    private static double apply(Op op, double a, double b) {
        return switch (op.name()) {
            case "SUM" -> a + b;
            case "PRODUCT" -> a * b;
            case "MIN" -> Math.min(a, b);
            default -> Math.max(a, b);
        };
    }

    /** A built-in kernel that uses vectors from its first run. */
    static Kernel vectorKernel(Datatype type, Op op) {
        return VECTOR_KERNELS.computeIfAbsent(
                List.of(type, op),
                _ -> new BuiltInKernel(type, Operator.valueOf(op.name()), Lanes.vectorBytes(), LoopTable.Style.VECTOR));
    }
}
