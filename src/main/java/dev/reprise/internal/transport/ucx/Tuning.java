package dev.reprise.internal.transport.ucx;

import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The sizes that the transport works with, and the UCX settings that suit them. */
final class Tuning {
    /** On a fabric a real put spares both ends a copy, and a flush takes microseconds. */
    static final Sizes FABRIC = new Sizes(16 << 10, 1 << 20);

    /** On tcp lanes a real put is copied all the same, and its flush is a slow round trip. */
    static final Sizes SOCKETS = new Sizes(256 << 10, 256 << 10);

    /** A longer active message takes a transfer slot until its receipt comes. Up to here the receipt costs too much. */
    static final int SMALL_BYTES = 64 << 10;

    /** On tcp lanes each segment of a put is a system call and an acknowledgement, and UCX's default is 8 KiB. */
    private static final int TCP_SEGMENT_BYTES = SOCKETS.eagerBytes() + 256;

    /**
     * Ranks need not agree on these.
     *
     * @param eagerBytes up to here a put, or each fragment of one, is an active message
     */
    record Sizes(int eagerBytes, int fragmentBytes) {}

    private Tuning() {}

    static Sizes sizes(Path rdmaDevices) throws IOException {
        return activePorts(rdmaDevices).isEmpty() ? SOCKETS : FABRIC;
    }

    /** UCX settings, without their {@code UCX_}, for those that the environment leaves open. */
    static Map<String, String> settings(InetAddress address, Map<String, String> environment, Path rdmaDevices)
            throws IOException {
        Map<String, String> settings = new TreeMap<>();
        if (!environment.containsKey("UCX_NET_DEVICES")) {
            settings.put("NET_DEVICES", String.join(",", devices(address, rdmaDevices)));
        }
        // A peer is dialled inside a poll, which must not block.
        settings.put("TCP_CONN_NB", "y");
        // The thread that waits for events shares the rank's core, and would spin away a time slice on a held lock.
        settings.put("USE_MT_MUTEX", "y");
        // The tcp lane's own put goes on writing what a dead peer had sent after its endpoint has been closed.
        settings.put("TCP_PUT_ENABLE", "n");
        if (activePorts(rdmaDevices).isEmpty()) {
            // A socket takes one buffer more quickly than the four pieces of a message that is not copied.
            settings.put("BCOPY_THRESH", "0");
            settings.put("ZCOPY_THRESH", "8k");
        }
        // UCX refuses to send larger segments than it receives, so the two are set together or not at all.
        if (!environment.containsKey("UCX_TCP_TX_SEG_SIZE") && !environment.containsKey("UCX_TCP_RX_SEG_SIZE")) {
            settings.put("TCP_TX_SEG_SIZE", String.valueOf(TCP_SEGMENT_BYTES));
            settings.put("TCP_RX_SEG_SIZE", String.valueOf(TCP_SEGMENT_BYTES));
        }
        settings.keySet().removeIf(name -> environment.containsKey("UCX_" + name));
        return settings;
    }

    /** Left alone, a worker listens on every interface. A job that spans hosts also gets their RDMA ports. */
    private static List<String> devices(InetAddress address, Path rdmaDevices) throws IOException {
        if (address.isLoopbackAddress()) {
            return List.of("lo");
        }
        NetworkInterface device = NetworkInterface.getByInetAddress(address);
        if (device == null) {
            throw new IOException("no interface has the address " + address.getHostAddress());
        }
        List<String> devices = new ArrayList<>(List.of(device.getName()));
        devices.addAll(activePorts(rdmaDevices));
        return devices;
    }

    /** As UCX names them: {@code mlx5_0:1}. */
    static List<String> activePorts(Path rdmaDevices) throws IOException {
        List<String> ports = new ArrayList<>();
        for (Path device : children(rdmaDevices)) {
            for (Path port : children(device.resolve("ports"))) {
                if (Files.readString(port.resolve("state")).strip().endsWith(": ACTIVE")) {
                    ports.add(device.getFileName() + ":" + port.getFileName());
                }
            }
        }
        return ports;
    }

    private static List<Path> children(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        try (Stream<Path> children = Files.list(folder)) {
            return children.sorted().toList();
        }
    }
}
