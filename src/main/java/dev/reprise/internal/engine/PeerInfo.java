package dev.reprise.internal.engine;

import dev.reprise.api.MismatchException;
import dev.reprise.api.RepriseException;
import dev.reprise.internal.comm.JobLayout;
import dev.reprise.internal.config.Setting;
import dev.reprise.internal.config.Values;
import dev.reprise.internal.memory.Affinity;
import dev.reprise.internal.memory.Platform;
import dev.reprise.internal.memory.Slab;
import dev.reprise.internal.net.Encryption;
import dev.reprise.internal.profile.Debugger;
import dev.reprise.internal.transport.Transport;
import dev.reprise.internal.transport.TransportContext;
import dev.reprise.internal.wire.WireReader;
import dev.reprise.internal.wire.WireVersion;
import dev.reprise.internal.wire.WireWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * What each rank tells all others, in the one exchange of a join.
 *
 * @param error why the rank cannot join; empty if it can
 * @param pin the hash of its certificate, if the launcher is to carry one
 * @param machine the same for ranks that compete for cores
 * @param cpus those of the machine that it may use; empty if it cannot tell
 * @param host the same for ranks on one host, which a setting can divide
 * @param network the same for ranks of one host that also share a loopback interface, unlike containers
 * @param memory the same for ranks that should be able to map each other
 * @param arrival when the rank came to join, by its wall clock
 * @param debuggable whether a debugger could stop its JVM
 * @param secret random; rank 0's becomes the job's
 * @param addresses by transport name
 */
