package dev.reprise.cli;

import java.util.List;

/**
 * Takes the place of MPJ Express's {@code starter.jar} as an IDE's main class, with arguments such as {@code -np 4
 * Hello}. The ranks are threads of this JVM, under the same terms as for {@link RankThreads}.
 */
public final class Starter {
    private Starter() {}

    /** Runs the job and exits with its status. */
    public static void main(String[] args) throws Exception {
        System.exit(MpjCommand.execute(List.of(args), true));
    }
}
