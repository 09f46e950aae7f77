package dev.reprise.cli;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** The command line of MPJ Express, turned into that of {@code reprise run}. Its options may follow the class too. */
final class MpjCommand {
    /** Those from {@code -dport} on choose ports and protocols, which Reprise does by itself. */
    private static final List<String> OPTIONS = Splitter.on(' ')
            .splitToList("-np -dev -cp -classpath -wdir -machinesfile"
                    + " -dport -mpjport -sport -psl -headnodeip -mxboardnum");

    /** The last is not MPJ Express's: it is the default of {@code mpjrun.sh}, which keeps to this host. */
    private static final List<String> DEVICES = List.of("multicore", "niodev", "hybdev", "mxdev", "native", "local");

    private final Map<String, String> options = new HashMap<>();
    private final List<String> jvmOptions = new ArrayList<>();

    /** The class or jar, and its arguments. */
    private final List<String> program = new ArrayList<>();

    private MpjCommand(List<String> args) {
        for (Iterator<String> rest = args.iterator(); rest.hasNext(); ) {
            String word = rest.next();
            if (OPTIONS.contains(word)) {
                checkArgument(rest.hasNext(), "%s needs a value", word);
                options.put(word.equals("-classpath") ? "-cp" : word, rest.next());
            } else if (!program.isEmpty() || !word.startsWith("-")) {
                program.add(word);
            } else if (!word.equals("-jar")) {
                jvmOptions.add(word);
                if (JavaOptions.takesValue(word) && rest.hasNext()) {
                    jvmOptions.add(rest.next());
                }
            }
        }
        checkArgument(
                !program.isEmpty(),
                "usage: mpjrun.sh [-np N] [-dev multicore] [-cp PATH] [-wdir FOLDER]"
                        + " [-machinesfile FILE] [JVM options] CLASS | [-jar] JAR [ARGS...]");
    }

    static boolean isOption(String word) {
        return OPTIONS.contains(word);
    }

    /** Returns the exit status. With {@code here}, ranks may be threads of this JVM. */
    static int execute(List<String> args, boolean here) throws Exception {
        try {
            return new MpjCommand(args).run(here);
        } catch (IllegalArgumentException | IOException e) {
            return Main.report(e, "mpjrun.sh", System.err::println);
        }
    }

    private int run(boolean here) throws Exception {
        String device = options.getOrDefault("-dev", "multicore");
        checkArgument(DEVICES.contains(device), "there is no device %s; the devices are %s", device, DEVICES);
        boolean threads = device.equals("multicore");
        Path machines = Path.of(options.getOrDefault("-machinesfile", "machines"));
        boolean spread = !threads
                && (options.containsKey("-machinesfile") || (!device.equals("local") && Files.isRegularFile(machines)));
        String folder = options.get("-wdir");
        String path = options.getOrDefault("-cp", Program.defaultClassPath());
        if (program.getFirst().endsWith(".jar")) {
            path = program.getFirst() + File.pathSeparator + path;
            if (spread) { // The jar has another path on other hosts, so they get the name of its class.
                Path jar = Path.of(options.getOrDefault("-wdir", "")).resolve(program.getFirst());
                program.set(0, Program.ofJar(jar, "").words().getLast());
            }
        }
        List<String> words = new ArrayList<>(List.of("run", "-n", options.getOrDefault("-np", "1"), "-cp", path));
        if (threads) {
            words.add("--threads");
        } else if (spread) {
            words.addAll(List.of("--hostfile", machines.toAbsolutePath().toString()));
        }
        words.addAll(jvmOptions);
        words.add("mpi.MpjMain");
        words.addAll(program);
        return folder == null ? Main.execute(words, here) : runIn(Path.of(folder), words);
    }

    /** A JVM cannot change its working folder, so this starts the command again there. */
    private static int runIn(Path folder, List<String> words) throws IOException {
        checkArgument(Files.isDirectory(folder), "-wdir %s is no folder", folder);
        List<String> command = new ArrayList<>(List.of(
                RankJvm.java(),
                "--enable-native-access=ALL-UNNAMED",
                "-XX:+PerfDisableSharedMem",
                "-cp",
                Program.expanded(Program.ownClassPath()),
                Main.class.getName()));
        command.addAll(words);
        try (OrphanReaper reaper = OrphanReaper.start()) {
            return ChildJvm.run(command, Map.of(), folder, reaper);
        }
    }
}
