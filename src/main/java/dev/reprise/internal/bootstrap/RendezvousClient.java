package dev.reprise.internal.bootstrap;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import dev.reprise.api.CancelledException;
import dev.reprise.api.DeadlineException;
import dev.reprise.api.RepriseException;
import dev.reprise.internal.config.Setting;
import dev.reprise.spi.Rendezvous;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.Socket;
import java.net.SocketException;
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

    private final JoinParams params;
    private final HostAndPort address;

    /** Whether the user said that the job keeps to this host, rather than a name happening to lead to loopback. */
    private final boolean confined;

    private Socket socket = new Socket();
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
                        new JoinParams(rank, size, entry.getLast(), deadline),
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
        InetAddress route = socket.getLocalAddress();
        return route.isLoopbackAddress() && !confined ? Addresses.outward().orElse(route) : route;
    }

    @Override
    public List<byte[]> allgather(byte[] mine) {
        try {
            socket.setSoTimeout(Deadline.after(params.deadline().left().plus(ANSWER_ALLOWANCE))
                    .millisLeft());
            EncryptedSocket sealed = new EncryptedSocket(socket, EncryptedSocket.Side.CLIENT, params.token());
            introduce(sealed);
            sealed.send(mine);
            return new Outcome(sealed.receive(Integer.MAX_VALUE)).parts();
        } catch (IOException e) {
            String hint = portTaken == null
                    ? ""
                    : "; another process holds the port, which rank 0 should open: name a free one in "
                            + Setting.RENDEZVOUS.variable();
            throw new RepriseException(params + " cannot join at " + address + ": " + e.getMessage() + hint, e);
        }
    }

    @Override
    public void close() {
        try {
            socket.close();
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

    private void introduce(EncryptedSocket sealed) throws IOException {
        String process = "process " + ProcessHandle.current().pid() + " at "
                + socket.getLocalAddress().getHostAddress();
        sealed.send(new Hello(params.rank(), params.size(), params.deadline().left(), process).toBytes());
        try {
            sealed.receive(0);
        } catch (EOFException | SocketException e) {
            throw new IOException(
                    "it hung up, as it does when " + Setting.TOKEN.variable()
                            + " differs, or when a rank is held up for " + RendezvousServer.SILENCE_LIMIT.toSeconds()
                            + " s while it joins",
                    e);
        }
    }

    /** Listens on the given address, or on all if other hosts know this one by an address that it cannot bind. */
    private void openHub(InetAddress target) throws IOException {
        boolean bindable = target.isLoopbackAddress()
                ? confined || Addresses.outward().isEmpty()
                : NetworkInterface.getByInetAddress(target) != null;
        try {
            server = new RendezvousServer(
                    new InetSocketAddress(bindable ? target : null, address.getPort()), params.size(), params.token());
        } catch (BindException e) {
            portTaken = e; // If another rank 0 has it, joining there gets the mistake named.
        }
    }

    private void connect(InetAddress target) throws IOException {
        socket.close();
        socket = new Socket();
        socket.connect(
                new InetSocketAddress(target, address.getPort()),
                Math.max(params.deadline().millisLeft(), 1000));
        if (socket.getLocalSocketAddress().equals(socket.getRemoteSocketAddress())) {
            socket.setSoLinger(true, 0); // TCP lets a socket that was given the very port it dials answer itself.
            socket.close();
            throw new ConnectException("Connection refused");
        }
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
