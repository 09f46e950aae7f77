package dev.reprise.testing;

import static org.junit.jupiter.api.Assumptions.abort;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Two network namespaces joined by a veth pair, and nothing else. Each lives as long as a process that reads this JVM's
 * pipe, so nothing is left behind however the test ends. Tests that use it are {@code @Tag("heavy")}.
 */
public final class TwoHosts implements AutoCloseable {
    /** The name of the link's end on both hosts. */
    public static final String INTERFACE = "wire0";

    private static final int RENDEZVOUS_PORT = 29400;
    private static final boolean ROOT = "root".equals(System.getProperty("user.name"));

    private final List<Process> keepers = new ArrayList<>();
    private final List<Process> started = new ArrayList<>();

    private TwoHosts() {}

    /** Skips the test where namespaces cannot be made, or fails it if {@code CI=true}. */
    public static TwoHosts make() {
        return make(hosts ->
                hosts.ip(0, "link add " + INTERFACE + " type veth peer name " + INTERFACE + " netns " + hosts.pid(1)));
    }

    /** Like {@link #make()}, with a {@link Wiretap} in place of the veth pair. */
    public static TwoHosts tapped(Path capture, long flipAt) {
        return make(hosts -> {
            List<String> tap = java(Wiretap.class, INTERFACE, "far0", capture.toString(), Long.toString(flipAt));
            awaitReady(hosts.start(new ProcessBuilder(hosts.inside(0, tap)).redirectErrorStream(true)));
            hosts.ip(0, "link set far0 netns " + hosts.pid(1));
            hosts.ip(1, "link set far0 name " + INTERFACE);
        });
    }

    private interface Wiring {
        void lay(TwoHosts hosts) throws IOException;
    }

    private static TwoHosts make(Wiring wiring) {
        TwoHosts hosts = new TwoHosts();
        try {
            hosts.keep(ROOT ? List.of("unshare", "--net") : List.of("unshare", "--map-root-user", "--net"));
            hosts.keep(hosts.inside(0, List.of("unshare", "--net")));
            wiring.lay(hosts);
            for (int host = 0; host < 2; host++) {
                hosts.ip(host, "address add " + address(host) + "/24 dev " + INTERFACE);
                hosts.ip(host, "link set lo up");
                hosts.ip(host, "link set " + INTERFACE + " up");
            }
            return hosts;
        } catch (IOException e) {
            hosts.close();
            String why = "network namespaces need unshare, nsenter, ip and the right to use them: " + e.getMessage();
            if (Boolean.parseBoolean(System.getenv("CI"))) {
                throw new AssertionError(why, e);
            }
            return abort(why);
        }
    }

    /** From a range that is reserved for documentation. */
    public static String address(int host) {
        return "192.0.2." + (host + 1);
    }

    /**
     * One rank of a job that meets through plain environment variables: a JVM with this one's class path, and with its
     * errors among its output. The lower half of the ranks is on host 0.
     */
    public ProcessBuilder rank(int rank, int size, Class<?> main, String... arguments) {
        int host = 2 * rank / size;
        ProcessBuilder builder = rank(rank, size, java(main, arguments));
        // The namespaces share /proc, so their ranks could map each other's memory.
        builder.environment().put("REPRISE_HOST", "host" + host);
        return builder;
    }

    /** The command of a JVM with this one's class path. */
    public static List<String> java(Class<?> main, String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:+PerfDisableSharedMem",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName()));
        command.addAll(List.of(arguments));
        return command;
    }

    /** A rank with the four variables of joining, and no other setting. */
    public ProcessBuilder rank(int rank, int size, List<String> command) {
        ProcessBuilder builder = new ProcessBuilder(inside(2 * rank / size, command)).redirectErrorStream(true);
        Map<String, String> environment = builder.environment();
        environment.keySet().removeIf(name -> name.startsWith("REPRISE_"));
        environment.put("REPRISE_RANK", Integer.toString(rank));
        environment.put("REPRISE_SIZE", Integer.toString(size));
        environment.put("REPRISE_RENDEZVOUS", address(0) + ":" + RENDEZVOUS_PORT);
        environment.put("REPRISE_TOKEN", "the token of a job on two hosts");
        return builder;
    }

    /** Starts a process that is killed when the hosts close. */
    public Process start(ProcessBuilder builder) throws IOException {
        started.add(builder.start());
        return started.getLast();
    }

    /** Cuts the link as a pulled cable would: packets vanish, and no connection is reset. */
    public void cut() throws IOException {
        ip(1, "link set " + INTERFACE + " down");
    }

    /** The bytes that a host has sent over the link, as its kernel counts them. */
    public long sentBytes(int host) throws IOException {
        String line = Files.readAllLines(Path.of("/proc", Long.toString(pid(host)), "net", "dev")).stream()
                .filter(each -> each.strip().startsWith(INTERFACE + ":"))
                .findFirst()
                .orElseThrow();
        return Long.parseLong(line.strip().split("[:\\s]+")[9]);
    }

    @Override
    public void close() {
        started.forEach(process -> process.descendants().forEach(ProcessHandle::destroyForcibly));
        Stream.concat(started.stream(), keepers.stream())
                .forEach(process -> process.destroyForcibly().onExit().join());
    }

    private long pid(int host) {
        return keepers.get(host).pid();
    }

    /** The command that runs another in a host's network. */
    public List<String> inside(int host, List<String> command) {
        List<String> all = new ArrayList<>(List.of("nsenter", "--target", Long.toString(pid(host)), "--net"));
        if (!ROOT) {
            all.addAll(List.of("--user", "--preserve-credentials"));
        }
        all.addAll(command);
        return all;
    }

    /** Returns only once the namespace exists: entering the process before that would enter the machine's own. */
    private void keep(List<String> unshare) throws IOException {
        List<String> command = new ArrayList<>(unshare);
        command.addAll(List.of("sh", "-c", "echo ready; exec cat"));
        keepers.add(new ProcessBuilder(command).redirectErrorStream(true).start());
        awaitReady(keepers.getLast());
    }

    private static void awaitReady(Process process) throws IOException {
        String answer = process.inputReader().readLine();
        if (!"ready".equals(answer)) {
            throw new IOException(answer);
        }
    }

    private void ip(int host, String arguments) throws IOException {
        List<String> command = inside(host, List.of(("ip " + arguments).split(" ")));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException("ip " + arguments + ": " + output.strip());
        }
    }
}
