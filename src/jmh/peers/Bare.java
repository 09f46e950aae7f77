import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * What two threads need, with no engine, for the work that bounds some of the comparisons. It is timed as {@link
 * Replay} is.
 *
 * <pre>
 *   heap BYTES...   an alltoall of arrays, through slots that each writes where it has read
 *   tcp BYTES...    an alltoall on a socket
 *   halo SIDE...    only the copies of a halo, with nothing sent
 *   wake MILLIS...  waking a thread that has slept for so long
 * </pre>
 */
public final class Bare {
    private static final int SLOT_BYTES = 128 << 10;
    /** Longs from one counter to the next. */
    private static final int SPACING = 32;

    private static final AtomicLongArray COUNTERS = new AtomicLongArray(8 * SPACING);
    private static final MemorySegment[] SLOTS = {
        Arena.global().allocate(2 * SLOT_BYTES, 128), Arena.global().allocate(2 * SLOT_BYTES, 128)
    };
    private static final SocketChannel[] SOCKETS = new SocketChannel[2];

    private record Work(Runnable prepare, Runnable timed) {}

    private static Work heap(int rank, int bytes) {
        double[] values = new double[bytes / 4];
        MemorySegment send = MemorySegment.ofArray(values);
        MemorySegment receive = MemorySegment.ofArray(new double[values.length]);
        return new Work(() -> Arrays.fill(values, values[0] + 1), () -> {
            MemorySegment.copy(send, 0, receive, 0, bytes);
            for (int at = 0; at < bytes; at += SLOT_BYTES) {
                int turn = (int) (COUNTERS.getPlain(rank * SPACING) + rank) & 1;
                int length = Math.min(SLOT_BYTES, bytes - at);
                MemorySegment.copy(send, bytes + at, SLOTS[turn], 0, length);
                meet(rank, 0);
                MemorySegment.copy(SLOTS[1 - turn], 0, receive, bytes + at, length);
            }
        });
    }

    private static Work tcp(int rank, int bytes) {
        MemorySegment send = Arena.ofAuto().allocate(2L * bytes);
        MemorySegment receive = Arena.ofAuto().allocate(2L * bytes);
        ByteBuffer out = send.asSlice(bytes).asByteBuffer();
        ByteBuffer in = receive.asSlice(bytes).asByteBuffer();
        return new Work(() -> send.fill((byte) 1), () -> {
            MemorySegment.copy(send, 0, receive, 0, bytes);
            try {
                for (out.clear(), in.clear(); out.hasRemaining() || in.hasRemaining(); SOCKETS[rank].read(in)) {
                    SOCKETS[rank].write(out);
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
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

    public static void main(String[] args) throws IOException, InterruptedException {
        try (ServerSocketChannel listener =
                ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
            SOCKETS[0] = SocketChannel.open(listener.getLocalAddress());
            SOCKETS[1] = listener.accept();
        }
        for (SocketChannel socket : SOCKETS) {
            socket.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
        }
        for (String text : Arrays.copyOfRange(args, 1, args.length)) {
            int size = Integer.parseInt(text);
            double micros = args[0].equals("wake")
                    ? wake(size)
                    : IntStream.range(0, 2)
                            .parallel()
                            .mapToDouble(rank -> switch (args[0]) {
                                case "heap" -> micros(rank, heap(rank, size), 3 + 50_000_000 / (size + 2000));
                                case "tcp" -> micros(rank, tcp(rank, size), 3 + 50_000_000 / (size + 20_000));
                                case "halo" -> micros(rank, halo(size), 3 + 2_000_000 / (size * size));
                                default -> throw new IllegalArgumentException("there is no work '" + args[0] + "'");
                            })
                            .max()
                            .orElseThrow();
            System.out.printf("%s,bare,%d,%.3f%n", args[0], size, micros);
        }
    }
}
