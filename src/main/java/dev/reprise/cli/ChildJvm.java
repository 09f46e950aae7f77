package dev.reprise.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A JVM that takes this one's place, as {@code exec} would: it gets the streams, and does not outlive this one. */
final class ChildJvm {
    private static final Duration TIME_TO_DIE = Duration.ofSeconds(5);

    private ChildJvm() {}

    /** Returns its exit status. */
    static int run(List<String> java, Map<String, String> environment, Path folder, OrphanReaper reaper)
            throws IOException {
        List<String> command = new ArrayList<>(reaper.guard(0));
        command.addAll(java);
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().putAll(environment);
        Process child =
                builder.directory(folder.toAbsolutePath().toFile()).inheritIO().start();
        reaper.enrol(0, child);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(child), "reprise-shutdown"));
        int status = child.onExit().join().exitValue();
        reaper.release(0);
        return status;
    }

    /** If the time runs out, the reaper takes over. */
    private static void stop(Process child) {
        child.destroy();
        child.onExit()
                .completeOnTimeout(child, TIME_TO_DIE.toSeconds(), TimeUnit.SECONDS)
                .join();
    }
}
