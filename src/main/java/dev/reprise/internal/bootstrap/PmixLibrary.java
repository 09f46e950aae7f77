package dev.reprise.internal.bootstrap;

import dev.reprise.api.RepriseException;
import dev.reprise.internal.config.Setting;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds the {@code libpmix} that belongs to the launcher. It is seldom on the library path, but the launcher has it
 * loaded.
 */
final class PmixLibrary {
    private static final String NAME = "libpmix.so.2";

    private PmixLibrary() {}

    static SymbolLookup load() {
        String library = Lineage.ancestors()
                .flatMap(process -> loadedBy(process).stream())
                .findFirst()
                .orElse(NAME);
        try {
            return SymbolLookup.libraryLookup(library, Arena.global());
        } catch (IllegalArgumentException e) {
            throw new RepriseException(
                    "the launcher speaks PMIx, but " + library
                            + " does not load. Open MPI 4 and older may have PMIx built in, with no such library:"
                            + " then give every rank "
                            + Setting.RENDEZVOUS.variable() + "=host:port and " + Setting.TOKEN_FILE.variable()
                            + " (with mpirun -x)",
                    e);
        }
    }

    private static Optional<String> loadedBy(ProcessHandle process) {
        try (Stream<String> mappings =
                Files.lines(Path.of("/proc/" + process.pid() + "/maps"), StandardCharsets.ISO_8859_1)) {
            return mappings.filter(line -> line.contains("/" + NAME))
                    .map(line -> line.substring(line.indexOf('/')))
                    .filter(path -> Files.exists(Path.of(path)))
                    .findFirst();
        } catch (IOException | UncheckedIOException e) {
            return Optional.empty(); // It is another user's, or has ended.
        }
    }
}
