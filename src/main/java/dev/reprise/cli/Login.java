package dev.reprise.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.EvictingQueue;
import dev.reprise.internal.memory.Platform;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The one ssh connection to a host. A script there finds a JDK, takes the {@link Cargo} that the host lacks, and
 * becomes the {@link HostAgent}. The remote command is the one word {@code bash}, so no login shell has anything to
 * interpret, and nothing of the job is on ssh's command line.
 */
final class Login {
    /** The braces make bash read all of the script before it reads the launcher's answers from the same stream. */
    private static final String SCRIPT = """
        {
        die() { echo "$*" >&2; exit 1; }
        java=$(command -v java) && java=$(readlink -f "$java")
        for jdk in "$JAVA_HOME" "${java%/bin/java}" "$1" /usr/lib/jvm/* /usr/java/* /opt/java/* /opt/*jdk* \\
            ~/.sdkman/candidates/java/* ~/.jdks/* {,~}/Library/Java/JavaVirtualMachines/*/Contents/Home; do
          [[ -x $jdk/bin/jar && $(<"$jdk/release") =~ JAVA_VERSION=\\"([0-9]+) ]] && ((BASH_REMATCH[1] >= 25)) && break
          jdk=
        done 2>/dev/null
        [[ $jdk ]] || die "it has no JDK 25 or later in JAVA_HOME, on the PATH or in the usual folders"
        # In the locale that sshd gives by default, Java would turn all but ASCII in an argument into question marks.
        [[ $(locale charmap 2>/dev/null) == UTF-8 || $OSTYPE == darwin* ]] || export LC_ALL=C.UTF-8
        cache=$XDG_CACHE_HOME
        [[ $cache == /* ]] || cache=$HOME/.cache
        cache=$cache/reprise/files
        mkdir -p "$cache" && [[ -O $cache ]] && chmod 700 "$cache" && cd "$cache" &&
          draft=$(mktemp -d "$cache/draft.XXXXXX") || die "it cannot keep files in $cache"
        trap 'rm -rf "$draft"' EXIT
        missing=
        for hash in $4; do touch -c "$hash"; [[ -d $hash ]] || missing="$missing $hash"; done
        printf '\\nreprise-host\\n%s\\n%s\\n' "$cache" "$missing"
        IFS= read -r class_path && read -r bytes || exit
        if [[ $missing ]]; then
          head -c "$bytes" >"$draft/zip" && (($(wc -c <"$draft/zip") == bytes)) &&
            (cd "$draft" && "$jdk/bin/jar" xf zip </dev/null >&2) || die "it could not unpack the program in $cache"
          # Hosts that share this folder race to rename, and each may use the winner's copy.
          for hash in $missing; do mv "$draft/$hash" . 2>/dev/null || [[ -d $hash ]] || die "$cache is read-only"; done
        fi
        find . -mindepth 1 -maxdepth 1 -mtime +30 -exec mv {} "$draft" \\; 2>/dev/null
        rm -rf "$draft"
        cd "$2" 2>/dev/null || cd || exit
        exec "$jdk/bin/java" --enable-native-access=ALL-UNNAMED -XX:TieredStopAtLevel=1 -XX:+PerfDisableSharedMem \\
          -Xlog:disable -Xlog:all=warning:stderr -XX:+DisplayVMOutputToStderr -cp "$class_path" \\
          dev.reprise.cli.HostAgent "$3"
        }
        """;

    /** By default sshd begins to refuse at ten logins under way, and all hosts may lie behind one jump host. */
    private static final Semaphore LOGINS = new Semaphore(8);

    private static final int CONNECT_SECONDS = 10;
    private static final Duration LOGIN_LIMIT = Duration.ofSeconds(60);
    private static final Duration LAST_WORDS_LIMIT = Duration.ofSeconds(2);
    private static final int MOST_COMPLAINTS = 4;
    private static final int LONGEST_LINE = 1 << 20;

    private final Machine machine;
    private final int entry;
    private final OrphanReaper reaper;
    private final Queue<String> complaints = EvictingQueue.create(MOST_COMPLAINTS);
    private final CompletableFuture<Void> complained = new CompletableFuture<>();
    private @Nullable Process ssh;
    private boolean killed;

    /** {@code entry} is this connection's number at the reaper. */
    Login(Machine machine, int entry, OrphanReaper reaper) {
        this.machine = machine;
        this.entry = entry;
        this.reaper = reaper;
    }

    /** The connection to the agent, and the folder in which its host keeps the cargo. */
    record Agent(Multiplexer link, String cache) {}

