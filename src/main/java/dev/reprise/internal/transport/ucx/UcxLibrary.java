package dev.reprise.internal.transport.ucx;

import static com.google.common.base.Preconditions.checkState;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.internal.memory.Platform;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Loads UCX and then jucx, once in a process, or says why it cannot. */
@SuppressWarnings("restricted")
final class UcxLibrary {
    private static final String HOW_TO_GET =
            "Install UCX 1.18 or later (bin/install-ucx does), and set REPRISE_UCX_HOME to its prefix";

    private static final String UCP = "libucp.so.0";

    /** Loaded in this order before libucp, so that nobody needs LD_LIBRARY_PATH. */
    private static final List<String> DEPENDENCIES = List.of("libucm.so.0", "libucs.so.0", "libuct.so.0");

    private static final Pattern EXTRACTED = Pattern.compile("(?m)(/.*/jucx\\d+)/libjucx_amd64\\.so$");

    /** A process cannot change its UCX, so the first that is found decides. */
    private static @Nullable Loaded loaded;

    private record Loaded(SymbolLookup ucp, Optional<Path> home, Optional<String> fault) {}

    private UcxLibrary() {}

    /** Loads the UCX under a prefix, or else the system's. Returns why it is unusable, if it is. */
    static synchronized Optional<String> load(Optional<Path> home) {
        String system = System.getProperty("os.name") + " on " + System.getProperty("os.arch");
        if (!system.equals("Linux on amd64")) {
            return Optional.of("jucx needs Linux on x86-64, and this is " + system);
        }
        if (!Platform.NATIVE_ACCESS) {
            return Optional.of(Platform.HOW_TO_GRANT);
        }
        if (UcxLibrary.class.getResource("/org/openucx/jucx/NativeLibs.class") == null) {
            return Optional.of("jucx is not on the class path. Add the dependency org.openucx:jucx:1.18.0");
        }
        if (home.isPresent() && !Files.exists(inPrefix(home.get(), UCP))) {
            return Optional.of("REPRISE_UCX_HOME is " + home.get() + ", which has no lib/libucp.so.0. " + HOW_TO_GET);
        }
        if (loaded == null) {
            prepareEnvironment();
            Optional<SymbolLookup> ucp = open(home);
            if (ucp.isEmpty()) {
                String why =
                        home.map(prefix -> whyNotOpened(inPrefix(prefix, UCP))).orElse("this system has no " + UCP);
                return Optional.of(why + ". " + HOW_TO_GET);
            }
            loaded =
                    new Loaded(ucp.get(), home, versionFault(version(ucp.get())).or(UcxLibrary::loadJucx));
        }
        if (home.isPresent() && !home.equals(loaded.home)) {
            return Optional.of("REPRISE_UCX_HOME is " + home.get() + ", but this process has already loaded UCX from "
                    + loaded.home.map(Path::toString).orElse("the system"));
        }
        return loaded.fault;
    }

    /** jucx loads over an older UCX with only a warning, and later aborts the process. */
    static Optional<String> versionFault(int... version) {
        return Arrays.compare(version, new int[] {1, 18}) >= 0
                ? Optional.empty()
                : Optional.of("UCX " + version[0] + "." + version[1] + "." + version[2] + " is too old. " + HOW_TO_GET);
    }

    /** What libucs reads as it loads, before any call could configure it. */
    private static void prepareEnvironment() {
        // The JVM takes SIGSEGV in the normal course of running, and dies if UCX's handler gets one.
        setenv("UCX_ERROR_SIGNALS", "", true);
        // The other signals belong to the JVM too.
        setenv("UCX_DEBUG_SIGNO", "0", false);
        // Slabs are registered explicitly, so UCX need not patch mmap and malloc under the JVM's running threads.
        setenv("UCX_MEM_EVENTS", "n", false);
        // UCX logs to standard output by default, but that belongs to the program.
        setenv("UCX_LOG_FILE", "stderr", false);
    }

    /** One of UCP's, once that has been loaded. */
    static synchronized MemorySegment function(String name) {
        return Objects.requireNonNull(loaded).ucp.findOrThrow(name);
    }

    private static Optional<SymbolLookup> open(Optional<Path> home) {
        // A libucp that was built with its path finds these itself, and then some of them may refuse to load alone.
        home.ifPresent(prefix ->
                DEPENDENCIES.forEach(name -> tryOpen(inPrefix(prefix, name).toString())));
        return tryOpen(home.map(prefix -> inPrefix(prefix, UCP).toString()).orElse(UCP));
    }

    @CanIgnoreReturnValue
    private static Optional<SymbolLookup> tryOpen(String library) {
        try {
            return Optional.of(SymbolLookup.libraryLookup(library, Arena.global()));
        } catch (IllegalArgumentException cannotOpen) {
            return Optional.empty();
        }
    }

    /** A symbol lookup keeps the dynamic linker's reason to itself, but this way of loading tells it. */
    private static String whyNotOpened(Path library) {
        try {
            System.load(library.toString());
            return library + " did not load at first";
        } catch (UnsatisfiedLinkError e) {
            return "UCX did not load (" + e.getMessage() + ")";
        }
    }

    private static Path inPrefix(Path prefix, String library) {
        return prefix.resolve("lib").resolve(library);
    }

    private static int[] version(SymbolLookup ucp) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment parts = arena.allocate(JAVA_INT, 3);
            long major = parts.address();
            Ucp.callWith(ucp.findOrThrow("ucp_get_version"), major, major + Integer.BYTES, major + 2L * Integer.BYTES);
            return parts.toArray(JAVA_INT);
        }
    }

    private static Optional<String> loadJucx() {
        try {
            Class<?> loader = Class.forName("org.openucx.jucx.NativeLibs");
            removeExtractedLibrary();
            loader.getMethod("load").invoke(null);
            return Optional.empty();
        } catch (ReflectiveOperationException | LinkageError | IOException e) {
            return Optional.of("jucx did not load: " + Objects.requireNonNullElse(e.getCause(), e));
        }
    }

    /** jucx would remove its temporary copy at exit, which a killed process never reaches. It keeps no path to it. */
    private static void removeExtractedLibrary() throws IOException {
        Matcher mapped = EXTRACTED.matcher(Files.readString(Path.of("/proc/self/maps"), StandardCharsets.ISO_8859_1));
        if (mapped.find()) {
            Files.deleteIfExists(Path.of(mapped.group()));
            Files.deleteIfExists(Path.of(mapped.group(1)));
        }
    }

    private static void setenv(String name, String value, boolean overwrite) {
        try (Arena arena = Arena.ofConfined()) {
            long result = Ucp.callWith(
                    Linker.nativeLinker().defaultLookup().findOrThrow("setenv"),
                    arena.allocateFrom(name).address(),
                    arena.allocateFrom(value).address(),
                    overwrite ? 1 : 0);
            checkState((int) result == 0, "cannot set %s", name);
        }
    }
}
