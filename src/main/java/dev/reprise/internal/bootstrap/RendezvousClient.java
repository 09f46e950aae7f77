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
import dev.reprise.spi.Rendezvous;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** One rank's visit to a {@link RendezvousServer}, which may be its own. */
final class RendezvousClient implements Rendezvous {
    /** The server names the missing ranks when this rank's time is up; its word needs time to arrive. */
    private static final Duration ANSWER_ALLOWANCE = Duration.ofSeconds(10);

    private static final Duration RETRY_PAUSE = Duration.ofMillis(100);
    private static final long SHORTEST_PAUSE_NANOS = 200_000;
    private static final long LONGEST_PAUSE_NANOS = 20_000_000;

    private final JoinParams params;
    private final HostAndPort address;

    /** Whether the user said that the job keeps to this host, rather than a name happening to lead to loopback. */
    private final boolean confined;

    private @Nullable MessageStream stream;
    private @Nullable RendezvousServer server;
    private @Nullable BindException portTaken;
    private @Nullable AddressFile published;

    private RendezvousClient(JoinParams params, HostAndPort address) {
        this.params = params;
        this.address = address;
        confined = InetAddresses.isInetAddress(address.getHost())
                || address.getHost().equalsIgnoreCase("localhost");
    }

    /** The server was open before this process began, so one try is enough. */
    static RendezvousClient atLauncher(JoinParams params, HostAndPort address) {
        RendezvousClient client = new RendezvousClient(params, address);
        try {
            client.connect(InetAddress.getByName(address.getHost()));
            return client;
        } catch (IOException e) {
            throw new RepriseException(params + " cannot reach its launcher at " + address + ": " + e.getMessage(), e);
        }
    }

    /** For a job on one host. A file that a killed job left behind leads nowhere, and is read again. */
    static RendezvousClient atFile(int rank, int size, AddressFile file, Deadline deadline) {
        RendezvousServer own = rank == 0 ? publishServer(size, file) : null;
        while (true) {
            try {
                List<String> entry = file.read();
                InetAddress loopback = InetAddress.getLoopbackAddress();
                RendezvousClient client = new RendezvousClient(
                        new JoinParams(rank, size, entry.getLast(), Encryption.none(), deadline),
                        HostAndPort.fromParts(loopback.getHostAddress(), Integer.parseInt(entry.getFirst())));
                client.connect(loopback);
                client.server = own;
                client.published = own == null ? null : file;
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

    private static RendezvousServer publishServer(int size, AddressFile file) {
        try {
            RendezvousServer server = RendezvousServer.onLoopback(size);
            try {
                server.publish(file);
            } catch (IOException e) {
                server.close();
                throw e;
            }
            return server;
        } catch (IOException e) {
            throw new RepriseException("rank 0 cannot leave its address in " + file.path() + ": " + e, e);
        }
    }

    /**
     * Rank 0 opens the server. The others keep trying, since they may start before it does, or before its name exists.
     */
    static RendezvousClient atRankZero(JoinParams params, HostAndPort address) {
        RendezvousClient client = new RendezvousClient(params, address);
        while (true) {
            try {
                InetAddress target = InetAddress.getByName(address.getHost());
                if (params.rank() == 0 && client.server == null) {
                    client.openHub(target);
                }
                client.connect(target);
                return client;
            } catch (ProtocolException e) {
                client.close();
                throw client.refusal(e);
            } catch (RuntimeException e) {
                client.close();
                throw e;
            } catch (IOException e) {
                if (Thread.currentThread().isInterrupted()) {
                    client.close();
                    throw new CancelledException(params + " was interrupted while it waited for rank 0 at " + address);
                }
                if (params.deadline().hasPassed() || client.portTaken != null) {
                    client.close();
                    throw client.unreachable(e);
                }
                LockSupport.parkNanos(RETRY_PAUSE.toNanos());
            }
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
        InetAddress route = requireNonNull(stream).socket().getLocalAddress();
        return route.isLoopbackAddress() && !confined ? Addresses.outward().orElse(route) : route;
    }

    @Override
    public List<byte[]> allgather(byte[] mine) {
        MessageStream messages = requireNonNull(stream);
        String process = "process " + ProcessHandle.current().pid() + " at "
                + messages.socket().getLocalAddress().getHostAddress();
        messages.send(new Hello(params.rank(), params.size(), params.deadline().left(), process).toBytes());
        messages.send(mine);
        try {
            byte[] outcome = await(Deadline.after(params.deadline().left().plus(ANSWER_ALLOWANCE)), () -> {
                // Reading comes first, since TLS says why it refuses before it hangs up.
                byte[] answer = messages.receive(Integer.MAX_VALUE);
                if (answer == null) {
                    messages.flush();
                }
                return answer;
            });
            return new Outcome(outcome).parts();
        } catch (IOException e) {
            throw refusal(e);
        }
    }

    byte[] token() {
        return params.token().getBytes(StandardCharsets.UTF_8);
    }

    @Override
    public void close() {
        try {
            if (stream != null) {
                stream.close();
            }
            if (published != null) {
                Files.deleteIfExists(published.path());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            if (server != null) {
                server.close();
            }
        }
    }

    private RepriseException refusal(IOException cause) {
        String hint = portTaken == null
                ? ""
                : "; another process holds the port, which rank 0 should open: name a free one in "
                        + Setting.RENDEZVOUS.variable();
        return new RepriseException(params + " cannot join at " + address + ": " + cause.getMessage() + hint, cause);
    }

    /** Listens on the given address, or on all if other hosts know this one by an address that it cannot bind. */
    private void openHub(InetAddress target) throws IOException {
        boolean bindable = target.isLoopbackAddress()
                ? confined || Addresses.outward().isEmpty()
                : NetworkInterface.getByInetAddress(target) != null;
        try {
            server = new RendezvousServer(
                    new InetSocketAddress(bindable ? target : null, address.getPort()),
                    params.size(),
                    params.token(),
                    params.encryption());
        } catch (BindException e) {
            portTaken = e; // If another rank 0 has it, joining there gets the mistake named.
        }
    }

    /** Throws {@link ProtocolException} if something listens there, and does not let this rank in. */
    private void connect(InetAddress target) throws IOException {
        Handshake handshake = new Handshake(params.rank(), params.size(), token(), params.encryption());
        for (int attempt = 1; stream == null; attempt++) {
            Dial dial = new Dial(handshake, Handshake.RENDEZVOUS, new InetSocketAddress(target, address.getPort()));
            try {
                stream = enter(
                        dial, await(Deadline.after(params.deadline().left().plusSeconds(1)), dial::advance));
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
        if (portTaken != null) {
            return new RepriseException(
                    "rank 0 cannot listen at " + address + ": " + portTaken.getMessage(), portTaken);
        }
        String why = params + " found nobody at " + address + " (" + cause.getMessage() + ")";
        return new DeadlineException(
                params.rank() == 0
                        ? why + ", which must lead to its own host"
                        : JoinRegistry.absence(params.size(), rank -> rank == 0) + ": " + why);
    }
}
