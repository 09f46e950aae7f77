import dev.reprise.Reprise;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import java.io.File;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Arrays;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManagerFactory;

/**
 * Times a broadcast between two ranks on tcp, in turn with the same bytes on a bare socket. If REPRISE_TLS_KEY_STORE is
 * set, that socket has a bare SSLEngine. Each transfer ends with a small answer. usage: BareLink RANK_0_ADDRESS BYTES
 * ROUNDS
 */
public final class BareLink {
    private static final int RECORDS = 8;

    private final SocketChannel socket;
    private SSLEngine engine;
    private ByteBuffer encrypted;
    private ByteBuffer received;

    private interface Transfer {
        void run() throws IOException;
    }

    private BareLink(Communicator world, String host) throws IOException, GeneralSecurityException {
        try (ServerSocketChannel listener =
                world.rank() == 0 ? ServerSocketChannel.open().bind(new InetSocketAddress(host, 0)) : null) {
            long port =
                    world.allreduce(listener == null ? 0L : listener.socket().getLocalPort(), Op.MAX);
            socket = listener == null ? SocketChannel.open(new InetSocketAddress(host, (int) port)) : listener.accept();
        }
        socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
        if (System.getenv("REPRISE_TLS_KEY_STORE") != null) {
            shakeHands(world.rank() == 1);
        }
    }

    private void shakeHands(boolean client) throws IOException, GeneralSecurityException {
        char[] password = Files.readString(Path.of(System.getenv("REPRISE_TLS_KEY_STORE_PASSWORD_FILE")))
                .strip()
                .toCharArray();
        KeyStore store = KeyStore.getInstance(new File(System.getenv("REPRISE_TLS_KEY_STORE")), password);
        KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
        keys.init(store, password);
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLSv1.3");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        engine = context.createSSLEngine();
        engine.setUseClientMode(client);
        encrypted = ByteBuffer.allocate(RECORDS * engine.getSession().getPacketBufferSize());
        received = ByteBuffer.allocate(encrypted.capacity()).flip();
        engine.beginHandshake();
        while (true) {
            switch (engine.getHandshakeStatus()) {
                case NEED_TASK -> engine.getDelegatedTask().run();
                case NEED_WRAP -> write(ByteBuffer.allocate(0));
                case NEED_UNWRAP -> unwrap(ByteBuffer.allocate(encrypted.capacity()));
                default -> {
                    return;
                }
            }
        }
    }

    private void write(ByteBuffer data) throws IOException {
        do {
            for (int i = 0; engine != null && i < RECORDS && (i == 0 || data.hasRemaining()); i++) {
                engine.wrap(data, i == 0 ? encrypted.clear() : encrypted);
            }
            socket.write(engine == null ? data : encrypted.flip());
        } while (data.hasRemaining());
    }

    private void read(ByteBuffer into, int bytes) throws IOException {
        while (into.position() < bytes) {
            if (engine != null) {
                unwrap(into);
            } else if (socket.read(into) < 0) {
                throw new IOException("the peer has gone");
            }
        }
    }

    private void unwrap(ByteBuffer into) throws IOException {
        while (engine.unwrap(received, into).bytesConsumed() == 0) {
            if (socket.read(received.compact()) < 0) {
                throw new IOException("the peer has gone");
            }
            received.flip();
        }
    }

    public static void main(String[] args) throws IOException, GeneralSecurityException {
        int bytes = Integer.parseInt(args[1]);
        int rounds = Integer.parseInt(args[2]);
        try (Reprise reprise = Reprise.join()) {
            Communicator world = reprise.world();
            BareLink bare = new BareLink(world, args[0]);
            // An engine wants room for a whole record.
            ByteBuffer buffer = ByteBuffer.allocateDirect(bytes + (32 << 10));
            MemorySegment data = world.allocate(Datatype.BYTE, bytes);
            Plan plan = world.init(Collective.broadcast(data, Datatype.BYTE, 0));
            Transfer[] transfers = {
                () -> {
                    if (world.rank() == 0) {
                        bare.write(buffer.clear().limit(bytes));
                        bare.read(buffer.clear(), 1);
                    } else {
                        bare.read(buffer.clear(), bytes);
                        bare.write(buffer.clear().limit(1));
                    }
                },
                () -> {
                    plan.run();
                    world.barrier();
                },
                () -> world.run(Collective.broadcast(data, Datatype.BYTE, 0)),
            };
            double[][] millis = new double[transfers.length + 1][rounds];
            for (int round = 0; round < rounds; round++) {
                for (int i = 0; i < transfers.length; i++) {
                    millis[i][round] = time(world, transfers[i]);
                }
                millis[transfers.length][round] = slowestBarrierDuring(world, plan);
            }
            double[] medians = Arrays.stream(millis)
                    .mapToDouble(times ->
                            Arrays.stream(times).skip(rounds / 2).sorted().toArray()[rounds / 4])
                    .toArray();
            if (world.rank() == 0) {
                System.out.printf(
                        "ms: bare %.2f, plan %.2f (%.0f%%), run %.2f (%.0f%%); slowest small allreduce beside the plan"
                                + " %.2f%n",
                        medians[0],
                        medians[1],
                        100 * medians[0] / medians[1],
                        medians[2],
                        100 * medians[0] / medians[2],
                        medians[3]);
            }
        }
    }

    private static double slowestBarrierDuring(Communicator world, Plan plan) {
        double slowest = 0;
        plan.start();
        for (boolean over = false; !over; ) {
            long done = plan.test() ? 1 : 0;
            long begin = System.nanoTime();
            over = world.allreduce(done, Op.MIN) == 1;
            slowest = Math.max(slowest, (System.nanoTime() - begin) / 1e6);
        }
        return slowest;
    }

    private static double time(Communicator world, Transfer transfer) throws IOException {
        world.barrier();
        long begin = System.nanoTime();
        transfer.run();
        return (System.nanoTime() - begin) / 1e6;
    }
}
