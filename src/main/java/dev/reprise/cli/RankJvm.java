package dev.reprise.cli;

import com.sun.management.OperatingSystemMXBean;
import dev.reprise.internal.kernel.VectorModule;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** The command that starts one of the JVMs that share a host. */
final class RankJvm {
    static final List<String> OPTION_VARIABLES = List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");
    private static final Pattern COLLECTOR = Pattern.compile("-XX:\\+Use(Serial|Parallel|G1|Z|Shenandoah|Epsilon)GC");

    /** With these the user has an archive of their own, or a JVM that none of ours would fit. */
    private static final Pattern NO_ARCHIVE = Pattern.compile("-Xshare|Shared(Archive|ClassList)|ArchiveClasses"
            + "|DynamicDump|DumpLoaded|VMOptionsFile|-XX:Flags|-XX:.?AOT|--(patch|limit|upgrade)-module|-Xbootclasspath"
            + "|CompactObjectHeaders|CompactStrings|ObjectAlignment|CompressedClassPointers");

    /** A JVM refuses linked classes if it has other modules than the rehearsal had, or an agent, or ZGC. */
    private static final Pattern NO_LINKING = Pattern.compile("--(add-|module|enable-native-access)|(^|[ \\[])-p "
            + "|-(javaagent|agentlib|agentpath|Xrun)|FlightRecord|JVMCI|com.sun.management|system.class.loader|UseZGC");

    private static final Pattern WIDE_POINTERS = Pattern.compile("UseZGC|-UseCompressedOops");
    private static final Pattern HEAP = Pattern.compile("(?:-Xmx|MaxHeapSize=)(\\d{1,15})([kmgtKMGT]?)");
    private static final Pattern HEAP_PERCENT = Pattern.compile("MaxRAMPercentage=(\\d+(\\.\\d+)?)");

    /** From here on a JVM cannot compress its pointers. */
    private static final double WIDE_HEAP_BYTES = 32L << 30;

    /**
     * On a core or two the JIT takes its time from the program, and most of what it compiles in the first second is
     * never called again. So a method must be called three to eight times as often as usual. A loop that runs long is
     * compiled as soon as ever.
     */
    private static final List<String> PATIENT_JIT = List.of(
            "-XX:Tier3InvocationThreshold=1500",
            "-XX:Tier3MinInvocationThreshold=200",
            "-XX:Tier3CompileThreshold=10000",
            "-XX:Tier4InvocationThreshold=15000",
            "-XX:Tier4CompileThreshold=40000");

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

    /** {@code program} is the rest of the command, whose options bear on the archive too. */
    static List<String> command(
            int ranks, boolean bound, List<String> userOptions, Program program, Map<String, String> overrides) {
        int cores = Runtime.getRuntime().availableProcessors();
        int share = Math.max(1, cores / ranks);
        String chosen = chosen(userOptions)
                + OPTION_VARIABLES.stream()
                        .map(variable -> overrides.getOrDefault(variable, ""))
                        .toList();

        List<String> options = processorOptions(bound ? cores : 0, share, chosen);
        if (share <= 2 && !chosen.contains("Tier") && !chosen.contains("CompileThreshold")) {
            options.addAll(PATIENT_JIT);
        }
        if (!chosen.contains("MaxRAM")) {
            options.add("-XX:MaxRAMPercentage=" + PERCENT_FOR_ALL_HEAPS / ranks);
        }
        String all = String.join(" ", options) + " " + chosen + " " + String.join(" ", program.words());
        ClassArchive.Kind kind = archiveKind(all);
        List<String> command = basicCommand(kind.linked());
        if (!NO_ARCHIVE.matcher(chosen).find()) {
            command.addAll(ClassArchive.of(kind).options());
        }
        command.addAll(options);
        command.addAll(userOptions);
        command.addAll(program.words());
        return command;
    }

    /** With {@code linked}, the JVM has the modules of a linked archive. {@code bin/reprise} gives the same. */
    static List<String> basicCommand(boolean linked) {
        return new ArrayList<>(List.of(
                java(), linked ? VectorModule.LATER : VectorModule.AT_START, "--enable-native-access=ALL-UNNAMED"));
    }

    /** The archive that fits a JVM with these options. A wrong guess costs time alone, since the JVM checks. */
    static ClassArchive.Kind archiveKind(String options) {
        return new ClassArchive.Kind(
                !NO_LINKING.matcher(options).find(),
                WIDE_POINTERS.matcher(options).find() || hasWideHeap(options));
    }

    private static boolean hasWideHeap(String options) {
        Optional<MatchResult> size = last(HEAP, options);
        if (size.isPresent()) {
            String unit = size.get().group(2).toLowerCase(Locale.ROOT);
            return Math.scalb(Double.parseDouble(size.get().group(1)), 10 * " kmgt".indexOf(unit)) >= WIDE_HEAP_BYTES;
        }
        double part = last(HEAP_PERCENT, options)
                .map(percent -> Double.parseDouble(percent.group(1)) / 100)
                .orElse(0.0);
        // This JVM's heap is a quarter of the memory, up to a limit. Asking it spares small machines the slow bean.
        return Runtime.getRuntime().maxMemory() > WIDE_HEAP_BYTES * Math.min(0.5, 0.2 / part)
                && ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class)
                                        .getTotalMemorySize()
                                * part
                        >= WIDE_HEAP_BYTES;
    }

    private static Optional<MatchResult> last(Pattern pattern, String options) {
        return pattern.matcher(options).results().reduce((_, later) -> later);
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
