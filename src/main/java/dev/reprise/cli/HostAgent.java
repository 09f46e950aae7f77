package dev.reprise.cli;

import static java.lang.Integer.parseInt;

import com.google.common.base.Splitter;
import com.google.common.net.InetAddresses;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.reprise.internal.bootstrap.Addresses;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Stands for the launcher on another host, where a {@link Login} starts it. It runs that host's ranks as the launcher
 * would, and kills them as soon as the connection ends or falls silent.
 *
 * <pre>
 *   launcher ─► the brief
 *   agent    ─► ADDRESS                       it is ready, and its ranks will listen there
 *   launcher ─► start RANK STREAM             input and output are STREAM, and errors STREAM + 1
 *   launcher ─► SIGNAL RANK
 *   agent    ─► visit STREAM                  a connection to the rendezvous, which the launcher keeps
 *   agent    ─► exit RANK STATUS N ABORTED... FINISHED...      N counts the aborted
 *   launcher ─► end
 * </pre>
 *
 * <p>The rendezvous is reached through the connection, so no host has to reach the launcher, which may be a laptop
 * behind a jump host, and the job can lose any host.
 */
final class HostAgent {
    static final String GREETING = "reprise-agent";

    private static final int BACKLOG = 4096;

    /** Any local user can connect. Beyond so many more connections than ranks, the next waits until one has closed. */
    private static final int SPARE_VISITS = 128;

    private static final Duration LAST_OUTPUT_LIMIT = Duration.ofSeconds(1);

    /**
     * What an agent is told first.
     *
     * @param name the host's, or the empty string if the job has no other
     * @param address as in {@link Machine}
     * @param secrets the contents of files that the job names, by their paths on the launcher's host
     */
    record Brief(JobSpec job, int ranks, String name, String address, Map<String, String> secrets) {
        void send(Multiplexer link) {
            Debugger debugger = job.debugger();
            link.send(words(job.size(), job.bind(), debugger.rank(), debugger.port(), job.token()));
            Stream.of(job.jvmOptions(), job.program().words(), job.arguments(), pairs(job.environment()))
                    .forEach(link::send);
            link.send(words(ranks, name, address));
            link.send(pairs(secrets));
        }

        static Brief receive(Multiplexer link) throws IOException {
            List<String> head = link.receive();
            JobSpec job = new JobSpec(
                    parseInt(head.get(0)),
                    Boolean.parseBoolean(head.get(1)),
                    link.receive(),
                    new Program(link.receive()),
                    link.receive(),
                    map(link.receive()),
                    new Debugger(parseInt(head.get(2)), parseInt(head.get(3))),
                    head.get(4));
            List<String> host = link.receive();
            return new Brief(job, parseInt(host.get(0)), host.get(1), host.get(2), map(link.receive()));
        }

        private static List<String> pairs(Map<String, String> map) {
            return map.entrySet().stream()
                    .flatMap(entry -> Stream.of(entry.getKey(), entry.getValue()))
                    .toList();
        }

        private static Map<String, String> map(List<String> pairs) {
            Map<String, String> map = new HashMap<>();
            for (int i = 0; i < pairs.size(); i += 2) {
                map.put(pairs.get(i), pairs.get(i + 1));
            }
            return map;
        }
    }

    private final Multiplexer link;
    private final Map<Integer, Host.Rank> running = new ConcurrentHashMap<>();

    private HostAgent(Multiplexer link) {
        this.link = link;
    }

    /** Takes the seconds for which the launcher may be silent. */
    public static void main(String[] args) throws Exception {
        System.out.println("\n" + GREETING);
        System.setOut(System.err);
        Multiplexer link = new Multiplexer(
                System.in, new FileOutputStream(FileDescriptor.out), Duration.ofSeconds(parseInt(args[0])));
        // The launcher reports the end of this process, and the reaper kills the ranks.
        Thread.setDefaultUncaughtExceptionHandler((_, failure) -> {
            System.err.println(failure);
            System.exit(1);
        });
        try (OrphanReaper reaper = OrphanReaper.start()) {
            new HostAgent(link).serve(reaper);
        } catch (IOException | RuntimeException e) {
            System.exit(Main.report(e, "reprise", System.err::println));
        }
    }

