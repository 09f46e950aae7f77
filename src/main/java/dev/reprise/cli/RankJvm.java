package dev.reprise.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** The command that starts one of the JVMs that share a host. */
final class RankJvm {
    static final List<String> OPTION_VARIABLES = List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");
    private static final Pattern COLLECTOR = Pattern.compile("-XX:\\+Use(Serial|Parallel|G1|Z|Shenandoah|Epsilon)GC");

    private static final Pattern OWN_ARCHIVE = Pattern.compile("-Xshare|SharedArchive|ArchiveClasses|DynamicDump"
            + "|VMOptionsFile|-XX:Flags|-XX:.?AOT|--(patch|limit|upgrade)-module");

    /** The rest is for what lies outside the heaps, buffers above all. */
    private static final double PERCENT_FOR_ALL_HEAPS = 50;

    private RankJvm() {}

    /**
     * For {@code reprise java}. Takes the host's CPUs, a bound rank's, and the user's options; prints a flag a line.
     */
    public static void main(String[] args) {
        String chosen = chosen(List.of(args).subList(2, args.length));
        processorOptions(Integer.parseInt(args[0]), Integer.parseInt(args[1]), chosen)
                .forEach(System.out::println);
    }

    static String java() {
        return Path.of(System.getProperty("java.home", ""), "bin", "java").toString();
    }

    static List<String> basicCommand() {
        return List.of(
                java(),
                "--add-modules=jdk.incubator.vector",
                "--enable-native-access=ALL-UNNAMED",
                "-XX:+PerfDisableSharedMem"); // Its file would outlive a rank that is killed.
    }

    static List<String> command(int ranks, boolean bound, List<String> userOptions, Map<String, String> overrides) {
        int cores = Runtime.getRuntime().availableProcessors();
        int share = Math.max(1, cores / ranks);
        String chosen = chosen(userOptions)
                + OPTION_VARIABLES.stream()
                        .map(variable -> overrides.getOrDefault(variable, ""))
                        .toList();

        List<String> command = new ArrayList<>(basicCommand());
        if (!OWN_ARCHIVE.matcher(chosen).find()) {
            command.addAll(ClassArchive.options());
        }

        command.addAll(processorOptions(bound ? cores : 0, share, chosen));
        if (!chosen.contains("MaxRAM")) {
            command.add(String.format(Locale.ROOT, "-XX:MaxRAMPercentage=%.3f", PERCENT_FOR_ALL_HEAPS / ranks));
        }
        command.addAll(userOptions);
        return command;
    }

    /** {@code hostCpus} is 0 for a rank that is not bound. */
    private static List<String> processorOptions(int hostCpus, int share, String chosen) {
        List<String> options = new ArrayList<>();
        if (hostCpus > 0 && !chosen.contains("ActiveProcessorCount")) {
            // A program that divides the processors among the host's ranks must see them all.
            options.add("-XX:ActiveProcessorCount=" + hostCpus);
        }
        if (!COLLECTOR.matcher(chosen).find() && !chosen.contains("GCThreads")) {
            options.add(share <= 2 ? "-XX:+UseSerialGC" : "-XX:ParallelGCThreads=" + share);
        }
        return options;
    }

    private static String chosen(List<String> userOptions) {
        List<String> all = new ArrayList<>(userOptions);
        for (String variable : OPTION_VARIABLES) {
            all.add(System.getenv().getOrDefault(variable, ""));
        }
        for (String option : userOptions) {
            if (option.startsWith("@") && !option.startsWith("@@")) {
                all.add(argumentFile(Path.of(option.substring(1))));
            }
        }
        return String.join(" ", all);
    }

    private static String argumentFile(Path file) {
        try {
            return Files.readString(file, StandardCharsets.ISO_8859_1);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
