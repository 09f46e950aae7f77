package dev.reprise.internal.kernel;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.reprise.api.Datatype;
import dev.reprise.api.Op;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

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

    @Test
    void aVectorLoopTakesOverOnceItIsCompiledAndTheBitsStayTheSame() {
        LoopTable table = new LoopTable(Datatype.DOUBLE, Operator.SUM, LoopTable.Style.TIERED);
        Operands operands = Operands.random(Datatype.DOUBLE, 1 << 17, 4);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment left = arena.allocateFrom(JAVA_BYTE, operands.left());
            MemorySegment right = arena.allocateFrom(JAVA_BYTE, operands.right());
            MemorySegment expected = arena.allocateFrom(JAVA_BYTE, operands.expected(Op.SUM));
            MemorySegment out = arena.allocate(expected.byteSize());
            int kinds = LoopTable.indexOf(left, right, out);
            assertThat(table.at(kinds)).isInstanceOf(CountingLoop.class);
            Awaitility.await()
                    .pollInSameThread()
                    .pollInterval(Duration.ofMillis(1))
                    .atMost(Duration.ofSeconds(120))
                    .until(() -> {
                        table.at(kinds).run(left, 0, right, 0, out.fill((byte) 0), 0, out.byteSize());
                        assertThat(out.mismatch(expected)).isEqualTo(-1);
                        return !(table.at(kinds) instanceof CountingLoop);
                    });
            assertThat(table.at(kinds).getClass().getName()).contains("VectorLoop");
        }
    }

    @Test
    @Tag("slow")
    void withoutTheVectorModuleThereIsTheSameResultAndOneHintOnceItMatters(@TempDir Path folder) throws Exception {
        assertThat(outputOf(Plain.class, folder))
                .containsOnlyOnce("--add-modules jdk.incubator.vector")
                .containsSubsequence(Plain.digest(), "--add-modules");
    }

    @Test
    @Tag("slow")
    void aModuleThatIsLoadedLaterGivesVectorsToo(@TempDir Path folder) throws Exception {
        assertThat(outputOf(Late.class, folder, VectorModule.LATER)).contains("took over");
    }

    /** Counts the JIT's failed guesses, which were a hundred for each loop that had a constant stride. */
    @ParameterizedTest
    @ValueSource(strings = {"-XX:+UseSerialGC", "-XX:+UseG1GC"})
    void aConfinedArenaElsewhereDoesNotKeepALoopFromBeingCompiled(String collector, @TempDir Path folder)
            throws Exception {
        List<String> log = outputOf(
                        AfterConfinedArena.class, folder, collector, "-Xbatch", "-Xlog:deoptimization=debug")
                .lines()
                .toList();

        assertThat(log).contains(AfterConfinedArena.DONE).anyMatch(line -> line.contains("[deoptimization]"));
        assertThat(log.stream().filter(line -> line.contains(".kernel.") && line.contains("profile_predicate")))
                .hasSizeLessThan(40);
    }

    private static String outputOf(Class<?> program, Path folder, String... options) throws Exception {
        Path output = folder.resolve("output");
        List<String> command = new ArrayList<>(List.of(options));
        command.addFirst(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), program.getName()));
        Process jvm = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            jvm.waitFor();
        } finally {
            jvm.destroyForcibly();
        }
        return Files.readString(output);
    }

    static final class AfterConfinedArena {
        static final String DONE = "all reduced and copied";
        private static final int COUNT = 2048;

        private AfterConfinedArena() {}

        public static void main(String[] args) {
            MemorySegment array = MemorySegment.ofArray(new double[4 * COUNT]);
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment confined = arena.allocate(JAVA_DOUBLE, COUNT);
                for (int i = 0; i < 100 * COUNT; i++) {
                    confined.setAtIndex(JAVA_DOUBLE, i % COUNT, array.getAtIndex(JAVA_DOUBLE, i % COUNT));
                }
            }
            Kernel sum = Kernels.of(Datatype.DOUBLE, Op.SUM);
            Copies.Plane columns = new Copies.Plane(Double.BYTES, 2 * Double.BYTES, 0, 2 * Double.BYTES, 0);
            for (MemorySegment memory : List.of(array, Arena.ofAuto().allocate(array.byteSize()))) {
                for (int call = 0; call < 3000; call++) {
                    sum.combine(memory, 0, memory, 0, memory, 0, COUNT * Double.BYTES);
                    Copies.between(memory, memory)
                            .copyPlanes(memory, 0, memory, memory.byteSize() / 2, columns, COUNT, 1, 8, 8);
                }
            }
            System.out.println(DONE);
        }
    }

    static final class Late {
        private Late() {}

        public static void main(String[] args) {
            assertThat(ModuleLayer.boot().findModule(VectorModule.NAME)).isEmpty();
            new WarmKernelsTest().aVectorLoopTakesOverOnceItIsCompiledAndTheBitsStayTheSame();
            System.out.println("took over");
        }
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
            MemorySegment mebibyte = MemorySegment.ofArray(new long[1 << 17]);
            for (Op op : List.of(Op.SUM, Op.MAX)) {
                for (long done = 0; done <= LoopTable.BYTES_BEFORE_ADVICE; done += mebibyte.byteSize()) {
                    Kernels.of(Datatype.LONG, op).combine(mebibyte, 0, mebibyte, 0, mebibyte, 0, mebibyte.byteSize());
                }
            }
        }
    }
}
