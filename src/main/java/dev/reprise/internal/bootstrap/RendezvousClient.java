package dev.reprise.internal.bootstrap;

import static java.util.Objects.requireNonNull;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import dev.reprise.api.CancelledException;
import dev.reprise.api.DeadlineException;
import dev.reprise.api.MismatchException;
import dev.reprise.api.RepriseException;
import dev.reprise.internal.config.Setting;
import dev.reprise.internal.net.Dial;
import dev.reprise.internal.net.Encryption;
import dev.reprise.internal.net.Handshake;
import dev.reprise.internal.wire.Log;
import dev.reprise.spi.Rendezvous;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** One process's visits to a {@link RendezvousServer}, which may be its own. */
final class RendezvousClient implements Rendezvous {
    /** The server names the missing ranks when this rank's time is up; its word needs time to arrive. */
    private static final Duration ANSWER_ALLOWANCE = Duration.ofSeconds(10);

    private static final Duration RETRY_PAUSE = Duration.ofMillis(100);
    private static final long SHORTEST_PAUSE_NANOS = 200_000;
    private static final long LONGEST_PAUSE_NANOS = 20_000_000;

    /** A name that does not resolve is asked for again after so many pauses, to spare the name server. */
    private static final int PAUSES_PER_LOOKUP = 5;

    private final HostAndPort address;

    /** Whether the server was open before this process began, so that one try is enough. */
    private final boolean atLauncher;

    /** Whether the user said that the job keeps to this host, rather than a name happening to lead to loopback. */
    private final boolean confined;

    private JoinParams params;
    private boolean keepsServer;
    private @Nullable MessageStream stream;
    private volatile @Nullable InetAddress local;
    private OwnServer server = new OwnServer();

    RendezvousClient(JoinParams params, HostAndPort address, boolean atLauncher) {
        this.params = params;
        this.atLauncher = atLauncher;
        this.address = address;
        confined = InetAddresses.isInetAddress(address.getHost())
                || address.getHost().equalsIgnoreCase("localhost");
    }

    static RendezvousClient at(JoinParams params, HostAndPort address, boolean atLauncher) {
        RendezvousClient client = new RendezvousClient(params, address, atLauncher);
        try {
            client.dial(params);
            return client;
        } catch (RuntimeException e) {
            client.close();
            throw e;
        }
    }

    /** For a job on one host. A file that a killed job left behind leads nowhere, and is read again. */
    static RendezvousClient atFile(int rank, int size, AddressFile file, Deadline deadline) {
        OwnServer own = new OwnServer();
        if (rank == 0) {
            own.openAndPublish(size, file);
        }
        while (true) {
            try {
                List<String> entry = file.read();
                InetAddress loopback = InetAddress.getLoopbackAddress();
                RendezvousClient client = new RendezvousClient(
                        new JoinParams(rank, size, entry.getLast(), Encryption.none(), deadline, ""),
                        HostAndPort.fromParts(loopback.getHostAddress(), Integer.parseInt(entry.getFirst())),
                        true);
                client.connect(loopback);
                client.server = own;
                return client;
            } catch (IOException e) {
                if (Thread.currentThread().isInterrupted()) {
                    throw new CancelledException("rank " + rank + " was interrupted while it waited for rank 0");
                }
                if (deadline.hasPassed()) {
                    throw new DeadlineException(JoinRegistry.absence(size, other -> other == 0) + ": " + e);
                }
                LockSupport.parkNanos(RETRY_PAUSE.toNanos());
            }
        }
    }

    /**
     * Begins a new visit. Without a launcher, rank 0 opens the server. The others keep trying, since they may start
     * before it does, or before its name exists.
     */
    void dial(JoinParams visitor) {
        hangUp();
        params = visitor;
        for (long failures = 0; ; failures++) {
            try {
                InetAddress target = Addresses.resolve(address.getHost(), failures / PAUSES_PER_LOOKUP);
                if (!atLauncher) {
                    server.openIfHost(params, target, address.getPort(), confined);
                }
                connect(target);
                return;
            } catch (IOException e) {
                giveUpIfHopeless(e, failures);
                pause();
            }
        }
    }

    /** Throws if the job has started without this process, which has no rank. It does not wait for a server. */
    void requireNoJob() {
        try {
            connect(InetAddress.getByName(address.getHost()));
            greet(new byte[0]);
            var _ = answer().parts();
        } catch (ProtocolException e) {
            throw refusal(e);
        } catch (IOException | TurnedAway noJob) {
            Log.get().log(System.Logger.Level.DEBUG, "no job runs at " + address, noJob);
        } finally {
            hangUp();
        }
    }

    private void giveUpIfHopeless(IOException cause, long earlierFailures) {
        if (atLauncher) {
            throw new RepriseException(
                    params + " cannot reach its launcher at " + address + ": " + cause.getMessage(), cause);
        }
        if (cause instanceof ProtocolException) {
            throw refusal(cause);
        }
        // At first, the port may be held by the server of the program's last job, which is closing.
        if (params.deadline().hasPassed()
                || (server.portTaken() != null && params.state().isEmpty() && earlierFailures >= Dial.ATTEMPTS)) {
            throw unreachable(cause);
        }
    }

    void pause() {
        LockSupport.parkNanos(RETRY_PAUSE.toNanos());
        if (Thread.currentThread().isInterrupted()) {
            throw new CancelledException(params + " was interrupted while it waited for rank 0 at " + address);
        }
    }

    @Override
    public int rank() {
        return params.rank();
    }

    @Override
    public int size() {
        return params.size();
    }

