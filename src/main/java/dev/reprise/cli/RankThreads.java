package dev.reprise.cli;

import java.util.ArrayList;
import java.util.List;

/**
 * {@code reprise run --threads} in this very JVM, so that an IDE's debugger sees every rank. The arguments are those of
 * {@code run}, such as {@code -n 4 com.example.App}. Only one that this JVM cannot follow, such as {@code -Xmx2g},
 * makes it start another.
 */
public final class RankThreads {
    private RankThreads() {}

    /** Runs the job and exits with its status. */
    public static void main(String[] args) throws Exception {
        List<String> words = new ArrayList<>(List.of("run", "--threads"));
        words.addAll(List.of(args));
        System.exit(Main.execute(words, true));
    }
}
