package dev.reprise.internal.profile;

import dev.reprise.internal.memory.Platform;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Tells whether a debugger could stop this JVM. A debugger stops every thread without warning, so a rank has to tell
 * its peers beforehand, when it joins.
 */
public final class Debugger {
    private static final Path MAPPINGS = Path.of("/proc/self/maps");

    private Debugger() {}

    /** Whether this JVM has the JDWP agent. */
    public static boolean isPossible() {
        // Asking the JVM for its options loads the management classes, which would delay every join.
        return Platform.LINUX ? isAgentMapped() : isAgentNamed();
    }

    private static boolean isAgentMapped() {
        try {
            return Files.readString(MAPPINGS, StandardCharsets.ISO_8859_1).contains("/libjdwp.so");
        } catch (IOException noProc) {
            return isAgentNamed();
        }
    }

    private static boolean isAgentNamed() {
        return ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .anyMatch(option -> option.matches("-(agentlib:|Xrun|agentpath:[^=]*)jdwp.*"));
    }
}
