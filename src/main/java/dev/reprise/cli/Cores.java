package dev.reprise.cli;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import dev.reprise.internal.memory.Affinity;
import dev.reprise.internal.memory.Platform;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Shares out the CPUs that this process may use, on Linux. */
final class Cores {

    private Cores() {}

    /** For each rank, the words that bind a command to its share; empty if CPUs are too few, or cannot be bound. */
    static List<List<String>> bindings(int ranks) throws IOException {
        if (!Platform.LINUX) {
            return List.of();
        }
        Optional<Path> taskset = Splitter.on(File.pathSeparator)
                .splitToStream(System.getenv().getOrDefault("PATH", ""))
                .map(folder -> Path.of(folder, "taskset"))
                .filter(Files::isExecutable)
                .findFirst();
        if (ranks == 1 || ranks > Runtime.getRuntime().availableProcessors() || taskset.isEmpty()) {
            return List.of();
        }
        return share(allowedCores(), ranks).stream()
                .map(cpus ->
                        List.of(taskset.get().toString(), "-c", Joiner.on(',').join(cpus)))
                .toList();
    }

    /**
     * Gives each rank a run of neighbouring cores. The CPUs of one core go to different ranks only if they must.
     *
     * @param cores the CPUs of each core
     */
    static List<List<Integer>> share(List<List<Integer>> cores, int ranks) {
        List<List<Integer>> units = cores.size() >= ranks
                ? cores
                : cores.stream().flatMap(List::stream).map(List::of).toList();
        if (units.size() < ranks) {
            return List.of();
        }
        return IntStream.range(0, ranks)
                .mapToObj(rank -> units.subList(rank * units.size() / ranks, (rank + 1) * units.size() / ranks))
                .map(run -> run.stream().flatMap(List::stream).toList())
                .toList();
    }

    private static List<List<Integer>> allowedCores() throws IOException {
        Map<Long, List<Integer>> cores = new TreeMap<>();
        for (int cpu : Affinity.allowedCpus().stream().toArray()) {
            long socket = topology(cpu, "physical_package_id", 0);
            long core = topology(cpu, "thread_siblings_list", cpu);
            cores.computeIfAbsent((socket << Integer.SIZE) + core, _ -> new ArrayList<>())
                    .add(cpu);
        }
        return List.copyOf(cores.values());
    }

    /** The first number in one of a CPU's topology files, which containers may hide. */
    private static int topology(int cpu, String name, int otherwise) throws IOException {
        Path file = Path.of("/sys/devices/system/cpu/cpu" + cpu, "topology", name);
        Matcher number = Pattern.compile("\\d+").matcher(Files.isReadable(file) ? Files.readString(file) : "");
        return number.lookingAt() ? Integer.parseInt(number.group()) : otherwise;
    }
}
