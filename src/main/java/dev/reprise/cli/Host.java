package dev.reprise.cli;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A place where ranks run: this machine, or one at the far end of an ssh connection. */
interface Host {
    /** With {@code input}, the rank reads the launcher's standard input. */
    Rank start(int rank, boolean input) throws IOException;

    /** Whether the launcher can no longer start or watch anything there. */
    default boolean isLost() {
        return false;
    }

    /** The process of one rank. */
    interface Rank {
        InputStream out();

        InputStream err();

        /** Blocks until the process has ended. */
        void awaitEnd();

        /** Tells how it has ended. Call this once, after {@link #awaitEnd}. */
        Exit collect() throws IOException;

        /** Never blocks, and does nothing to a process that has ended. */
        void signal(Signal signal);
    }

    enum Signal {
        /** SIGTERM for the rank alone, which may end its children in its own way. */
        SHUT_DOWN,
        /** SIGTERM for the rank and all that it has started. */
        TERMINATE,
        /** SIGKILL for the same. */
        KILL
    }

    /**
     * The end of a rank.
     *
     * @param status Java, like a shell, gives death by a signal as 128 plus its number
     * @param aborted the ranks of its host that had aborted the job by then, in order
     * @param finished the last members of an elastic job that had ended well by then, as far as its host knows
     * @param hostLoss why its host is out of reach, if that was its end
     */
    record Exit(
            int rank,
            int status,
            List<Integer> aborted,
            List<Integer> finished,
            @Nullable String hostLoss) {
        private static final int SIGNALLED = 128;
        private static final int LAST_SIGNAL = 64;

        /** Whether the rank was taken away, rather than ending by itself. */
        boolean isLoss() {
            return hostLoss != null || (status > SIGNALLED && status <= SIGNALLED + LAST_SIGNAL);
        }

        String how() {
            if (hostLoss != null) {
                return "was lost with its host (" + hostLoss + ")";
            }
            return isLoss() ? "was killed by signal " + (status - SIGNALLED) : "exited with status " + status;
        }
    }
}
