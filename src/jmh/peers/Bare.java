import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * What two threads need, with no engine, for the work that bounds some of the comparisons. The input is
 * rewritten, untimed, before each call, and a figure is the median of nine batches.
 *
 * <pre>
 *   heap-alltoallv BYTES...   arrays, through slots that each writes where it has read; or heap-allreduce
 *   tcp-alltoallv BYTES...    a socket; or tcp-allreduce
 *   halo SIDE...              only the copies of a halo, with nothing sent
 *   wake MILLIS...            waking a thread that has slept for so long
 *   tcp-wake MILLIS...        a byte to a thread that has slept in a selector for so long, and its answer
 * </pre>
 */
public final class Bare {
    private static final int SLOT_BYTES = 128 << 10;
    private static final int WARM_UP_CALLS = 50_000;

    /** Longs from one counter to the next. */
    private static final int SPACING = 32;

    private static final AtomicLongArray COUNTERS = new AtomicLongArray(8 * SPACING);
    private static final MemorySegment SLOTS = Arena.global().allocate(2 * SLOT_BYTES, 128);
    private static final SocketChannel[] SOCKETS = new SocketChannel[2];

    private record Work(Runnable prepare, Runnable timed) {}

    private static Work heap(int rank, int bytes, boolean sums) {
        double[] values = new double[bytes / (sums ? 8 : 4)];
        double[] results = new double[values.length];
        int count = bytes / 8;
        int block = values.length - count;
        return new Work(() -> Arrays.fill(values, values[0] + 1), () -> {
            System.arraycopy(values, 0, results, 0, block);
            for (int at = block; at < values.length; at += SLOT_BYTES / 8) {
                long own = ((COUNTERS.getPlain(rank * SPACING) + rank) & 1) * SLOT_BYTES;
                int length = Math.min(SLOT_BYTES / 8, values.length - at);
                MemorySegment.copy(values, at, SLOTS, JAVA_DOUBLE_UNALIGNED, own, length);
                meet(rank, 0);
                if (sums) {
                    add(values, own ^ SLOT_BYTES, results, at, length);
                } else {
                    MemorySegment.copy(SLOTS, JAVA_DOUBLE_UNALIGNED, own ^ SLOT_BYTES, results, at, length);
                }
            }
        });
    }

    private static void add(double[] values, long slot, double[] results, int at, int length) {
        for (int i = 0; i < length; i++) {
            results[at + i] = values[at + i] + SLOTS.get(JAVA_DOUBLE_UNALIGNED, slot + 8L * i);
        }
    }

    /** A sum goes piece by piece, each while it is in the cache. */
    private static Work tcp(int rank, int bytes, boolean sums) {
        int block = sums ? 0 : bytes;
        int piece = sums ? Math.min(bytes, 2 * SLOT_BYTES) : bytes;
        MemorySegment send = Arena.ofAuto().allocate(block + bytes, 64);
        MemorySegment receive = Arena.ofAuto().allocate(block + bytes, 64);
        ByteBuffer out = send.asSlice(block).asByteBuffer();
        ByteBuffer in = receive.asSlice(block).asByteBuffer();
        return new Work(() -> send.fill((byte) 1), () -> {
            MemorySegment.copy(send, 0, receive, 0, block);
            for (int at = 0; at < bytes; at += piece) {
                int end = Math.min(bytes, at + piece);
                swap(SOCKETS[rank], out.limit(end).position(at), in.limit(end).position(at));
                if (sums) {
                    add(send, receive, at, end);
                }
            }
        });
    }

