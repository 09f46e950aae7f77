package dev.reprise.internal.memory;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;

/** The CPUs that this process is bound to. */
public final class Affinity {

    private static final Path STATUS = Path.of("/proc/self/status");
    private static final String ALLOWED = "Cpus_allowed_list:";

    private Affinity() {}

    /** Returns the CPUs that this process may run on, or an empty set if the system does not say. */
    public static BitSet allowedCpus() {
        try {
            for (String line :
                    Platform.LINUX ? Files.readAllLines(STATUS, StandardCharsets.ISO_8859_1) : List.<String>of()) {
                if (line.startsWith(ALLOWED)) {
                    return parse(line.substring(ALLOWED.length()));
                }
            }
            return new BitSet();
        } catch (IOException noProc) {
            return new BitSet();
        }
    }

    /** Reads the kernel's notation, such as {@code 0-3,8}. */
    public static BitSet parse(String list) {
        BitSet cpus = new BitSet();
        for (String range : Splitter.on(',').trimResults().omitEmptyStrings().split(list)) {
            List<String> ends = Splitter.on('-').splitToList(range);
            cpus.set(Integer.parseInt(ends.getFirst()), Integer.parseInt(ends.getLast()) + 1);
        }
        return cpus;
    }
}
