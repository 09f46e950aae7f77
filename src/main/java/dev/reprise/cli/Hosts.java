package dev.reprise.cli;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.reprise.internal.config.Setting;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.stream.Gatherers;

/** The hosts of a running job, and which rank is on which. */
final class Hosts implements AutoCloseable {
    private static final int LOOKUPS_AT_ONCE = 32;
    private static final int ANY_PORT = 9;

    private final List<Machine> byRank = new ArrayList<>();
    private final Map<Machine, Host> hosts = new LinkedHashMap<>();
    private final List<RemoteHost> remotes = new ArrayList<>();

    /**
     * Returns once every host is ready to start ranks, and throws as soon as one cannot be.
     *
     * @param placement the host of each rank, or nothing if all are here
     * @param origin the program's file, if it has one
     */
    void open(List<Machine> placement, JobSpec job, Path origin, int rendezvousPort, OrphanReaper reaper)
            throws IOException {
        byRank.addAll(placement.isEmpty() ? Collections.nCopies(job.size(), Machine.HERE) : placement);
        List<Machine> own = placement.isEmpty() ? List.of(Machine.HERE) : namesOfThisHost(placement);
        byRank.replaceAll(machine -> own.contains(machine) ? own.getFirst() : machine);
        if (own.isEmpty() || Collections.frequency(byRank, own.getFirst()) < job.size()) {
            connect(own, job, new Cargo(job, origin, reaper), rendezvousPort, reaper);
        }
        if (!own.isEmpty()) {
            Machine here = own.getFirst();
            JobSpec part =
                    remotes.isEmpty() ? job : among(job, here.name(), here.address(), routeTo(remotes.getFirst()));
            hosts.put(here, new LocalHost(part, ranksOn(here), rendezvousPort, reaper));
        }
    }

    /**
     * The job as one of several hosts runs it. Its ranks know that the others are elsewhere, so they encrypt. They meet
     * through loopback, so they must be told where to listen.
     *
     * @param named the address that the host file gives, or the empty string
     * @param found the address to use if the user has chosen none
     */
    static JobSpec among(JobSpec job, String name, String named, InetAddress found) throws IOException {
        Map<String, String> environment = new HashMap<>(job.environment());
        environment.put(Setting.HOST.variable(), name);
        String variable = Setting.INTERFACE.variable();
        if (!named.isEmpty()) {
            environment.put(variable, InetAddress.getByName(named).getHostAddress());
        } else if (System.getenv().getOrDefault(variable, "").isBlank()) {
            environment.putIfAbsent(variable, found.getHostAddress());
        }
        return job.with(job.jvmOptions(), job.program(), environment);
    }

    /** Starts a rank on its host. If that is lost, the rank moves to the one with the fewest. */
    Host.Rank start(int rank, boolean input) throws IOException {
        if (host(byRank.get(rank)).isLost()) {
            hosts.keySet().stream()
                    .filter(machine -> !host(machine).isLost())
                    .min(Comparator.comparingInt(this::ranksOn))
                    .ifPresent(machine -> byRank.set(rank, machine));
        }
        return host(byRank.get(rank)).start(rank, input);
    }

    boolean anyLeft() {
        return !hosts.values().stream().allMatch(Host::isLost);
    }

    /** What messages call a rank. */
    String nameOf(int rank) {
        return "rank " + rank
                + (remotes.isEmpty() ? "" : " on " + byRank.get(rank).name());
    }

    @Override
    public void close() {
        if (!remotes.isEmpty()) {
            RemoteHost.closeAll(remotes);
        }
    }

    private static List<Machine> namesOfThisHost(List<Machine> placement) {
        return placement.stream()
                .distinct()
                .gather(Gatherers.mapConcurrent(LOOKUPS_AT_ONCE, machine -> Map.entry(machine, machine.isHere())))
                .filter(Map.Entry::getValue)
                .map(Map.Entry::getKey)
                .toList();
    }

    private void connect(List<Machine> own, JobSpec job, Cargo cargo, int rendezvousPort, OrphanReaper reaper)
            throws IOException {
        List<Machine> machines = byRank.stream().distinct().toList();
        CompletionService<Void> logins = new ExecutorCompletionService<>(
                task -> Thread.ofPlatform().daemon().name("reprise-login").start(task));
        for (Machine machine : machines) {
            if (!own.contains(machine)) {
                RemoteHost remote = new RemoteHost(machine, new Login(machine, -1 - remotes.size(), reaper));
                remotes.add(remote);
                hosts.put(machine, remote);
                int ranks = ranksOn(machine);
                var _ = logins.submit(() -> {
                    remote.open(job, ranks, machines.size() > 1, cargo, rendezvousPort);
                    return null;
                });
            }
        }
        try {
            for (int done = 0; done < remotes.size(); done++) {
                Uninterruptibles.getUninterruptibly(logins.take());
            }
        } catch (ExecutionException e) {
            Throwables.throwIfInstanceOf(requireNonNull(e.getCause()), IOException.class);
            throw new IllegalStateException(e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("interrupted while logging in to the hosts", e);
        }
    }

    /** Connecting a datagram socket sends nothing, and makes the system choose the address to send from. */
    private static InetAddress routeTo(RemoteHost remote) throws IOException {
        try (DatagramSocket socket = new DatagramSocket(null)) {
            socket.connect(new InetSocketAddress(remote.address(), ANY_PORT));
            return socket.getLocalAddress();
        } catch (IOException e) {
            throw new IOException("this host cannot run ranks, since it has no route to " + remote.address(), e);
        }
    }

    private int ranksOn(Machine machine) {
        return Collections.frequency(byRank, machine);
    }

    private Host host(Machine machine) {
        return requireNonNull(hosts.get(machine));
    }
}
