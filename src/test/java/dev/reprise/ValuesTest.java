package dev.reprise;

import static dev.reprise.api.Communicator.ANY_SOURCE;
import static dev.reprise.api.Communicator.ANY_TAG;
import static dev.reprise.api.Communicator.NO_RANK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.api.Codec;
import dev.reprise.api.Communicator;
import dev.reprise.api.MismatchException;
import dev.reprise.api.RepriseException;
import dev.reprise.api.Values;
import dev.reprise.testing.EveryLink;
import dev.reprise.testing.Job;
import dev.reprise.testing.Link;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** Objects arrive in the promised order, and whatever goes wrong in a collective reaches every rank. */
class ValuesTest {
    private static final List<Consumer<Values<String>>> COLLECTIVES = List.of(
            values -> values.broadcast("a", 1),
            values -> values.gather("a", 1),
            values -> values.allgather("a"),
            values -> values.shuffle(List.of("a"), _ -> 1));

    private record Item(int source, int index) {}

    private record Nothing() {}

    private record Chain(List<Chain> next) {}

    private interface Old {
        enum Kind {
            A,
            B
        }

        record Point(int x, int y) {}

        record Tagged(Kind kind) {}

        record Wide(Thread.State a, java.time.Month b, java.time.DayOfWeek c, int last) {}
    }

    private interface New {
        enum Kind {
            B,
            A
        }

        record Point(int y, int x) {}

        record Tagged(Kind kind) {}

        record Wide(Thread.State a, java.time.Month b, java.time.DayOfWeek c, float last) {}

        record Item(int source, int index) {}
    }

    /** Strings, with a fault in one of its halves. */
    private record Faulty(boolean inWrite, boolean inRead) implements Codec<String> {
        @Override
        public void write(String value, DataOutput out) throws IOException {
            out.writeUTF(value);
            if (inWrite) {
                throw new IOException("the pen is dry");
            }
        }

        @Override
        public String read(DataInput in) throws IOException {
            if (inRead) {
                throw new IllegalStateException("unreadable", new IOException("the light is out"));
            }
            return in.readUTF();
        }
    }

    @EveryLink
    void everyCallGivesItsResultInRankOrder(Link link) {
        Job.of(3).over(link).run(world -> {
            int rank = world.rank();
            Values<String> strings = world.values(Codec.strings());
            List<String> all = List.of("", "\u00e5".repeat(300_000), "\ud800c");
            String mine = all.get(rank);
            assertThat(strings.broadcast(rank == 1 ? mine : null, 1)).isEqualTo(all.get(1));
            assertThat(strings.gather(mine, 2)).isEqualTo(rank == 2 ? all : List.of());
            assertThat(strings.allgather(mine)).isEqualTo(all);
            assertThat(strings.allreduce("" + rank, (left, right) -> "(" + left + right + ")"))
                    .isEqualTo("((01)2)");

            // Rank 1 gives nothing, and rank 2 gets nothing.
            List<Item> arrived =
                    world.values(Codec.of(Item.class)).shuffle(rank == 1 ? List.of() : items(rank), ValuesTest::owner);
            assertThat(arrived)
                    .isEqualTo(IntStream.of(0, 2)
                            .boxed()
                            .flatMap(source -> items(source).stream())
                            .filter(item -> owner(item) == rank)
                            .toList());
        });
    }

    private static List<Item> items(int source) {
        return IntStream.range(0, 100_000).mapToObj(i -> new Item(source, i)).toList();
    }

    private static int owner(Item item) {
        return item.index % 3 % 2;
    }

    @Test
    void valuesWithoutBytesAreStillCounted() {
        Job.of(2).run(world -> {
            Values<Nothing> values = world.values(Codec.of(Nothing.class));
            assertThat(values.shuffle(Collections.nCopies(3, new Nothing()), _ -> 1))
                    .hasSize(6 * world.rank());
            assertThat(values.shuffle(List.of(), _ -> 0)).isEmpty();
        });
    }

    @Test
    void collectivesLeaveTheProgramsMessagesAlone() {
        Job.of(2).run(world -> {
            Values<String> strings = world.values(Codec.strings());
            strings.send("nobody's", NO_RANK, 0);
            strings.send("first", 1 - world.rank(), 7);
            strings.send("second", 1 - world.rank(), 0);
            COLLECTIVES.forEach(call -> call.accept(strings));
            assertThat(strings.receive(ANY_SOURCE, ANY_TAG)).isEqualTo("first");
            assertThat(strings.receive(1 - world.rank(), 0)).isEqualTo("second");
            assertThatThrownBy(() -> strings.receive(NO_RANK, 0)).isInstanceOf(IllegalArgumentException.class);
        });
    }

    @Test
    void aCodecThatThrowsFailsTheCallOnEveryRank() {
        Job.of(3).run(world -> {
            boolean faulty = world.rank() == 1;
            for (Consumer<Values<String>> call : COLLECTIVES) {
                assertAllFail(world, () -> call.accept(world.values(new Faulty(faulty, false))), 1, "the pen is dry");
                assertAllFail(world, () -> call.accept(world.values(new Faulty(false, faulty))), 1, "light is out");
            }
        });
    }