    /**
     * The address that routes to the server. Debian maps a host's own name to loopback, which other hosts cannot use.
     */
    @Override
    public InetAddress localAddress() {
        InetAddress route = requireNonNull(local);
        return route.isLoopbackAddress() && !confined ? Addresses.outward().orElse(route) : route;
    }

    /** An elastic rank gets {@link TurnedAway} if the job runs already. */
    @Override
    public List<byte[]> allgather(byte[] mine) {
        greet(mine);
        Outcome outcome = answer();
        while (outcome.is(Outcome.NOT_NOW) && params.state().isEmpty()) {
            if (params.deadline().hasPassed()) {
                throw new DeadlineException(
                        params + " cannot join at " + address + ": a job has already started there");
            }
            pause();
            dial(params);
            greet(mine);
            outcome = answer();
        }
        return outcome.parts();
    }

    void greet(byte[] part) {
        String process = "process " + ProcessHandle.current().pid() + " at "
                + stream().socket().getLocalAddress().getHostAddress();
        stream()
                .send(new Hello(params.rank(), params.size(), params.deadline().left(), process, params.state())
                        .toBytes());
        stream().send(part);
    }

    /** Sends what is queued, and waits for the server's next message. */
    Outcome answer() {
        try {
            return new Outcome(await(Deadline.after(params.deadline().left().plus(ANSWER_ALLOWANCE)), () -> {
                // Reading comes first, since TLS says why it refuses before it hangs up.
                byte[] answer = stream().receive(Integer.MAX_VALUE);
                if (answer == null) {
                    stream().flush();
                }
                return answer;
            }));
        } catch (SSLException | SocketTimeoutException | ProtocolException e) {
            throw refusal(e);
        } catch (IOException e) {
            if (params.state().isEmpty()) {
                throw refusal(e);
            }
            return Outcome.NOT_NOW; // Another process of the elastic job will open the server again.
        }
    }

    MessageStream stream() {
        return requireNonNull(stream);
    }

    /** Goes on with the same visit. */
    void become(JoinParams visitor) {
        params = visitor;
    }

    /** Makes its own server, if it has one, outlast {@link #close}. Returns what closes that. */
    Runnable keepServer() {
        keepsServer = !server.isPublished();
        return server::close;
    }

    void hangUp() {
        if (stream != null) {
            stream.close();
            stream = null;
        }
    }

    byte[] token() {
        return params.token().getBytes(StandardCharsets.UTF_8);
    }

    @Override
    public void close() {
        hangUp();
        if (!keepsServer) {
            server.close();
        }
    }

    private RepriseException refusal(IOException cause) {
        String hint = server.portTaken() == null
                ? ""
                : "; another process holds the port, which rank 0 should open: name a free one in "
                        + Setting.RENDEZVOUS.variable();
        return new RepriseException(params + " cannot join at " + address + ": " + cause.getMessage() + hint, cause);
    }

    /** Throws {@link ProtocolException} if something listens there, and does not let this rank in. */
    private void connect(InetAddress target) throws IOException {
        Handshake handshake = new Handshake(params.rank(), params.size(), token(), params.encryption());
        for (int attempt = 1; stream == null; attempt++) {
            Dial dial = new Dial(handshake, Handshake.RENDEZVOUS, new InetSocketAddress(target, address.getPort()));
            try {
                stream = enter(
                        dial, await(Deadline.after(params.deadline().left().plusSeconds(1)), dial::advance));
                local = stream.socket().getLocalAddress();
            } catch (ProtocolException | SocketTimeoutException e) {
                throw e;
            } catch (IOException e) {
                if (!dial.isReached()) {
                    throw e;
                }
                if (attempt == Dial.ATTEMPTS) {
                    throw new ProtocolException("it hung up, as it does when the token differs");
                }
            } finally {
                if (stream == null) {
                    dial.hangUp();
                }
            }
        }
    }

    private MessageStream enter(Dial dial, Handshake.Verdict verdict) throws ProtocolException {
        return switch (verdict) {
            case ACCEPTED -> new MessageStream(dial.open());
            case MISMATCHED ->
                throw new MismatchException(dial.acceptorsMode()
                        .mismatch(params.rank(), params.encryption().mode()));
            case DEFERRED, REFUSED ->
                throw new ProtocolException("far more processes have come than the job has ranks");
        };
    }

    private interface Poll<T> {
        @Nullable
        T poll() throws IOException;
    }

    private <T> T await(Deadline deadline, Poll<T> step) throws IOException {
        long began = System.nanoTime();
        T result = step.poll();
        while (result == null) {
            if (Thread.currentThread().isInterrupted()) {
                throw new CancelledException(params + " was interrupted while it waited at " + address);
            }
            if (deadline.hasPassed()) {
                throw new SocketTimeoutException("no answer in time");
            }
            LockSupport.parkNanos(
                    Math.clamp((System.nanoTime() - began) / 16, SHORTEST_PAUSE_NANOS, LONGEST_PAUSE_NANOS));
            result = step.poll();
        }
        return result;
    }

    private RepriseException unreachable(IOException cause) {
        BindException portTaken = server.portTaken();
        if (portTaken != null) {
            return new RepriseException(
                    "rank 0 cannot listen at " + address + ": " + portTaken.getMessage(), portTaken);
        }
        String why = params + " found nobody at " + address + " (" + cause.getMessage() + ")";
        if (params.rank() >= Hello.LEADER) {
            return new DeadlineException(why);
        }
        return new DeadlineException(
                params.rank() == 0
                        ? why + ", which must lead to its own host"
                        : JoinRegistry.absence(params.size(), rank -> rank == 0) + ": " + why);
    }
}
