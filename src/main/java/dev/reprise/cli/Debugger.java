package dev.reprise.cli;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The rank that waits for a debugger, and the port of loopback at which it does. */
record Debugger(int rank, int port) {
    static final Debugger NONE = new Debugger(-1, 0);

    private static final int USUAL_PORT = 5005;
    private static final int LAST_PORT = 65535;

    /** Reads {@code RANK[:PORT]}. */
    static Debugger parse(String text, int size) {
        Matcher parts = Pattern.compile("(\\d{1,9})(?::(\\d{1,9}))?").matcher(text);
        checkArgument(parts.matches(), "--debug takes RANK or RANK:PORT, such as 0:%s, not '%s'", USUAL_PORT, text);
        int rank = Integer.parseInt(parts.group(1));
        int port = parts.group(2) == null ? USUAL_PORT : Integer.parseInt(parts.group(2));
        checkArgument(rank < size, "--debug names rank %s, but the ranks are 0 to %s", rank, size - 1);
        checkArgument(port <= LAST_PORT, "--debug names port %s, but the last port is %s", port, LAST_PORT);
        return new Debugger(rank, port);
    }

    /** Whether this option makes a JVM listen for a debugger at a fixed port, which only one on a host can. */
    static boolean takesFixedPort(String option) {
        return option.matches("-(agentlib:jdwp=|Xrunjdwp:)(?=.*server=y).*address=([^,]*:)?[1-9]\\d*(,.*)?");
    }

    /** With {@code -Xshare}, the launcher does not spend seconds on a class archive that suits an agent. */
    List<String> jvmOptions() {
        return List.of(
                "-Xshare:auto", "-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address=127.0.0.1:" + port);
    }
}
