package dev.reprise;

import static dev.reprise.api.Datatype.BYTE;
import static dev.reprise.api.Datatype.DOUBLE;
import static dev.reprise.api.Datatype.LONG;
import static dev.reprise.testing.Eventually.meet;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.api.Blocks;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.MismatchException;
import dev.reprise.api.Op;
import dev.reprise.api.Request;
import dev.reprise.api.Status;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CyclicBarrier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Small calls that read the rings themselves, and hand over to the general way at any point. */
class ShortPathTest {

    private static final int[] LENGTHS = {0, 1, 8, 17, 1000, 4095, 4095, 4095, 4096, 9000};

    private static long shortMessages(Communicator world) {
        return world.counters().get("shm.short.messages");
    }

    private static MemorySegment longs(long... values) {
        return MemorySegment.ofArray(values);
    }

    /** More goes through than the sender has credit for, and it sends each batch while the receiver is away. */
    @Test
    void messagesKeepTheirOrderAndGiveTheirCreditBackHoweverTheyAreReceived() {
        CyclicBarrier turn = new CyclicBarrier(2);
        Reprise.runLocal(2, world -> {
            Communicator[] both = {world, world.idup().await()};
            Random random = new Random(3);
            for (int batch = 0; batch < 3000; batch++) {
                byte[][] data = new byte[3][];
                Communicator[] via = new Communicator[3];
                for (int i = 0; i < 3; i++) {
                    data[i] = new byte[LENGTHS[random.nextInt(LENGTHS.length)]];
                    random.nextBytes(data[i]);
                    via[i] = both[random.nextInt(8) / 7];
                    if (world.rank() == 0) {
                        via[i].send(MemorySegment.ofArray(data[i]), BYTE, 1, i / 2);
                    }
                }
                meet(turn);
                for (int i : random.nextInt(8) == 0 ? new int[] {2, 0, 1} : new int[] {0, 1, 2}) {
                    int way = random.nextInt(8);
                    if (world.rank() == 1) {
                        assertReceives(via[i], way, i / 2, data[i]);
                    }
                }
                meet(turn);
            }
            assertThat(world.allreduce(shortMessages(world), Op.MAX)).isPositive();
        });
    }

    private static void assertReceives(Communicator via, int way, int tag, byte[] expected) {
        byte[] room = new byte[10_000];
        MemorySegment into = MemorySegment.ofArray(room);
        Status status = switch (way) {
            case 0 -> via.receive(into, BYTE, Communicator.ANY_SOURCE, tag);
            case 1, 2, 3 -> via.ireceive(into, BYTE, 0, tag).await();
            default -> via.receive(into, BYTE, 0, tag);
        };
        assertThat(status).isEqualTo(new Status(0, tag, expected.length));
        assertThat(room).isEqualTo(Arrays.copyOf(expected, room.length));
    }

    @Test
    void aReceiveThatWasPostedEarlierGetsTheEarlierMessage() {
        CyclicBarrier turn = new CyclicBarrier(2);
        Reprise.runLocal(2, world -> {
            for (int round = 0; round < 200; round++) {
                long[][] got = new long[3][1];
                if (world.rank() == 0) {
                    meet(turn);
                    LongStream.of(1, 2, 3).forEach(value -> world.send(longs(value), LONG, 1, 0));
                    meet(turn);
                    continue;
                }
                Request<Status> first =
                        world.ireceive(longs(got[0]), LONG, round % 2 == 0 ? 0 : Communicator.ANY_SOURCE, 0);
                Request<Status> second = world.ireceive(longs(got[1]), LONG, 0, 0);
                meet(turn);
                meet(turn);
                if (round % 4 < 2) {
                    second.await();
                }
                world.receive(longs(got[2]), LONG, 0, 0);
                first.await();
                second.await();
                assertThat(got).isDeepEqualTo(new long[][] {{1}, {2}, {3}});
            }
        });
    }

    @Test
    void aMessageOfAnotherTypeOrTooLongIsStillAMismatch() {
        CyclicBarrier sent = new CyclicBarrier(2);
        Reprise.runLocal(2, world -> {
            for (int round = 0; round < 100; round++) {
                if (world.rank() == 0) {
                    world.send(longs(1, 2), LONG, 1, 0);
                    world.send(MemorySegment.ofArray(new double[1]), DOUBLE, 1, 0);
                    world.send(longs(round), LONG, 1, 0);
                }
                meet(sent);
                long[] got = {-1};
                if (world.rank() == 1) {
                    assertThatThrownBy(() -> world.receive(longs(got), LONG, 0, 0))
                            .hasMessageContaining("has room for 1");
                    assertThatThrownBy(
                                    () -> world.ireceive(longs(got), LONG, 0, 0).await())
                            .hasMessageContaining("expects LONG");
                    world.receive(longs(got), LONG, 0, 0);
                    assertThat(got).containsExactly(round);
                }
            }
        });
    }