    private void serve(OrphanReaper reaper) throws IOException {
        Multiplexer.spawn(this::dieWithTheLink);
        Brief brief = Brief.receive(link);
        JobSpec job = withSecrets(brief, reaper);
        InetAddress address = address();
        if (!brief.name().isEmpty()) {
            job = Hosts.among(job, brief.name(), brief.address(), address);
        }
        ServerSocket rendezvous = new ServerSocket(0, BACKLOG, InetAddress.getLoopbackAddress());
        LocalHost host = new LocalHost(job, brief.ranks(), rendezvous.getLocalPort(), reaper);
        link.send(words(InetAddresses.toAddrString(address)));
        Multiplexer.spawn(() -> forward(rendezvous, new Semaphore(brief.ranks() + SPARE_VISITS)));
        for (List<String> order = link.receive(); !order.getFirst().equals("end"); order = link.receive()) {
            int rank = parseInt(order.get(1));
            Host.Rank process = running.get(rank);
            if (order.getFirst().equals("start")) {
                start(host, rank, parseInt(order.get(2)));
            } else if (process != null) {
                process.signal(Host.Signal.valueOf(order.getFirst()));
            }
        }
        killRanks();
    }

    /** This has a thread of its own, since any that writes can be stuck on a link that is cut. */
    private void dieWithTheLink() {
        link.ended.join();
        killRanks();
        System.exit(1);
    }

    private void killRanks() {
        running.values().forEach(process -> process.signal(Host.Signal.KILL));
    }

    private void start(LocalHost host, int rank, int stream) throws IOException {
        LocalHost.Child child = host.start(rank, Redirect.PIPE);
        running.put(rank, child);
        link.receiveAll(stream, child.process.getOutputStream());
        List<Thread> pumps = List.of(link.sendAll(child.out(), stream), link.sendAll(child.err(), stream + 1));
        Multiplexer.spawn(() -> {
            child.awaitEnd();
            running.remove(rank);
            try {
                Host.Exit exit = child.collect();
                // The last output goes first, unless nobody reads it or the rank's child holds the pipe open.
                pumps.forEach(pump -> Uninterruptibles.joinUninterruptibly(pump, LAST_OUTPUT_LIMIT));
                List<String> message = new ArrayList<>(
                        words("exit", rank, exit.status(), exit.aborted().size()));
                message.addAll(words(exit.aborted().toArray()));
                message.addAll(words(exit.finished().toArray()));
                link.send(message);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    /** These streams have negative numbers, since the launcher gives out the positive ones. */
    private void forward(ServerSocket rendezvous, Semaphore room) {
        try {
            for (int stream = -1; ; stream--) {
                room.acquireUninterruptibly();
                Socket visitor = rendezvous.accept();
                int visit = stream;
                link.send(words("visit", visit));
                Multiplexer.spawn(() -> {
                    link.bridge(() -> visitor, visit);
                    room.release();
                });
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The address at which ssh reached this host. Through a proxy that may be loopback, which tells nothing. */
    private static InetAddress address() {
        return Splitter.on(' ')
                .splitToStream(System.getenv().getOrDefault("SSH_CONNECTION", ""))
                .skip(2)
                .findFirst()
                .filter(InetAddresses::isInetAddress)
                .map(InetAddresses::forString)
                .filter(address -> !address.isLoopbackAddress() && !address.isLinkLocalAddress())
                .or(Addresses::outward)
                .orElseGet(InetAddress::getLoopbackAddress);
    }

    private static JobSpec withSecrets(Brief brief, OrphanReaper reaper) throws IOException {
        JobSpec job = brief.job();
        List<String> options = new ArrayList<>(job.jvmOptions());
        Map<String, String> environment = new HashMap<>(job.environment());
        for (Map.Entry<String, String> secret : brief.secrets().entrySet()) {
            String there = secret.getKey();
            String here = Files.writeString(reaper.file(there.replace('/', '-')), secret.getValue())
                    .toString();
            UnaryOperator<String> move = text -> text.endsWith(there) ? text.replace(there, here) : text;
            options.replaceAll(move);
            environment.replaceAll((_, value) -> move.apply(value));
        }
        return job.with(options, job.program(), environment);
    }

    static List<String> words(Object... values) {
        return Stream.of(values).map(String::valueOf).toList();
    }
}
