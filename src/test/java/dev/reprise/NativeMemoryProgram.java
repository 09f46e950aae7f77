package dev.reprise;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.api.Blocks;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.Request;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.LongBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import mpi.MPI;

/** Loops that go through hundreds of megabytes and keep none. {@link NativeMemoryTest} runs each as a process. */
enum NativeMemoryProgram {
    BURSTS {
        @Override
        void run() {
            Reprise.runLocal(2, world -> {
                long[] values = new long[4000];
                repeat(150, round -> {
                    values[0] = world.rank() == 1 ? round : -1;
                    List<Request<?>> sends = new ArrayList<>();
                    for (int i = 0; i < 100 && world.rank() == 1; i++) {
                        sends.add(world.isend(values, 0, 0));
                    }
                    world.barrier();
                    for (int i = 0; i < 100 && world.rank() == 0; i++) {
                        world.receive(values, 1, 0);
                        assertThat(values[0]).isEqualTo(round);
                    }
                    Request.awaitAll(sends);
                    world.barrier();
                    assertThat(directBytes()).as("what waits for the collector").isLessThan(4 << 20);
                });
            });
        }
    },
    UNRECEIVED_AT_CLOSE {
        @Override
        void run() {
            Reprise.runLocal(2, world -> {
                // Rank 0 never makes this communicator's receives, and it is still open when the ranks leave.
                Communicator open = world.idup().await();
                for (int i = 0; i < 50 && world.rank() == 1; i++) {
                    open.send(new long[2000], 0, 0);
                }
                world.barrier();
                assertThat(slabBytes()).isPositive();
            });
            assertThat(slabBytes()).isZero();
        }
    },
    MESSAGES {
        @Override
        void run() {
            receiveMessages(500);
        }
    },
    MESSAGES_AT_A_LOW_LIMIT {
        @Override
        void run() {
            receiveMessages(20);
        }
    },
    SMALL_SHUFFLES {
        @Override
        void run() {
            shuffle(LONGS / 2);
        }
    },
    LARGE_SHUFFLES {
        @Override
        void run() {
            shuffle(LONGS);
        }
    },
    ALLOCATIONS {
        @Override
        void run() {
            Reprise.runLocal(1, world -> {
                MemorySegment kept = world.allocate(Datatype.LONG, 1);
                kept.set(JAVA_LONG, 0, 7);
                repeat(500, _ -> world.allocate(Datatype.LONG, LONGS).fill((byte) 1));
                assertThat(kept.get(JAVA_LONG, 0)).isEqualTo(7);
            });
        }
    },
    MPI_BUFFERS {
        @Override
        void run() {
            MPI.Init(new String[0]);
            repeat(300, round -> {
                LongBuffer got = MPI.newLongBuffer(LONGS);
                MPI.COMM_WORLD.sendRecv(
                        MPI.newLongBuffer(LONGS).put(0, round), LONGS, MPI.LONG, 0, 0, got, LONGS, MPI.LONG, 0, 0);
                assertThat(got.get(0)).isEqualTo(round);
            });
            MPI.Finalize();
        }
    },
    MPI_COLUMNS {
        @Override
        void run() {
            MPI.Init(new String[0]);
            mpi.Datatype columns = mpi.Datatype.createVector(512, 64, 128, MPI.LONG);
            long[] sent = new long[512 * 64];
            long[] got = new long[512 * 128];
            long before = directBytes();
            repeat(500, round -> {
                sent[64] = round;
                MPI.COMM_WORLD.sendRecv(sent, sent.length, MPI.LONG, 0, 0, got, 1, columns, 0, 0);
                assertThat(got[128]).isEqualTo(round);
                assertThat(directBytes() - before).isLessThan(1 << 20);
            });
            MPI.Finalize();
        }
    };

    private static final int LONGS = (1 << 20) / Long.BYTES;
    private static final long MOST_BYTES = 80 << 20;

    abstract void run();

    public static void main(String[] args) {
        valueOf(args[0]).run();
        System.out.println("checked");
    }

    private static void receiveMessages(int times) {
        Reprise.runLocal(1, world -> {
            long[] sent = new long[LONGS];
            repeat(times, round -> {
                sent[0] = round;
                Request<?> send = world.isend(sent, 0, 0);
                assertThat(world.receive(Datatype.LONG, 0, 0).data().get(JAVA_LONG, 0))
                        .isEqualTo(round);
                send.await();
            });
        });
    }

    private static void shuffle(long count) {
        Reprise.runLocal(1, world -> {
            MemorySegment sent = world.allocate(Datatype.LONG, count);
            repeat(500, round -> {
                sent.set(JAVA_LONG, 0, round);
                MemorySegment got =
                        world.shuffle(sent, Blocks.packed(count), Datatype.LONG).data();
                assertThat(got.get(JAVA_LONG, 0)).isEqualTo(round);
            });
        });
    }

    /** It looks seldom, since looking makes garbage, and that would run the collector. */
    private static void repeat(int times, IntConsumer body) {
        for (int round = 1; round <= times; round++) {
            body.accept(round);
            if (round % 50 == 0) {
                assertThat(directBytes() + slabBytes())
                        .as("native memory after %d rounds", round)
                        .isLessThan(MOST_BYTES);
            }
        }
    }

    private static long directBytes() {
        return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .filter(pool -> pool.getName().equals("direct"))
                .mapToLong(BufferPoolMXBean::getMemoryUsed)
                .sum();
    }

    /** The sizes of all mappings of slabs, which are files in memory. */
    private static long slabBytes() {
        try (Stream<String> mappings = Files.lines(Path.of("/proc/self/maps"))) {
            return mappings.filter(line -> line.contains("/memfd:"))
                    .map(line -> line.split("[- ]", 3))
                    .mapToLong(range -> Long.parseUnsignedLong(range[1], 16) - Long.parseUnsignedLong(range[0], 16))
                    .sum();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