    @ParameterizedTest
    @CsvSource({"2, direct", "3, direct", "3, recursive-doubling", "4, recursive-doubling"})
    void callsInPlaceAreRightWhereverTheyHandOver(int ranks, String algorithm) {
        Reprise.runLocal(ranks, world -> {
            Random random = new Random(11);
            for (int call = 0; call < 3000; call++) {
                long[] values = new long[new int[] {1, 3, 511, 512, 2048, 2049}[random.nextInt(6)]];
                Arrays.fill(values, (long) call << world.rank());
                world.run(Collective.allreduce(values, Op.SUM).withAlgorithm(algorithm));
                assertThat(LongStream.of(values).distinct()).containsExactly(call * ((1L << ranks) - 1));
                values[0] = world.rank();
                world.run(Collective.broadcast(values, call % ranks));
                assertThat(values[0]).isEqualTo(call % ranks);
            }
            assertThat(world.allreduce(shortMessages(world), Op.MAX)).isPositive();
        });
    }

    /** The same arrays of counts are rewritten for each call, and often hold what they held before. */
    @ParameterizedTest
    @CsvSource({"2, true", "2, false", "3, true"})
    void unevenBlocksAreRightWhetherOrNotTheyChange(int ranks, boolean allocated) {
        int[] lengths = {0, 1, 100, 2048, 2049};
        int room = 2100;
        Reprise.runLocal(ranks, world -> {
            MemorySegment send = allocated ? world.allocate(LONG, ranks * room) : longs(new long[ranks * room]);
            MemorySegment recv = allocated ? world.allocate(LONG, ranks * room) : longs(new long[ranks * room]);
            Random random = new Random(5);
            int[] sent = new int[ranks];
            int[] received = new int[ranks];
            int[] starts = new int[ranks];
            for (int call = 0; call < 1500; call++) {
                if (call == 0 || random.nextInt(4) == 0) {
                    int[] matrix = random.ints(ranks * ranks, 0, lengths.length).toArray();
                    Arrays.setAll(sent, peer -> lengths[matrix[world.rank() * ranks + peer]]);
                    Arrays.setAll(received, peer -> lengths[matrix[peer * ranks + world.rank()]]);
                }
                int shift = random.nextInt(8) / 7;
                Arrays.setAll(starts, peer -> peer * room + shift);
                long[] expected = new long[ranks * room];
                for (int i = 0; i < expected.length; i++) {
                    int peer = i / room;
                    send.setAtIndex(JAVA_LONG, i, (call * 9L + world.rank() * 3L + peer) * room + i % room);
                    boolean inBlock = i >= starts[peer] && i < starts[peer] + received[peer];
                    expected[i] = inBlock ? (call * 9L + peer * 3L + world.rank()) * room + i % room : 0;
                }
                recv.fill((byte) 0);
                world.run(Collective.alltoallv(send, Blocks.of(sent, starts), recv, Blocks.of(received, starts), LONG));
                assertThat(Arrays.mismatch(recv.toArray(JAVA_LONG), expected)).isEqualTo(-1);
            }
            assertThat(world.allreduce(shortMessages(world), Op.MAX)).isPositive();
        });
    }

    /** Calls of one size share their steps, whatever their buffers are. */
    @Test
    void reductionsReachEveryKindOfBufferAndLeaveNoneHeld() {
        Reprise.runLocal(2, world -> {
            world.barrier();
            long blocks = world.counters().get("memory.blocks");
            try (Arena arena = Arena.ofConfined()) {
                Random random = new Random(world.rank());
                for (int call = 0; call < 2000; call++) {
                    int count = new int[] {1, 64, 2048}[call / 10 % 3];
                    MemorySegment[] both = new MemorySegment[2];
                    Arrays.setAll(both, _ -> switch (random.nextInt(4)) {
                        case 0 -> longs(new long[count]);
                        case 1 -> arena.allocate(JAVA_LONG, count);
                        default -> world.allocate(LONG, count + 1, arena).asSlice(Long.BYTES);
                    });
                    for (int i = 0; i < count; i++) {
                        both[0].setAtIndex(JAVA_LONG, i, (long) (call + i) << world.rank());
                    }
                    world.run(Collective.allreduce(both[0], both[1], LONG, Op.SUM));
                    long[] expected =
                            LongStream.range(call, call + count).map(n -> 3 * n).toArray();
                    assertThat(Arrays.mismatch(both[1].toArray(JAVA_LONG), expected))
                            .isEqualTo(-1);
                }
            }
            assertThat(world.counters().get("memory.blocks")).isEqualTo(blocks);
            assertThat(world.allreduce(shortMessages(world), Op.MAX)).isPositive();
        });
    }

    /** Rank 0 gets what it expects from both of its peers. */
    @Test
    void countsOnWhichTwoOtherRanksDisagreeAreAMismatchOnAll() {
        CyclicBarrier step = new CyclicBarrier(3);
        Reprise.runLocal(3, world -> {
            Blocks ones = Blocks.packed(1, 1, 1);
            long rank = world.rank();
            for (int round = 0; round < 20; round++) {
                long[] got = new long[4];
                world.run(Collective.alltoallv(longs(rank, rank, rank), ones, longs(got), ones, LONG));
                assertThat(got).containsExactly(0, 1, 2, 0);
                Collective wrong = Collective.alltoallv(
                        longs(rank, rank, rank), ones, longs(got), rank == 1 ? Blocks.packed(1, 1, 2) : ones, LONG);
                Request<Void> early = rank == 0 ? null : world.irun(wrong);
                meet(step);
                assertThatThrownBy(early == null ? () -> world.run(wrong) : early::await)
                        .isInstanceOf(MismatchException.class);
            }
        });
    }
}