    private static void swap(SocketChannel socket, ByteBuffer out, ByteBuffer in) {
        try {
            while (out.hasRemaining() || in.hasRemaining()) {
                socket.write(out);
                socket.read(in);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void add(MemorySegment values, MemorySegment results, int from, int to) {
        for (long i = from; i < to; i += 8) {
            results.set(
                    JAVA_DOUBLE_UNALIGNED,
                    i,
                    values.get(JAVA_DOUBLE_UNALIGNED, i) + results.get(JAVA_DOUBLE_UNALIGNED, i));
        }
    }

    /** Opposite faces go in one pass, and each point is copied once: less than any exchange between ranks can do. */
    private static Work halo(int side) {
        int row = side + 2;
        int plane = row * row;
        double[] cube = new double[plane * row];
        return new Work(
                () -> {
                    for (int i = 1; i <= side; i++) {
                        for (int j = 1; j <= side; j++) {
                            cube[plane + i * row + j] = cube[side * plane + i * row + j] = i;
                            cube[i * plane + row + j] = cube[i * plane + side * row + j] = i;
                            cube[i * plane + j * row + 1] = cube[i * plane + j * row + side] = i;
                        }
                    }
                },
                () -> {
                    for (int i = 1; i <= side; i++) {
                        System.arraycopy(cube, plane + i * row + 1, cube, (side + 1) * plane + i * row + 1, side);
                        System.arraycopy(cube, side * plane + i * row + 1, cube, i * row + 1, side);
                        System.arraycopy(cube, i * plane + row + 1, cube, i * plane + (side + 1) * row + 1, side);
                        System.arraycopy(cube, i * plane + side * row + 1, cube, i * plane + 1, side);
                        for (int at = i * plane + row; at <= i * plane + side * row; at += row) {
                            cube[at + side + 1] = cube[at + 1];
                            cube[at] = cube[at + side];
                        }
                    }
                });
    }

    private static void meet(int rank, int pair) {
        int own = (2 * pair + rank) * SPACING;
        long turn = COUNTERS.getPlain(own) + 1;
        // Release: pairs with the peer's acquire below.
        COUNTERS.setRelease(own, turn);
        while (COUNTERS.getAcquire(own ^ SPACING) < turn) {
            Thread.onSpinWait();
        }
    }

    private static double micros(int rank, Work work, int calls) {
        double[] means = new double[18];
        for (int batch = 0; batch < means.length; batch++) {
            meet(rank, 1);
            for (int call = 0; call < calls; call++) {
                work.prepare.run();
                long begin = System.nanoTime();
                work.timed.run();
                means[batch] += (System.nanoTime() - begin) / 1e3 / calls;
            }
        }
        return Arrays.stream(means).skip(9).sorted().toArray()[4];
    }

    private static double wake(int millis) throws InterruptedException {
        double[] micros = new double[21];
        for (int i = 0; i < micros.length; i++) {
            long[] woke = new long[1];
            Thread sleeper = Thread.ofPlatform().start(() -> {
                LockSupport.park();
                woke[0] = System.nanoTime();
            });
            Thread.sleep(millis);
            long begin = System.nanoTime();
            LockSupport.unpark(sleeper);
            while (sleeper.isAlive()) {
                Thread.onSpinWait();
            }
            micros[i] = (woke[0] - begin) / 1e3;
        }
        return Arrays.stream(micros).sorted().toArray()[10];
    }

    private static double tcpWake(int millis) throws IOException, InterruptedException {
        ByteBuffer question = ByteBuffer.allocateDirect(1);
        ByteBuffer answer = ByteBuffer.allocateDirect(1);
        double[] micros = new double[21];
        for (int i = -WARM_UP_CALLS; i < micros.length; i++) {
            Thread.sleep(i < 0 ? 0 : millis);
            long begin = System.nanoTime();
            swap(SOCKETS[0], question.clear(), answer.clear());
            micros[Math.max(i, 0)] = (System.nanoTime() - begin) / 1e3;
        }
        return Arrays.stream(micros).sorted().toArray()[10];
    }

    private static void echo() {
        ByteBuffer buffer = ByteBuffer.allocateDirect(1);
        try (Selector selector = Selector.open()) {
            SOCKETS[1].register(selector, SelectionKey.OP_READ);
            while (true) {
                selector.select(_ -> {});
                SOCKETS[1].read(buffer.clear());
                SOCKETS[1].write(buffer.flip());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static double inPairs(String work, int size) {
        boolean sums = work.endsWith("allreduce");
        return IntStream.range(0, 2)
                .parallel()
                .mapToDouble(rank -> switch (work) {
                    case "heap-allreduce", "heap-alltoallv" ->
                        micros(rank, heap(rank, size, sums), 3 + 50_000_000 / (size + 2000));
                    case "tcp-allreduce", "tcp-alltoallv" ->
                        micros(rank, tcp(rank, size, sums), 3 + 50_000_000 / (size + 20_000));
                    case "halo" -> micros(rank, halo(size), 3 + 2_000_000 / (size * size));
                    default -> throw new IllegalArgumentException("there is no work '" + work + "'");
                })
                .max()
                .orElseThrow();
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        try (ServerSocketChannel listener =
                ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
            SOCKETS[0] = SocketChannel.open(listener.getLocalAddress());
            SOCKETS[1] = listener.accept();
        }
        for (SocketChannel socket : SOCKETS) {
            socket.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
        }
        if (args[0].equals("tcp-wake")) {
            Thread.ofPlatform().daemon().start(Bare::echo);
        }
        for (String text : Arrays.copyOfRange(args, 1, args.length)) {
            int size = Integer.parseInt(text);
            double micros = switch (args[0]) {
                case "wake" -> wake(size);
                case "tcp-wake" -> tcpWake(size);
                default -> inPairs(args[0], size);
            };
            System.out.printf("%s,bare,%d,%.3f%n", args[0], size, micros);
        }
    }
}
