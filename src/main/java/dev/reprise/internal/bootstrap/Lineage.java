package dev.reprise.internal.bootstrap;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Launchers nest, and an inner one passes on the outer one's variables. The processes above tell whose they are. */
final class Lineage {
    private Lineage() {}

    /** Of the variables that are set, the one that the fewest ancestors had; among equals, the first. */
    static Optional<String> innermost(List<String> variables, Map<String, String> environment) {
        return variables.stream()
                .filter(variable -> !environment.getOrDefault(variable, "").isBlank())
                .min(Comparator.comparingLong(variable -> ancestors()
                        .takeWhile(process -> had(process, variable + "=" + environment.get(variable)))
                        .count()));
    }

    /** From the parent on. */
    static Stream<ProcessHandle> ancestors() {
        return Stream.iterate(
                        ProcessHandle.current().parent(),
                        Optional::isPresent,
                        process -> process.flatMap(ProcessHandle::parent))
                .map(Optional::orElseThrow);
    }

    private static boolean had(ProcessHandle process, String assignment) {
        try {
            String all = Files.readString(Path.of("/proc/" + process.pid() + "/environ"), StandardCharsets.ISO_8859_1);
            return ("\0" + all).contains("\0" + assignment + "\0");
        } catch (IOException e) {
            return false; // It is another user's, or has ended.
        }
    }
}
