package dev.reprise;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.api.Codec;
import dev.reprise.api.Values;
import dev.reprise.testing.Job;
import dev.reprise.testing.Link;
import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.AfterFailureMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;

/** Random records come back as they were. Their parts are null, empty, short or long, and their text is of any kind. */
@PropertyDefaults(shrinking = ShrinkingMode.OFF, afterFailure = AfterFailureMode.PREVIOUS_SEED)
class CodecPropertiesTest {
    private static final Codec<Sample> CODEC = Codec.of(Sample.class);

    private enum Colour {
        RED,
        /** A constant with a body has a class of its own. */
        GREEN {}
    }

    private record Nothing() {}

    private record Scalars(boolean z, byte b, short s, char c, int i, long j, float f, double d) {}

    private record Boxes(Boolean z, Byte b, Short s, Character c, Integer i, Long j, Float f, Double d) {}

    private record Vectors(boolean[] z, byte[] b, short[] s, char[] c, int[] i, long[] j, float[] f, double[] d) {}

    private record Sample(
            int key,
            String text,
            Colour colour,
            Nothing nothing,
            Scalars scalars,
            Boxes boxes,
            Vectors vectors,
            String[] words,
            int[][] ragged,
            List<List<Colour>> nested,
            List<Sample> children) {}

    @Property(tries = 300, seed = "1")
    void aRecordSurvivesAStream(@ForAll long seed) throws IOException {
        Sample sample = new Draw(seed).sample(2);
        assertSame(CodecTest.read(CODEC, CodecTest.write(CODEC, sample)), sample);
    }

    @Property(tries = 300, seed = "2")
    void aStringSurvivesAStream(@ForAll long seed) throws IOException {
        String text = new Draw(seed).text();
        assertThat(CodecTest.read(Codec.strings(), CodecTest.write(Codec.strings(), text)))
                .isEqualTo(text);
    }

    @Property(tries = 12, seed = "3")
    void recordsSurviveEveryCall(
            @ForAll long seed, @ForAll @IntRange(min = 1, max = 4) int ranks, @ForAll boolean tcp) {
        Draw draw = new Draw(seed);
        List<List<Sample>> given = Stream.generate(() -> Stream.generate(() -> draw.sample(1))
                        .limit(1 + draw.random.nextInt(8))
                        .toList())
                .limit(ranks)
                .toList();
        List<Sample> firsts = given.stream().map(List::getFirst).toList();
        Job.of(ranks).over(tcp ? Link.TCP : Link.SHM).run(world -> {
            int rank = world.rank();
            Values<Sample> values = world.values(CODEC);
            assertSame(
                    values.shuffle(given.get(rank), sample -> Math.floorMod(sample.key, ranks)),
                    given.stream()
                            .flatMap(List::stream)
                            .filter(sample -> Math.floorMod(sample.key, ranks) == rank)
                            .toList());
            assertSame(values.allgather(firsts.get(rank)), firsts);
            assertSame(values.allreduce(firsts.get(rank), (_, right) -> right), firsts.getLast());
            if (rank > 0) {
                assertSame(values.receive(rank - 1, 0), firsts.get(rank - 1));
            }
            if (rank < ranks - 1) {
                values.send(firsts.get(rank), rank + 1, 0);
            }
        });
    }

    private static void assertSame(Object actual, Object expected) {
        assertThat(contents(actual).equals(contents(expected)))
                .as("the copy equals the original")
                .isTrue();
    }

    /** Turns records and arrays into lists, which compare by content. */
    private static Object contents(Object value) {
        if (value instanceof Record) {
            List<Object> parts = new ArrayList<>();
            for (RecordComponent component : value.getClass().getRecordComponents()) {
                try {
                    parts.add(contents(component.getAccessor().invoke(value)));
                } catch (ReflectiveOperationException e) {
                    throw new AssertionError(e);
                }
            }
            return parts;
        } else if (value instanceof List<?> list) {
            return list.stream().map(CodecPropertiesTest::contents).toList();
        } else if (value != null && value.getClass().isArray()) {
            return IntStream.range(0, Array.getLength(value))
                    .mapToObj(i -> contents(Array.get(value, i)))
                    .toList();
        }
        return value;
    }

    private static final class Draw {
        private final Random random;

        Draw(long seed) {
            random = new Random(seed);
        }

        Sample sample(int depth) {
            return new Sample(
                    random.nextInt(),
                    orNull(this::text),
                    orNull(this::colour),
                    orNull(Nothing::new),
                    orNull(this::scalars),
                    orNull(this::boxes),
                    orNull(this::vectors),
                    orNull(() -> list(3, this::text).toArray(String[]::new)),
                    orNull(() ->
                            list(3, () -> random.ints(length(3000)).toArray()).toArray(int[][]::new)),
                    orNull(() -> list(3, () -> list(length(3000), this::colour))),
                    orNull(() -> list(depth, () -> sample(depth - 1))));
        }

        /** ASCII, Latin-1, any chars, surrogates in any order, or code points above 16 bits. */
        String text() {
            int[][] ranges = {{0, 0x80}, {0, 0x100}, {0, 0x10000}, {0xd800, 0xe000}, {0x10000, 0x110000}};
            int[] range = ranges[random.nextInt(ranges.length)];
            int[] points = random.ints(length(140_000), range[0], range[1]).toArray();
            return new String(points, 0, points.length);
        }

        private Colour colour() {
            return random.nextBoolean() ? Colour.RED : Colour.GREEN;
        }

        private Scalars scalars() {
            double[] special = {Double.NaN, -0.0, Double.NEGATIVE_INFINITY, Double.MIN_VALUE, random.nextGaussian()};
            return new Scalars(
                    random.nextBoolean(),
                    (byte) random.nextInt(),
                    (short) random.nextInt(),
                    (char) random.nextInt(),
                    random.nextInt(),
                    random.nextLong(),
                    Float.intBitsToFloat(random.nextInt()),
                    special[random.nextInt(special.length)]);
        }

        private Boxes boxes() {
            Scalars from = scalars();
            return new Boxes(
                    orNull(from::z),
                    orNull(from::b),
                    orNull(from::s),
                    orNull(from::c),
                    orNull(from::i),
                    orNull(from::j),
                    orNull(from::f),
                    orNull(from::d));
        }

        private Vectors vectors() {
            return new Vectors(
                    (boolean[]) array(boolean.class, () -> scalars().z),
                    (byte[]) array(byte.class, () -> scalars().b),
                    (short[]) array(short.class, () -> scalars().s),
                    (char[]) array(char.class, () -> scalars().c),
                    (int[]) array(int.class, () -> scalars().i),
                    (long[]) array(long.class, () -> scalars().j),
                    (float[]) array(float.class, () -> scalars().f),
                    (double[]) array(double.class, () -> scalars().d));
        }

        private Object array(Class<?> type, Supplier<Object> element) {
            Object array = Array.newInstance(type, length(5000));
            for (int i = 0; i < Array.getLength(array); i++) {
                Array.set(array, i, element.get());
            }
            return orNull(() -> array);
        }

        private <T> List<T> list(int most, Supplier<T> element) {
            return Stream.generate(() -> orNull(element))
                    .limit(random.nextInt(most + 1))
                    .toList();
        }

        private int length(int longest) {
            return switch (random.nextInt(10)) {
                case 0, 1 -> 0;
                case 2 -> random.nextInt(longest);
                default -> random.nextInt(20);
            };
        }

        private <T> T orNull(Supplier<T> value) {
            return random.nextInt(5) == 0 ? null : value.get();
        }
    }
}
