package dev.reprise.internal.kernel;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.reprise.api.Datatype;
import dev.reprise.api.Op;
import java.lang.foreign.Arena;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.StringJoiner;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What depends on the JIT, or on how the JVM was started. */
@Timeout(180)
class WarmKernelsTest {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private static long allocatedBy(Runnable work) {
        long before = THREADS.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < 200; i++) {
            work.run();
        }
        return THREADS.getCurrentThreadAllocatedBytes() - before;
    }

    @ParameterizedTest
    @CsvSource({"DOUBLE, SUM", "DOUBLE, MAX", "FLOAT, MIN", "FLOAT16, PRODUCT", "BFLOAT16, SUM", "BYTE, PRODUCT"})
    void compiledLoopsAllocateNothingAndGiveTheSameBits(Datatype type, String name) {
        Op op = Map.of("SUM", Op.SUM, "PRODUCT", Op.PRODUCT, "MIN", Op.MIN, "MAX", Op.MAX)
                .get(name);
        Kernel kernel = Operands.vectorKernel(type, op);
        Operands operands = Operands.random(type, 1031, 2);
        byte[] expected = operands.expected(op);
        assertThat(operands.byAddress(kernel, 0)).isEqualTo(expected);

        try (Arena arena = Arena.ofConfined()) {
            long left = arena.allocateFrom(JAVA_BYTE, operands.left()).address();
            long right = arena.allocateFrom(JAVA_BYTE, operands.right()).address();
            long out = arena.allocate(expected.length).address();
            Awaitility.await()
                    .pollInSameThread()
                    .pollInterval(Duration.ofMillis(5))
                    .atMost(Duration.ofSeconds(120))
                    .until(() -> allocatedBy(() -> kernel.combine(left, right, out, expected.length)) == 0);
        }
        assertThat(operands.byAddress(kernel, 0)).isEqualTo(expected);
    }

    /** A new kernel has new loops, and until they are compiled only those of the Vector API allocate. */
    @Test
    void vectorsArePhasedInWithTheSameBitsAndThenAllocateNothing() {
        Kernel kernel = new BuiltInKernel(Datatype.DOUBLE, Operator.SUM, Lanes.vectorBytes());
        Operands operands = Operands.random(Datatype.DOUBLE, 1031, 4);
        byte[] expected = operands.expected(Op.SUM);
        try (Arena arena = Arena.ofConfined()) {
            long bytes = 1 << 20;
            long zeros = arena.allocate(bytes).address();
            Runnable longRun = () -> kernel.combine(zeros, zeros, zeros, bytes);
            for (long done = 0; done < TieredLoop.BYTES_BEFORE_TRIALS; done += bytes) {
                longRun.run();
            }
            assertThat(allocatedBy(longRun)).isPositive();
            Awaitility.await()
                    .pollInSameThread()
                    .pollInterval(Duration.ofMillis(1))
                    .atMost(Duration.ofSeconds(120))
                    .until(() -> {
                        assertThat(operands.byAddress(kernel, 0)).isEqualTo(expected);
                        return allocatedBy(longRun) == 0;
                    });
        }
    }

    @Test
    void withoutTheVectorModuleThereIsOneHintAndTheSameResult(@TempDir Path folder) throws Exception {
        Path output = folder.resolve("output");
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process plain = new ProcessBuilder(java, "-cp", System.getProperty("java.class.path"), Plain.class.getName())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            plain.waitFor();
        } finally {
            plain.destroyForcibly();
        }
        assertThat(Files.readString(output))
                .containsOnlyOnce("--add-modules jdk.incubator.vector")
                .contains(Plain.digest());
    }

    static final class Plain {
        private Plain() {}

        static String digest() {
            StringJoiner digest = new StringJoiner(" ", "sums ", ".");
            for (Datatype type : Datatype.values()) {
                byte[] sums = Operands.random(type, 300, 3).byAddress(Kernels.of(type, Op.SUM), 1);
                digest.add(Integer.toHexString(Arrays.hashCode(sums)));
            }
            return digest.toString();
        }

        public static void main(String[] args) {
            System.out.println(digest());
        }
    }
}