    /** Throws an exception with the cause, but without the host's name. */
    Agent open(Cargo cargo, Duration silenceLimit) throws IOException {
        Process process;
        CompletableFuture<Void> greeted = new CompletableFuture<>();
        LOGINS.acquireUninterruptibly();
        try {
            process = start(silenceLimit);
            var _ = greeted.orTimeout(LOGIN_LIMIT.toSeconds(), TimeUnit.SECONDS).exceptionally(_ -> {
                complain("the login did not finish within " + LOGIN_LIMIT.toSeconds() + " s");
                kill();
                return null;
            });
            String parameters = Stream.of(
                            System.getProperty("java.home", ""),
                            Path.of("").toAbsolutePath().toString(),
                            Long.toString(silenceLimit.toSeconds()),
                            String.join(" ", cargo.hashes()))
                    .map(word -> "'" + word.replace("'", "'\\''") + "'")
                    .collect(joining(" "));
            send(process, "set -- " + parameters + "\n" + SCRIPT, null);
            skipTo("reprise-host", process.getInputStream());
        } finally {
            greeted.complete(null);
            LOGINS.release();
        }
        InputStream in = process.getInputStream();
        String cache = readLine(in);
        Set<String> missing = Set.copyOf(Splitter.on(' ').omitEmptyStrings().splitToList(readLine(in)));
        Path archive = missing.isEmpty() ? null : cargo.archive(missing);
        long bytes = archive == null ? 0 : Files.size(archive);
        send(process, cargo.relocate(Program.ownClassPath(), cache) + "\n" + bytes + "\n", archive);
        skipTo(HostAgent.GREETING, in);
        Multiplexer link = new Multiplexer(in, process.getOutputStream(), silenceLimit);
        var _ = link.ended.thenAccept(cause -> {
            if (cause instanceof SocketTimeoutException) {
                kill(); // That frees the threads which are stuck in a write.
            }
        });
        return new Agent(link, cache);
    }

    /** Why the connection has ended, in the last words of ssh or of the host. */
    String cause() {
        complained
                .completeOnTimeout(null, LAST_WORDS_LIMIT.toSeconds(), TimeUnit.SECONDS)
                .join();
        String words;
        synchronized (complaints) {
            words = complaints.isEmpty() ? "the connection was closed" : String.join(" ", complaints);
        }
        if (words.matches(".*Permission denied \\(.*")) {
            return words + " Reprise types no password: log in with a key, and give ssh-add its passphrase.";
        }
        return words.contains("Host key verification failed") ? words + " Log in once with ssh itself." : words;
    }

    /** Gives ssh until the deadline to end by itself, which it does once the agent has cleared up and gone. */
    void close(long deadlineNanos) {
        Process process;
        synchronized (this) {
            process = ssh;
        }
        if (process != null) {
            var _ = process.toHandle()
                    .onExit()
                    .completeOnTimeout(process.toHandle(), deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS)
                    .join();
        }
        kill();
    }

    /** A proxy command would outlive an ssh that is killed. */
    synchronized void kill() {
        killed = true;
        if (ssh != null) {
            List<ProcessHandle> proxies = ssh.descendants().toList();
            ssh.toHandle().destroyForcibly();
            proxies.forEach(ProcessHandle::destroyForcibly);
        }
    }

    private synchronized Process start(Duration silenceLimit) throws IOException {
        if (killed) {
            throw new IOException("the job has ended");
        }
        List<String> command = new ArrayList<>(reaper.guard(entry));
        // Ctrl-C reaches ssh too, but it must live on to carry the launcher's signals and the ranks' last lines.
        command.addAll(
                Platform.LINUX
                        ? OrphanReaper.bash("trap '' INT TERM HUP; exec \"$@\"", "reprise", "ssh")
                        : List.of("ssh"));
        command.addAll(List.of("-T", "-o", "BatchMode=yes", "-o", "ConnectTimeout=" + CONNECT_SECONDS));
        // This finds a link that is cut during the transfer, before there are heartbeats.
        command.addAll(List.of("-o", "ServerAliveInterval=" + silenceLimit.toSeconds()));
        command.addAll(machine.user().isEmpty() ? List.of() : List.of("-l", machine.user()));
        command.addAll(machine.port() == 0 ? List.of() : List.of("-p", Integer.toString(machine.port())));
        command.addAll(List.of("--", machine.name(), "bash"));
        ProcessBuilder builder = new ProcessBuilder(command);
        // The ssh to a jump host does not inherit BatchMode, and would ask at the terminal.
        builder.environment().put("SSH_ASKPASS_REQUIRE", "force");
        builder.environment().put("SSH_ASKPASS", "false");
        Process process = builder.start();
        ssh = process;
        reaper.enrol(entry, process);
        Multiplexer.spawn(() -> listen(process));
        return process;
    }

    private void listen(Process process) {
        try (Stream<String> lines = process.errorReader(UTF_8).lines()) {
            lines.map(String::strip)
                    .filter(line -> !line.isEmpty() && !line.startsWith("Picked up "))
                    .forEach(this::complain);
            process.toHandle().onExit().join();
            reaper.release(entry);
        } catch (IOException e) {
            complain(e.toString());
        } finally {
            complained.complete(null);
        }
    }

    private void complain(String line) {
        synchronized (complaints) {
            complaints.add(line);
        }
    }

    private void send(Process process, String text, @Nullable Path file) throws IOException {
        try {
            OutputStream out = process.getOutputStream();
            out.write(text.getBytes(UTF_8));
            if (file != null) {
                Files.copy(file, out);
            }
            out.flush();
        } catch (IOException e) {
            throw new IOException(cause(), e);
        }
    }

    /** A user's login scripts may print anything before the line. */
    private void skipTo(String wanted, InputStream in) throws IOException {
        String line = "";
        while (!line.equals(wanted)) {
            line = readLine(in);
        }
    }

    /** No reader would do, since it would take bytes beyond the line. */
    private String readLine(InputStream in) throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (int next = in.read(); next != '\n' && line.size() < LONGEST_LINE; next = in.read()) {
            if (next < 0) {
                throw new IOException(cause());
            }
            line.write(next);
        }
        return line.toString(UTF_8);
    }
}
