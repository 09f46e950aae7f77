package dev.reprise.internal.bootstrap;

import com.google.common.base.Ascii;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** This host, as others see it. */
public final class Addresses {
    private static final Path ROUTES = Path.of("/proc/net/route");
    private static final Path BOOT_ID = Path.of("/proc/sys/kernel/random/boot_id");
    private static final Path NETWORK_NAMESPACE = Path.of("/proc/self/ns/net");
    private static final Pattern DEFAULT_ROUTE = Pattern.compile("^(\\S+)\\t00000000\\t", Pattern.MULTILINE);

    private Addresses() {}

    /** Equal for two processes if they share a loopback interface. */
    static String networkIdentity() {
        try {
            return Files.isReadable(BOOT_ID) && Files.exists(NETWORK_NAMESPACE)
                    ? Files.readString(BOOT_ID).strip() + Files.readSymbolicLink(NETWORK_NAMESPACE)
                    : InetAddress.getLocalHost().getHostName();
        } catch (IOException e) {
            throw new UncheckedIOException("cannot tell which host this is", e);
        }
    }

    /**
     * The address that other hosts most likely reach: that of this host's name, else of its default route, else any.
     */
    public static Optional<InetAddress> outward() {
        try {
            Matcher route = DEFAULT_ROUTE.matcher(Files.isReadable(ROUTES) ? Files.readString(ROUTES) : "");
            String preferred = route.find() ? route.group(1) : "";
            List<NetworkInterface> interfaces = new ArrayList<>();
            for (NetworkInterface candidate : Collections.list(NetworkInterface.getNetworkInterfaces())) {
                if (candidate.isUp() && !candidate.isLoopback()) {
                    interfaces.add(candidate.getName().equals(preferred) ? 0 : interfaces.size(), candidate);
                }
            }
            List<InetAddress> addresses = interfaces.stream()
                    .flatMap(NetworkInterface::inetAddresses)
                    .filter(address -> !address.isLinkLocalAddress())
                    .sorted(Comparator.comparing(address -> !(address instanceof Inet4Address)))
                    .toList();
            return addresses.size() > 1
                    ? named().filter(addresses::contains).or(() -> Optional.of(addresses.getFirst()))
                    : addresses.stream().findFirst();
        } catch (IOException e) {
            throw new UncheckedIOException("cannot list this host's network interfaces", e);
        }
    }

    /**
     * Looks up a name that may not exist yet. The JDK remembers a failure for 10 s, and only a setting of the whole JVM
     * shortens that. But it remembers by spelling, and names have no case, so each {@code retry} also tries other
     * capitals.
     */
    static InetAddress resolve(String name, long retry) throws UnknownHostException {
        try {
            return InetAddress.getByName(name);
        } catch (UnknownHostException unknown) {
            try {
                return InetAddress.getByName(respell(name, retry));
            } catch (UnknownHostException again) {
                throw unknown;
            }
        }
    }

    private static String respell(String name, long variant) {
        char[] spelling = name.toCharArray();
        long flips = variant;
        for (int i = 0; i < spelling.length; i++) {
            if (Ascii.isLowerCase(spelling[i]) || Ascii.isUpperCase(spelling[i])) {
                spelling[i] ^= (char) ((flips & 1) * ('a' - 'A'));
                flips >>= 1;
            }
        }
        return new String(spelling);
    }

    private static Optional<InetAddress> named() {
        try {
            return Optional.of(InetAddress.getLocalHost());
        } catch (UnknownHostException e) {
            return Optional.empty();
        }
    }
}