    @Test
    void soDoesAnyOtherFaultOfOneRank() {
        Job.of(3).run(world -> {
            boolean faulty = world.rank() == 2;
            Values<String> strings = world.values(Codec.strings());
            assertAllFail(
                    world, () -> strings.shuffle(List.of("a"), _ -> faulty ? 3 : 0), 2, "3, which is not in 0..2");
            assertAllFail(world, () -> strings.shuffle(List.of("a"), _ -> faulty ? -1 : 0), 2, "rankOf gave -1");
            assertAllFail(world, () -> strings.shuffle(faulty ? null : List.of(), _ -> 0), 2, "NullPointerException");
            assertAllFail(world, () -> strings.allgather(faulty ? null : "a"), 2, "the String is null");
            assertAllFail(world, () -> strings.broadcast(null, 2), 2, "the root's value is null");
            assertAllFail(world, () -> strings.allreduce("a", (left, _) -> left.substring(5)), 0, "OutOfBounds");

            Chain chain = new Chain(new ArrayList<>());
            if (faulty) {
                chain.next.add(chain);
            }
            assertAllFail(world, () -> world.values(Codec.of(Chain.class)).allgather(chain), 2, "StackOverflowError");
        });
    }

    @Test
    void soDoesAnExceptionThatCannotBeDescribed() {
        RuntimeException looped = new IllegalStateException("round and round");
        looped.initCause(new IllegalStateException(looped));
        RuntimeException mute = new RuntimeException() {
            @Override
            public String getMessage() {
                throw new UnsupportedOperationException();
            }
        };
        Job.of(2).run(world -> {
            Values<String> strings = world.values(Codec.strings());
            for (RuntimeException fault : List.of(looped, mute)) {
                ThrowingCallable call = () -> strings.allreduce("a", (_, _) -> {
                    throw fault;
                });
                assertAllFail(world, call, 0, fault == looped ? "round and round" : "UnsupportedOperationException");
            }
        });
    }

    private static void assertAllFail(Communicator world, ThrowingCallable call, int culprit, String words) {
        assertThatThrownBy(call)
                .isExactlyInstanceOf(RepriseException.class)
                .hasMessageContainingAll("on rank " + culprit, words)
                .matches(thrown -> (thrown.getCause() != null) == (world.rank() == culprit));
        assertThat(world.values(Codec.strings()).allreduce("a", String::concat)).hasSize(world.size());
    }

    @Test
    void aCodecMustReadWhatItWrote() {
        Codec<Long> careless = new Codec<>() {
            @Override
            public void write(Long value, DataOutput out) throws IOException {
                out.writeLong(value);
            }

            @Override
            public Long read(DataInput in) throws IOException {
                return (long) in.readInt();
            }
        };
        Job.of(2).run(world -> {
            assertAllFail(world, () -> world.values(careless).gather(1L, 1), 1, "left 4 of 8 bytes unread");
            world.values(careless).send(1L, world.rank(), 0);
            assertThatThrownBy(() -> world.values(careless).receive(world.rank(), 0))
                    .hasMessageContaining("bytes unread");
        });
    }

    @Test
    void ranksWhoseTypesDifferAreAllTold() {
        Job.of(3).run(world -> {
            boolean odd = world.rank() == 1;
            Values<?> points = odd ? world.values(Codec.of(New.Point.class)) : world.values(Codec.of(Old.Point.class));
            assertThatThrownBy(() -> points.shuffle(List.of(), _ -> 0))
                    .isInstanceOf(MismatchException.class)
                    .hasMessageContainingAll("Point(int x, int y)", "Point(int y, int x)");
            assertMismatch(world, odd ? new New.Tagged(New.Kind.A) : new Old.Tagged(Old.Kind.A));
            assertMismatch(world, odd ? new New.Wide(null, null, null, 1) : new Old.Wide(null, null, null, 1));

            // Two programs may each declare the record.
            assertThat(gather(world, odd ? new New.Item(1, 2) : new Item(1, 2))).hasSize(world.rank() == 0 ? 3 : 0);
        });
    }

    private static void assertMismatch(Communicator world, Record value) {
        assertThatThrownBy(() -> gather(world, value)).isInstanceOf(MismatchException.class);
    }

    @SuppressWarnings("unchecked")
    private static List<Record> gather(Communicator world, Record value) {
        return world.values(Codec.of((Class<Record>) value.getClass())).gather(value, 0);
    }

    @Test
    void ranksWhoseCallsOrRootsDifferAreAllTold() {
        Job.of(2).run(world -> {
            Values<String> strings = world.values(Codec.strings());
            assertThatThrownBy(() -> strings.broadcast("a", world.rank())).isInstanceOf(MismatchException.class);
            assertThatThrownBy(() -> COLLECTIVES.get(2 + world.rank()).accept(strings))
                    .isInstanceOf(MismatchException.class);
            assertThatThrownBy(() -> strings.gather("a", 2 * world.rank()))
                    .isInstanceOf(world.rank() == 1 ? IllegalArgumentException.class : MismatchException.class);
        });
    }

    @Test
    void aBadMessageFailsOnlyItsOwnSide() {
        Job.of(2).run(world -> {
            Values<String> strings = world.values(Codec.strings());
            if (world.rank() == 0) {
                world.values(Codec.of(Item.class)).send(new Item(1, 2), 1, 0);
                world.send(new long[] {1, 2}, 1, 0);
                world.send(new byte[0], 1, 0);
                assertThatThrownBy(() -> world.values(new Faulty(true, false)).send("lost", 1, 0))
                        .hasMessageContaining("was not sent")
                        .hasRootCauseMessage("the pen is dry");
                strings.send("good", 1, 0);
                return;
            }
            for (String sent : List.of("Item(int source, int index)", "a plain buffer", "a plain buffer")) {
                assertThatThrownBy(() -> strings.receive(0, 0))
                        .isInstanceOf(MismatchException.class)
                        .hasMessageEndingWith("holds " + sent + ", but the receiver expects String");
            }
            assertThat(strings.receive(0, 0)).isEqualTo("good");
        });
    }
}
