package dev.reprise.cli;

import dev.reprise.Reprise;
import dev.reprise.api.Communicator;
import dev.reprise.api.Op;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import mpi.MPI;

/** The program of the ranks in the tests of launchers. Each argument is the task of one rank; the last repeats. */
public final class Probe {
    static final int CHATTER_LINES = 200;

    private Probe() {}

    public static void main(String[] tasks) throws Exception {
        int rank = Stream.of("REPRISE_RANK", "PMI_RANK", "PMIX_RANK")
                .map(System::getenv)
                .filter(Objects::nonNull)
                .map(Integer::valueOf)
                .findFirst()
                .orElse(0);
        String task = tasks[Math.min(rank, tasks.length - 1)];
        switch (task) {
            case "sum" -> sum();
            case "throw" -> fail();
            case "describe" -> describe(rank);
            case "chatter" -> chatter(rank);
            case "hang" -> hang(rank, () -> System.out.println(rank + " was told to stop"));
            case "hang-deaf" -> hang(rank, new Semaphore(0)::acquireUninterruptibly);
            case "copy-input" -> System.in.transferTo(System.out);
            case String abort
            when abort.startsWith("abort-") ->
                MPI.COMM_WORLD.abort(Integer.parseInt(abort.substring("abort-".length())));
            default -> System.exit(Integer.parseInt(task));
        }
    }

    private static void sum() {
        try (Reprise reprise = Reprise.join()) {
            Communicator world = reprise.world();
            System.out.println(
                    world.rank() + " of " + world.size() + ": " + world.allreduce(world.rank() + 1L, Op.SUM));
        }
    }

    /** Outlives the peers that its failure ends. */
    private static void fail() throws Exception {
        try (Reprise reprise = Reprise.join()) {
            throw new IllegalStateException("no luck on " + reprise.world());
        } finally {
            for (ProcessHandle peer :
                    ProcessHandle.current().parent().orElseThrow().children().toList()) {
                if (peer.pid() != ProcessHandle.current().pid()
                        && peer.info().command().orElse("").endsWith("java")) {
                    peer.onExit().get();
                }
            }
        }
    }

    private static void describe(int rank) throws IOException {
        System.out.println(rank + " processors " + Runtime.getRuntime().availableProcessors());
        System.out.println(
                rank + " property " + System.getProperty("probe") + ", variable " + System.getenv("probe.name"));
        System.out.println(rank + " collector "
                + ManagementFactory.getGarbageCollectorMXBeans().getFirst().getName());
        System.out.println(rank + " read " + System.in.readAllBytes().length);
        Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith("Cpus_allowed_list"))
                .forEach(System.out::println);
    }

    /** Writes long lines in small pieces, and leaves the last one open. */
    private static void chatter(int rank) {
        for (int line = 0; line < CHATTER_LINES; line++) {
            System.out.print(line == 0 ? "" : "\n");
            for (int piece = 0; piece < 100; piece++) {
                System.out.print(Integer.toString(rank).repeat(100));
                System.out.flush();
            }
        }
    }

    private static void hang(int rank, Runnable onSignal) throws InterruptedException {
        Runtime.getRuntime().addShutdownHook(new Thread(onSignal));
        System.out.println(rank + " is process " + ProcessHandle.current().pid());
        new CountDownLatch(1).await();
    }
}
