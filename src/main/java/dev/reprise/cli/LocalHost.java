package dev.reprise.cli;

import dev.reprise.internal.bootstrap.OutcomeFile;
import dev.reprise.internal.bootstrap.RendezvousServer;
import dev.reprise.internal.config.Setting;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Starts ranks as children of this JVM, which is the launcher or its {@link HostAgent}. */
final class LocalHost implements Host {
    private final JobSpec job;
    private final int ranks;
    private final int rendezvousPort;
    private final OrphanReaper reaper;
    private final List<List<String>> bindings;
    private final List<String> java;
    private final Path token;
    private final OutcomeFile outcomes;

    /** Each rank's index in {@link #bindings}, which its replacement inherits. */
    private final Map<Integer, Integer> shares = new HashMap<>();

    /** Prepares for so many of the job's ranks, which meet the others at the given port of loopback. */
    LocalHost(JobSpec job, int ranks, int rendezvousPort, OrphanReaper reaper) throws IOException {
        this.job = job;
        this.ranks = ranks;
        this.rendezvousPort = rendezvousPort;
        this.reaper = reaper;
        bindings = job.bind() ? Cores.bindings(ranks) : List.of();
        java = java(job.jvmOptions());
        token = Files.writeString(reaper.file("token"), job.token()).toAbsolutePath();
        outcomes = new OutcomeFile(Files.createFile(reaper.file("outcomes")).toAbsolutePath());
    }

    @Override
    public Rank start(int rank, boolean input) throws IOException {
        Child child = start(rank, input ? Redirect.INHERIT : Redirect.PIPE);
        child.process.getOutputStream().close();
        return child;
    }

    Child start(int rank, Redirect input) throws IOException {
        shares.putIfAbsent(rank, shares.size());
        int share = shares.getOrDefault(rank, 0);
        List<String> command = new ArrayList<>(reaper.guard(rank));
        command.addAll(share < bindings.size() ? bindings.get(share) : List.of());
        command.addAll(rank == job.debugger().rank() ? debuggedJava() : java);
        command.addAll(job.arguments());

        ProcessBuilder builder = new ProcessBuilder(command).redirectInput(input);
        Map<String, String> environment = builder.environment();
        environment.putAll(job.environment());
        environment.remove(Setting.TOKEN.variable()); // It is another job's.
        environment.putAll(RendezvousServer.environment(rank, job.size(), rendezvousPort));
        environment.put(Setting.TOKEN_FILE.variable(), token.toString());
        environment.put(Setting.OUTCOME_FILE.variable(), outcomes.path().toString());
        Process process = builder.start();
        reaper.enrol(rank, process);
        return new Child(rank, process);
    }

    private List<String> java(List<String> options) {
        return RankJvm.command(ranks, !bindings.isEmpty(), options, job.program(), job.environment());
    }

    private List<String> debuggedJava() {
        List<String> options = new ArrayList<>(job.debugger().jvmOptions());
        options.addAll(job.jvmOptions());
        return java(options);
    }

    final class Child implements Rank {
        final Process process;
        private final int rank;

        private Child(int rank, Process process) {
            this.rank = rank;
            this.process = process;
        }

        @Override
        public InputStream out() {
            return process.getInputStream();
        }

        @Override
        public InputStream err() {
            return process.getErrorStream();
        }

        /** This is not {@link Process#onExit}, which waits for the process's streams to be free. */
        @Override
        public void awaitEnd() {
            try {
                process.waitFor();
            } catch (InterruptedException e) {
                throw new AssertionError("nobody else knows this thread", e);
            }
        }

        @Override
        public Exit collect() throws IOException {
            reaper.release(rank);
            return new Exit(rank, process.exitValue(), outcomes.aborted(), outcomes.finished(), null);
        }

        /** Signals through the handles, because {@link Process#destroy} would also cut off the last output. */
        @Override
        public void signal(Signal signal) {
            Consumer<ProcessHandle> send =
                    signal == Signal.KILL ? ProcessHandle::destroyForcibly : ProcessHandle::destroy;
            List<ProcessHandle> descendants = signal == Signal.SHUT_DOWN
                    ? List.of()
                    : process.descendants().toList();
            send.accept(process.toHandle());
            descendants.forEach(send);
        }
    }
}
