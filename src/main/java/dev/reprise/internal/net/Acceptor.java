package dev.reprise.internal.net;

import dev.reprise.internal.wire.Log;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;

/** Listens, and lets nobody through who does not prove the secret in time. Any thread may call it. */
public final class Acceptor {
    /** Of a flood, only so many are logged, and then one in each thousand. */
    private static final int MOST_LOGGED = 100;

    private static final int BACKLOG = 4096;

    /** When all places are taken, a newcomer gets that of the oldest stranger who has had this long. */
    private static final long GRACE_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Decides about those who have proved who they are. */
    public interface Host {
        Handshake.Verdict judge(int peer);

        default void onAccepted(int peer, Duplex channel) {
            throw new IllegalStateException("nobody was to be accepted");
        }

        /** A rank has the secret, but another mode of encryption. */
        default void onMismatched(int peer, Encryption.Mode its) {}
    }

    private record PendingHandshake(
            SocketChannel channel, String address, byte[] challenge, ByteBuffer claim, long since) {}

    private final String name;
    private final int mostStrangers;
    private final long patienceNanos;
    private final ServerSocketChannel listener;
    private final InetSocketAddress address;

    /** Asked first, because an accept that finds nobody allocates, in the JDK and in the kernel. */
    private final Selector selector;

    private final ArrayDeque<PendingHandshake> strangers = new ArrayDeque<>();
    private long rejected;
    private volatile boolean failing;

    /**
     * {@code name} is the subject of its log lines. It holds at most so many connections that have yet to prove the
     * secret.
     */
    public Acceptor(String name, InetSocketAddress local, int mostStrangers, Duration patience) throws IOException {
        this.name = name;
        this.mostStrangers = mostStrangers;
        this.patienceNanos = patience.toNanos();
        this.listener = local.getAddress().isAnyLocalAddress()
                ? ServerSocketChannel.open()
                : ServerSocketChannel.open(Sockets.family(local.getAddress()));
        try {
            listener.bind(local, BACKLOG).configureBlocking(false);
            this.address = (InetSocketAddress) listener.getLocalAddress();
            this.selector = Selector.open();
            listener.register(selector, SelectionKey.OP_ACCEPT);
        } catch (IOException e) {
            Sockets.close(listener);
            throw e;
        }
    }

    public InetSocketAddress address() {
        return address;
    }

    public synchronized int strangers() {
        return strangers.size();
    }

    public synchronized long rejected() {
        return rejected;
    }

    public synchronized int poll(long now, Handshake handshake, Host host) {
        if (!listener.isOpen()) {
            return 0;
        }
        int work = 0;
        for (int i = strangers.size(); i > 0; i--) {
            PendingHandshake stranger = strangers.remove();
            if (hear(stranger, now, handshake, host)) {
                work++;
            } else {
                strangers.add(stranger);
            }
        }
        try {
            if (selector.selectNow(key -> {}) > 0) {
                work += accept(now, handshake);
            }
            failing = false;
        } catch (IOException e) {
            if (!failing) {
                Log.get().log(System.Logger.Level.WARNING, name + " cannot accept connections for now", e);
            }
            failing = true;
        }
        return work;
    }

    /** Has another selector fire when somebody connects, unless a poll could not accept them now. */
    public synchronized void registerWith(Selector other) throws ClosedChannelException {
        listener.register(other, failing || strangers.size() == mostStrangers ? 0 : SelectionKey.OP_ACCEPT);
    }

    public synchronized void close() {
        Sockets.close(selector);
        Sockets.close(listener);
        strangers.forEach(stranger -> Sockets.close(stranger.channel()));
        strangers.clear();
    }

    private int accept(long now, Handshake handshake) throws IOException {
        int accepted = 0;
        while (accepted < mostStrangers
                && (strangers.size() < mostStrangers
                        || now - strangers.element().since() > GRACE_NANOS)) {
            SocketChannel channel = listener.accept();
            if (channel == null) {
                break;
            }
            accepted++;
            if (strangers.size() == mostStrangers) {
                reject(
                        strangers.remove(),
                        "it was the slowest of " + mostStrangers + " that had yet to prove the token");
            }
            challenge(channel, now, handshake);
        }
        return accepted;
    }

    private void challenge(SocketChannel channel, long now, Handshake handshake) throws IOException {
        String from = Sockets.describe((InetSocketAddress) channel.getRemoteAddress());
        PendingHandshake stranger = new PendingHandshake(
                channel,
                from,
                handshake.challenge(Sockets.isLocal(channel)),
                ByteBuffer.allocate(Handshake.CLAIM_BYTES),
                now);
        try {
            Sockets.configure(channel);
            Sockets.send(channel, stranger.challenge());
            strangers.add(stranger);
        } catch (IOException e) {
            reject(stranger, Sockets.describe(e));
        }
    }

    /** Returns whether the stranger has been dealt with. */
    private boolean hear(PendingHandshake stranger, long now, Handshake handshake, Host host) {
        try {
            boolean whole = Sockets.receive(stranger.channel(), stranger.claim());
            Handshake.checkMagic(stranger.claim());
            if (!whole) {
                if (now - stranger.since() <= patienceNanos) {
                    return false;
                }
                throw new IOException("it did not prove the token within " + patienceNanos / 1_000_000 + " ms");
            }
            byte[] claim = stranger.claim().array();
            int peer = handshake.checkClaim(stranger.challenge(), claim);
            Encryption.Mode its = Handshake.modeOf(claim);
            Handshake.Verdict verdict =
                    its == handshake.encryption().mode() ? host.judge(peer) : Handshake.Verdict.MISMATCHED;
            if (verdict == Handshake.Verdict.MISMATCHED) {
                host.onMismatched(peer, its);
            }
            Sockets.send(stranger.channel(), handshake.answer(stranger.challenge(), claim, verdict));
            if (verdict == Handshake.Verdict.ACCEPTED) {
                host.onAccepted(peer, handshake.open(stranger.channel(), false, peer, stranger.challenge(), claim));
            } else {
                Sockets.close(stranger.channel());
            }
        } catch (IOException e) {
            boolean hungUp = e instanceof EOFException || e instanceof SocketException;
            if (hungUp && stranger.claim().position() == 0) {
                // It said nothing: a probe of the port, or a rank that gave up a dial while this one was stopped.
                Sockets.close(stranger.channel());
            } else {
                reject(stranger, Sockets.describe(e));
            }
        }
        return true;
    }

    private void reject(PendingHandshake stranger, String why) {
        if (++rejected <= MOST_LOGGED || rejected % 1000 == 0) {
            String count = rejected > MOST_LOGGED ? " (" + rejected + " so far)" : "";
            Log.get()
                    .log(
                            System.Logger.Level.WARNING,
                            name + " closed a connection from " + stranger.address() + ": " + why + count);
        }
        Sockets.close(stranger.channel());
    }
}
