package dev.reprise.internal.bootstrap;

import dev.reprise.api.RepriseException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;

/** The {@link RendezvousServer} that a rank opens in its own process when no launcher has one. */
final class OwnServer {
    private @Nullable RendezvousServer server;
    private @Nullable AddressFile published;
    private @Nullable BindException portTaken;

    /** Opens it for a job on one host, whose other ranks find it through the file. */
    void openAndPublish(int size, AddressFile file) {
        try {
            server = RendezvousServer.onLoopback(size);
            server.publish(file);
            published = file;
        } catch (IOException e) {
            close();
            throw new RepriseException("rank 0 cannot leave its address in " + file.path() + ": " + e, e);
        }
    }

    /**
     * Opens it, if it is not open and that falls to this process. It listens on the job's address, or on all if other
     * hosts know this one by an address that it cannot bind.
     *
     * @param confined whether the user said that the job keeps to this host
     */
    void openIfHost(JoinParams params, InetAddress target, int port, boolean confined) throws IOException {
        if (server != null || !isHost(params, target)) {
            return;
        }
        boolean bindable = target.isLoopbackAddress()
                ? confined || Addresses.outward().isEmpty()
                : NetworkInterface.getByInetAddress(target) != null;
        try {
            server = new RendezvousServer(
                    new InetSocketAddress(bindable ? target : null, port),
                    params.size(),
                    params.token(),
                    params.encryption(),
                    true);
            portTaken = null;
        } catch (BindException e) {
            // If another rank 0 has it, joining there gets the mistake named.
            portTaken = params.rank() == 0 ? e : null;
        }
    }

    /** Why rank 0 could not open it at its last try, if so. */
    @Nullable
    BindException portTaken() {
        return portTaken;
    }

    boolean isPublished() {
        return published != null;
    }

    void close() {
        try {
            if (published != null) {
                Files.deleteIfExists(published.path());
                published = null;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            if (server != null) {
                server.close();
            }
        }
    }

    /** An elastic job outlives rank 0, so any of its processes that has the address may keep the server. */
    private static boolean isHost(JoinParams params, InetAddress target) throws IOException {
        return params.rank() == 0
                || (!params.state().isEmpty()
                        && (target.isLoopbackAddress() || NetworkInterface.getByInetAddress(target) != null));
    }
}