record PeerInfo(
        int rank,
        String error,
        String transports,
        Encryption.Mode encryption,
        byte[] pin,
        String machine,
        BitSet cpus,
        String host,
        String network,
        String memory,
        Instant arrival,
        boolean debuggable,
        byte[] secret,
        Map<String, byte[]> addresses) {
    private static final int SECRET_BYTES = 32;

    static PeerInfo of(TransportContext context, List<Transport> transports, byte[] pin, String error) {
        byte[] secret = new byte[SECRET_BYTES];
        new SecureRandom().nextBytes(secret);
        Map<String, byte[]> addresses = new LinkedHashMap<>();
        transports.forEach(transport -> addresses.put(transport.name(), transport.address()));
        String wanted = new TreeSet<>(Values.transports(context.config().text(Setting.TRANSPORTS))).toString();
        String machine = machineId(context);
        String host = machine + context.config().text(Setting.HOST);
        return new PeerInfo(
                context.rank(),
                error,
                wanted,
                Encryption.Mode.of(context.config()),
                pin,
                machine,
                Affinity.allowedCpus(),
                host,
                host + networkNamespace(),
                host + processDomain(),
                Instant.now(),
                Debugger.isPossible(),
                secret,
                addresses);
    }

    /** Reads all ranks' entries, and throws on every rank if any cannot join or they do not fit together. */
    static List<PeerInfo> readAll(List<byte[]> gathered, int rank, int size) {
        if (gathered.size() != size) {
            throw new RepriseException(
                    "the rendezvous gathered " + gathered.size() + " entries for " + size + " ranks");
        }
        List<PeerInfo> peers = new ArrayList<>();
        for (byte[] bytes : gathered) {
            PeerInfo info = read(WireVersion.open(bytes, peers.size(), rank));
            info.requireFit(peers.size(), peers.isEmpty() ? info : peers.getFirst());
            peers.add(info);
        }
        return peers;
    }

    /** The same on every rank, and past on every rank's clock. */
    static Instant jobStart(List<PeerInfo> peers) {
        return Collections.min(peers.stream().map(PeerInfo::arrival).toList());
    }

    /** Whether any two ranks have a network between them. */
    static boolean spanHosts(List<PeerInfo> peers) {
        return peers.stream().anyMatch(peer -> !peer.network.equals(peers.getFirst().network));
    }

    static JobLayout layout(List<PeerInfo> peers, List<Transport> data) {
        List<String> names = data.stream().map(Transport::name).toList();
        int[] memories = labels(peers, peer -> names.contains("shm") ? peer.memory : "rank " + peer.rank);
        return new JobLayout(labels(peers, PeerInfo::host), memories, names.getLast());
    }

    /** For each rank, the lowest with the same key. */
    private static int[] labels(List<PeerInfo> peers, Function<PeerInfo, String> key) {
        Map<String, Integer> lowest = new HashMap<>();
        return peers.stream()
                .mapToInt(peer -> lowest.computeIfAbsent(key.apply(peer), _ -> peer.rank))
                .toArray();
    }

    /** Whether more ranks may run on its CPUs than it has. A launcher may have bound each rank to its own. */
    boolean isCrowded(List<PeerInfo> peers, int processors) {
        long rivals = peers.stream()
                .filter(peer -> peer.machine.equals(machine))
                .filter(peer -> cpus.isEmpty() || peer.cpus.isEmpty() || peer.cpus.intersects(cpus))
                .count();
        return rivals > (cpus.isEmpty() ? processors : Math.min(processors, cpus.cardinality()));
    }

    /** Names the job, by an eighth of its secret. */
    String jobId() {
        return HexFormat.of().formatHex(secret, 0, 4);
    }

    byte[] addressOf(Transport transport) {
        return addresses.getOrDefault(transport.name(), new byte[0]);
    }

    private void requireFit(int position, PeerInfo first) {
        if (rank != position) {
            throw new RepriseException("the rendezvous put rank " + rank + " at position " + position
                    + ": each rank needs a number of its own, and the entries must be in rank order");
        }
        if (!error.isEmpty()) {
            throw new RepriseException("rank " + rank + " cannot join: " + error);
        }
        if (encryption != first.encryption) {
            throw new MismatchException(first.encryption.mismatch(rank, encryption));
        }
        if (encryption != Encryption.Mode.OFF && transports.contains("ucx") && !network.equals(first.network)) {
            throw new RepriseException("ucx would carry data in the clear between the hosts of ranks 0 and " + rank
                    + ": take it out of REPRISE_TRANSPORTS, or set REPRISE_ENCRYPTION=off if you trust the network");
        }
        if (!transports.equals(first.transports)) {
            throw new MismatchException(
                    "REPRISE_TRANSPORTS is " + first.transports + " on rank 0 but " + transports + " on rank " + rank);
        }
    }

    byte[] toBytes() {
        WireWriter out = WireVersion.stamp().putInt(rank).putString(error);
        out.putString(transports)
                .putEnum(encryption)
                .putBytes(pin)
                .putString(machine)
                .putBytes(cpus.toByteArray())
                .putString(host)
                .putString(network)
                .putString(memory)
                .putLong(arrival.toEpochMilli())
                .putBoolean(debuggable);
        out.putBytes(secret).putInt(addresses.size());
        addresses.forEach((name, address) -> out.putString(name).putBytes(address));
        return out.toBytes();
    }

    private static PeerInfo read(WireReader in) {
        PeerInfo info = new PeerInfo(
                in.getInt(),
                in.getString(),
                in.getString(),
                in.getEnum(List.of(Encryption.Mode.values())),
                in.getBytes(),
                in.getString(),
                BitSet.valueOf(in.getBytes()),
                in.getString(),
                in.getString(),
                in.getString(),
                Instant.ofEpochMilli(in.getLong()),
                in.getBoolean(),
                in.getBytes(),
                new HashMap<>());
        for (int count = in.getInt(); count > 0; count--) {
            info.addresses.put(in.getString(), in.getBytes());
        }
        return info;
    }

    private static String machineId(TransportContext context) {
        try {
            return Platform.LINUX
                    ? Files.readString(Path.of("/proc/sys/kernel/random/boot_id"))
                    : context.address().getHostAddress();
        } catch (IOException noProc) {
            return context.address().getHostAddress();
        }
    }

    private static String networkNamespace() {
        try {
            return Platform.LINUX
                    ? Files.readSymbolicLink(Path.of("/proc/self/ns/net")).toString()
                    : "";
        } catch (IOException noProc) {
            return "";
        }
    }

    /** A process can open another's memory if both are of one user, and see the same process ids. */
    private static String processDomain() {
        if (!Slab.SHAREABLE) {
            return "";
        }
        try {
            return Files.readSymbolicLink(Path.of("/proc/self/ns/pid")) + " "
                    + Files.getAttribute(Path.of("/proc/self"), "unix:uid");
        } catch (IOException noProc) {
            return "";
        }
    }
}
