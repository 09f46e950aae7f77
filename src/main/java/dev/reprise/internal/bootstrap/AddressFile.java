package dev.reprise.internal.bootstrap;

import com.google.common.hash.Hashing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.UserPrincipal;
import java.util.List;

/**
 * Where rank 0 of a job on one host leaves its server's port and token, so that the job needs neither a fixed port nor
 * a secret from the user. Only the user can read the file, and a rank heeds none that another user made.
 */
record AddressFile(Path path) {
    /** {@code job} differs between any two jobs that run at once. */
    static AddressFile of(String job) {
        String name = Hashing.sha256()
                .hashUnencodedChars(System.getProperty("user.name") + " " + job)
                .toString();
        return new AddressFile(Path.of(System.getProperty("java.io.tmpdir"), "reprise-" + name.substring(0, 32)));
    }

    void write(int port, String token) throws IOException {
        Path draft = Files.createTempFile(path.getParent(), "reprise-", "");
        Files.move(Files.writeString(draft, port + "\n" + token), path, StandardCopyOption.ATOMIC_MOVE);
    }

    /** The port, and then the token. */
    List<String> read() throws IOException {
        if (!Files.getOwner(path, LinkOption.NOFOLLOW_LINKS).equals(ownUser())) {
            throw new IOException(path + " is another user's");
        }
        return Files.readAllLines(path);
    }

    /** A user need not have a name, but owns what it makes. */
    private UserPrincipal ownUser() throws IOException {
        Path probe = Files.createTempFile(path.getParent(), "reprise-", "");
        try {
            return Files.getOwner(probe);
        } finally {
            Files.delete(probe);
        }
    }
}
