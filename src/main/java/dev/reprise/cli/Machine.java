package dev.reprise.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.UnknownHostException;
import org.jspecify.annotations.Nullable;

/**
 * A host as the user has named it.
 *
 * @param user the account there, or empty to leave that to ssh
 * @param port that of sshd, or 0 to leave it to ssh
 * @param address the name or address at which its ranks listen, or empty to let Reprise choose
 */
record Machine(String name, String user, int port, String address) {
    static final Machine HERE = new Machine("localhost", "", 0, "");

    /** A record's own {@code equals} and {@code hashCode} are linked at their first call, which slows every launch. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Machine that
                && name.equals(that.name)
                && user.equals(that.user)
                && port == that.port
                && address.equals(that.address);
    }

    @Override
    public int hashCode() {
        return name.hashCode();
    }

    /** Whether this is the launcher's own host and account, which need no ssh. */
    boolean isHere() {
        if (!user.isEmpty() || port != 0) {
            return false;
        }
        try {
            InetAddress found = InetAddress.getByName(name);
            return found.isLoopbackAddress() || NetworkInterface.getByInetAddress(found) != null;
        } catch (UnknownHostException e) {
            return false; // The name may be one that only ssh's configuration knows.
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
