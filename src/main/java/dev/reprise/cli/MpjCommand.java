package dev.reprise.cli;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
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

    private static final List<String> DEVICES = List.of("multicore", "niodev", "hybdev", "mxdev", "native");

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
        if (!threads && options.containsKey("-machinesfile")) {
            requireOnlyThisHost(Path.of(options.get("-machinesfile")));
        }
        String path = options.getOrDefault("-cp", Program.defaultClassPath());
        if (program.getFirst().endsWith(".jar")) {
            path = program.getFirst() + File.pathSeparator + path;
        }
        List<String> words = new ArrayList<>(List.of("run", "-n", options.getOrDefault("-np", "1"), "-cp", path));
        if (threads) {
            words.add("--threads");
        }
        words.addAll(jvmOptions);
        words.add("mpi.MpjMain");
        words.addAll(program);
        String folder = options.get("-wdir");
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
            return ChildJvm.run(command, folder, reaper);
        }
    }

    private static void requireOnlyThisHost(Path machines) throws IOException {
        for (String line : Files.readAllLines(machines)) {
            String host = line.replaceFirst("#.*", "").strip();
            checkArgument(
                    host.isEmpty() || isThisHost(InetAddress.getByName(host)),
                    "%s names %s, and this starts ranks on one host only; for several, use mpiexec or srun with:"
                            + " reprise java mpi.MpjMain CLASS",
                    machines,
                    host);
        }
    }

    private static boolean isThisHost(InetAddress address) throws IOException {
        return address.isLoopbackAddress() || NetworkInterface.getByInetAddress(address) != null;
    }
}
