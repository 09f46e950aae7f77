package dev.reprise;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import dev.reprise.api.Codec;
import dev.reprise.api.RepriseException;
import dev.reprise.api.Values;
import dev.reprise.testing.Job;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The built-in codecs by themselves: which types they take, and what they make of damaged bytes. */
class CodecTest {
    private record Pair<A, B>(A first, B second) {}

    private record Generic(Pair<String, List<Integer>> pair, Pair<TimeUnit, long[]>[] pairs, List<? extends Tree> in) {}

    private record Tree(int label, List<Tree> children) {}

    private record Variadic(String... words) {}

    private record Positive(int value) {
        Positive {
            if (value <= 0) {
                throw new IllegalArgumentException(value + " is not positive");
            }
        }
    }

    private record Doubles(double[] values) {}

    private record Bytes(byte[] values) {}

    private record Words(List<String> values) {}

    private record Unit(TimeUnit unit) {}

    private record Indexed(List<Map<String, Long>> index) {}

    private record Anything(Object value) {}

    private record Nest<T>(Nest<List<T>> inner) {}

    private record Endless(Nest<String> nest) {}

    static <T> byte[] write(Codec<T> codec, T value) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        codec.write(value, new DataOutputStream(bytes));
        return bytes.toByteArray();
    }

    static <T> T read(Codec<T> codec, byte[] bytes) throws IOException {
        return codec.read(new DataInputStream(new ByteArrayInputStream(bytes)));
    }

    @Test
    @SuppressWarnings("unchecked")
    void recordsMayBeGenericRecursiveOrVariadic() throws IOException {
        Tree tree = new Tree(1, List.of(new Tree(2, List.of(new Tree(3, null))), new Tree(4, List.of())));
        Generic generic = new Generic(
                new Pair<>("a", Arrays.asList(1, null)),
                new Pair[] {new Pair<>(DAYS, new long[] {5}), null},
                List.of(tree));
        assertThat(read(Codec.of(Generic.class), write(Codec.of(Generic.class), generic)))
                .usingRecursiveComparison()
                .isEqualTo(generic);
        Codec<Variadic> variadic = Codec.of(Variadic.class);
        assertThat(read(variadic, write(variadic, new Variadic("a", "b"))).words())
                .containsExactly("a", "b");
    }

    @Test
    void otherTypesAreRefusedByName() {
        assertThatThrownBy(() -> Codec.of(Indexed.class))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("Indexed.index holds a java.util.Map<java.lang.String, java.lang.Long>");
        assertThatThrownBy(() -> Codec.of(Anything.class))
                .hasMessageContaining("Anything.value holds a java.lang.Object");
        assertThatThrownBy(() -> Codec.of(Pair.class)).hasMessageContaining("Pair.first holds a A");
        assertThatThrownBy(() -> Codec.of(Endless.class)).hasMessageContaining("nest more than 64 deep");
    }

    @Test
    void aValueItselfMayNotBeNull() {
        assertThatThrownBy(() -> write(Codec.strings(), null)).hasMessageContaining("the String is null");
    }

    @Test
    void theConstructorChecksWhatIsRead() {
        assertThatThrownBy(() -> read(Codec.of(Positive.class), new byte[4])).hasMessage("0 is not positive");
    }

    @Test
    void aDamagedOrdinalIsRefused() throws IOException {
        byte[] bytes = write(Codec.of(Unit.class), new Unit(SECONDS));
        bytes[4] = 99;
        assertThatThrownBy(() -> read(Codec.of(Unit.class), bytes)).hasMessage("TimeUnit has no constant number 99");
    }

    @ParameterizedTest
    @ValueSource(ints = {Integer.MAX_VALUE, 100_000_000, -1})
    void aDamagedLengthAllocatesNothing(int length) {
        // Each of these types starts with a flag and a length.
        byte[] damaged = ByteBuffer.allocate(50).put((byte) 1).putInt(length).array();
        String refusal = length < 0 ? "the length -1 is negative" : "only 45 are left";
        Job.of(1).run(world -> {
            for (Codec<?> codec :
                    List.of(Codec.strings(), Codec.of(Doubles.class), Codec.of(Bytes.class), Codec.of(Words.class))) {
                Values<Object> values = world.values(writing(damaged, codec));
                long before = allocatedBytes();
                assertThatThrownBy(() -> read(codec, damaged))
                        .isInstanceOf(length < 0 ? IOException.class : EOFException.class);
                values.send("anything", 0, 0);
                assertThatThrownBy(() -> values.receive(0, 0))
                        .isInstanceOf(RepriseException.class)
                        .hasMessageContaining(refusal);
                // The allowance is for classes that load here. The least damaged length would take 100 MB.
                assertThat(allocatedBytes() - before).isLessThan(20 << 20);
            }
        });
    }

    @Test
    void nestedListsCannotEachClaimTheSameBytes() {
        ByteBuffer damaged = ByteBuffer.allocate(1_000_000);
        for (int level = 0; level < 100; level++) {
            // A tree's label, its list with a length that fits what is left, and the flag of its first child.
            damaged.putInt(level).put((byte) 1).putInt(900_000).put((byte) 1);
        }
        Job.of(1).run(world -> {
            Values<Object> values = world.values(writing(damaged.array(), Codec.of(Tree.class)));
            long before = allocatedBytes();
            assertThatThrownBy(() -> values.allgather("anything")).hasCauseInstanceOf(EOFException.class);
            // Believing every length would take 360 MB.
            assertThat(allocatedBytes() - before).isLessThan(50 << 20);
        });
    }

    private static long allocatedBytes() {
        return ((ThreadMXBean) ManagementFactory.getThreadMXBean()).getCurrentThreadAllocatedBytes();
    }

    private static Codec<Object> writing(byte[] bytes, Codec<?> reader) {
        return new Codec<>() {
            @Override
            public void write(Object value, DataOutput out) throws IOException {
                out.write(bytes);
            }

            @Override
            public Object read(DataInput in) throws IOException {
                return reader.read(in);
            }
        };
    }

    @Test
    void aCodecGetsStreamsThatBehaveAsTheJdksDo() {
        Codec<List<Object>> everyMethod = new Codec<>() {
            @Override
            public void write(List<Object> ignored, DataOutput out) throws IOException {
                out.write(200);
                out.write(new byte[] {1, 2, 3, 4}, 1, 3);
                out.writeShort(-2);
                out.writeChars("\u20ac");
                out.writeUTF("\0\u00e5\ud800".repeat(100));
                out.writeFloat(1.5f);
                out.writeBytes("a\r\nb\rc\n\n\u00e5");
            }

            @Override
            public List<Object> read(DataInput in) throws IOException {
                return Arrays.asList(
                        in.readUnsignedByte(),
                        in.skipBytes(1),
                        in.readShort(),
                        in.readUnsignedShort(),
                        in.readChar(),
                        in.readUTF(),
                        in.readInt(),
                        in.readLine(),
                        in.readLine(),
                        in.readLine(),
                        in.readLine(),
                        in.readLine(),
                        in.readLine(),
                        in.skipBytes(5));
            }
        };
        Job.of(1)
                .run(world -> assertThat(world.values(everyMethod).broadcast(List.of(), 0))
                        .isEqualTo(read(everyMethod, write(everyMethod, List.of()))));
    }
}
