package dev.reprise.cli;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import com.google.common.net.InetAddresses;
import dev.reprise.internal.config.Setting;
import dev.reprise.internal.config.Values;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ProtocolException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The launcher's side of a {@link HostAgent}, which describes the messages. */
final class RemoteHost implements Host {
    /** The status with which ssh itself reports a failure. */
    private static final int LOST = 255;

    private static final Duration SHORTEST_SILENCE_LIMIT = Duration.ofSeconds(5);
    private static final Duration FAREWELL_LIMIT = Duration.ofSeconds(2);

    /** Where {@code bin/reprise} has hidden a secret. */
    private static final Pattern HIDDEN = Pattern.compile("(?i)(?:-D)?reprise[._].*[._]file=(/proc/\\d+/fd/\\d+)");

    private final Machine machine;
    private final Login login;

    /** Sends the messages in order, so that a link that is cut holds up no other host's. */
    private final Executor outbox = Executors.newSingleThreadExecutor(
            Thread.ofPlatform().daemon().name("reprise-ssh").factory());

    private final Map<Integer, CompletableFuture<Exit>> running = new HashMap<>();
    private volatile @Nullable Multiplexer link;
    private volatile InetAddress address = InetAddress.getLoopbackAddress();
    private @Nullable String loss;
    private int lastStream;

    RemoteHost(Machine machine, Login login) {
        this.machine = machine;
        this.login = login;
    }

    /** Returns once the host is ready for so many ranks. With {@code shared}, the job has other hosts too. */
    void open(JobSpec job, int ranks, boolean shared, Cargo cargo, int rendezvousPort) throws IOException {
        try {
            Map<String, String> environment = environment(job);
            Login.Agent agent = login.open(cargo, silenceLimit(job, environment));
            JobSpec there = cargo.relocate(job, agent.cache(), environment);
            new HostAgent.Brief(there, ranks, shared ? machine.name() : "", machine.address(), secrets(there))
                    .send(agent.link());
            try {
                address = InetAddresses.forString(agent.link().receive().getFirst());
            } catch (IOException e) {
                throw new IOException(causeOfEnd(agent.link()), e);
            }
            link = agent.link();
            Multiplexer.spawn(() -> serve(agent.link(), rendezvousPort));
        } catch (IOException e) {
            throw new IOException("host " + machine.name() + ": " + e.getMessage(), e);
        }
    }

    /** Where the host's ranks listen, unless the user has chosen. */
    InetAddress address() {
        return address;
    }

    @Override
    public synchronized Rank start(int rank, boolean input) {
        Multiplexer streams = requireNonNull(link);
        int stream = lastStream + 1;
        lastStream += 2;
        CompletableFuture<Exit> exit = new CompletableFuture<>();
        running.put(rank, exit);
        tell("start", rank, stream);
        streams.sendAll(input ? System.in : InputStream.nullInputStream(), stream);
        if (loss != null) {
            lose(loss);
        }
        return new Far(this, rank, streams.input(stream), streams.input(stream + 1), exit);
    }

    @Override
    public synchronized boolean isLost() {
        return loss != null;
    }

    /** Lets the agents clear up side by side. Those that are not ready yet have no ranks, and are just cut off. */
    static void closeAll(List<RemoteHost> hosts) {
        hosts.stream().filter(host -> host.link != null).forEach(host -> host.tell("end"));
        long now = System.nanoTime();
        hosts.forEach(host -> host.login.close(host.link == null ? now : now + FAREWELL_LIMIT.toNanos()));
    }

    private void tell(Object... words) {
        outbox.execute(() -> requireNonNull(link).send(HostAgent.words(words)));
    }

    private void serve(Multiplexer from, int rendezvousPort) {
        try {
            while (true) {
                List<String> message = from.receive();
                List<Integer> numbers =
                        message.stream().skip(1).map(Integer::valueOf).toList();
                if (message.getFirst().equals("visit")) {
                    Multiplexer.spawn(() -> from.bridge(
                            () -> new Socket(InetAddress.getLoopbackAddress(), rendezvousPort), numbers.getFirst()));
                } else {
                    int split = 3 + numbers.get(2);
                    end(new Exit(
                            numbers.get(0),
                            numbers.get(1),
                            numbers.subList(3, split),
                            numbers.subList(split, numbers.size()),
                            null));
                }
            }
        } catch (IOException | RuntimeException e) {
            String cause = from.ended.isDone() ? causeOfEnd(from) : e.toString();
            login.kill();
            lose(cause);
        }
    }

    private String causeOfEnd(Multiplexer from) {
        IOException cause = from.ended.join();
        return cause instanceof SocketTimeoutException || cause instanceof ProtocolException
                ? String.valueOf(cause.getMessage())
                : login.cause();
    }

    private synchronized void end(Exit exit) {
        requireNonNull(running.remove(exit.rank())).complete(exit);
    }

    private synchronized void lose(String cause) {
        loss = cause;
        List.copyOf(running.keySet()).forEach(rank -> end(new Exit(rank, LOST, List.of(), List.of(), cause)));
    }

    /** Of the launcher's own variables, only the settings of Reprise, UCX and the JVM make sense on another host. */
    private static Map<String, String> environment(JobSpec job) {
        Map<String, String> environment = new HashMap<>(System.getenv());
        environment
                .keySet()
                .removeIf(name -> !name.matches("(REPRISE|UCX)_.*") && !RankJvm.OPTION_VARIABLES.contains(name));
        environment.putAll(job.environment());
        environment.keySet().removeAll(List.of(Setting.TOKEN.variable(), Setting.TOKEN_FILE.variable()));
        return environment;
    }

    /** The paths and contents of the secrets that only this host can read. */
    private static Map<String, String> secrets(JobSpec job) throws IOException {
        List<String> settings = new ArrayList<>(job.jvmOptions());
        job.environment().forEach((name, value) -> settings.add(name + "=" + value));
        Map<String, String> secrets = new HashMap<>();
        for (String setting : settings) {
            Matcher hidden = HIDDEN.matcher(setting);
            if (hidden.matches()) {
                secrets.put(hidden.group(1), Files.readString(Path.of(hidden.group(1))));
            }
        }
        return secrets;
    }

    /** A host is given up on when its ranks would be. */
    private static Duration silenceLimit(JobSpec job, Map<String, String> environment) {
        Setting setting = Setting.HEARTBEAT_TIMEOUT;
        String prefix = "-Dreprise." + setting.key() + "=";
        String text = Objects.requireNonNullElse(environment.get(setting.variable()), "");
        for (String option : job.jvmOptions()) {
            text = option.startsWith(prefix) ? option.substring(prefix.length()) : text;
        }
        return Comparators.max(Values.duration(text.isBlank() ? setting.fallback() : text), SHORTEST_SILENCE_LIMIT);
    }

    private record Far(RemoteHost host, int rank, InputStream out, InputStream err, CompletableFuture<Exit> exit)
            implements Rank {
        @Override
        public void awaitEnd() {
            exit.join();
        }

        @Override
        public Exit collect() {
            return exit.join();
        }

        @Override
        public void signal(Signal signal) {
            host.tell(signal, rank);
        }
    }
}
