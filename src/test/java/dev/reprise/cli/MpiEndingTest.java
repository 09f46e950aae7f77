package dev.reprise.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How a program of each dialect ends. */
@Timeout(180)
@Tag("slow")
class MpiEndingTest {
    @ParameterizedTest
    @CsvSource({"caught, ERRORS_ARE_FATAL", "freed, had freed"})
    void aFatalErrorEndsTheJobWithItsClass(String how, String cause, @TempDir Path folder) throws Exception {
        try (Started job = new Started(
                folder,
                Started.REPRISE,
                "run",
                "-n",
                "2",
                "-cp",
                Started.TEST_CLASSES,
                Truncated.class.getName(),
                how)) {
            assertThat(job.status()).isEqualTo(MPI.ERR_TRUNCATE);
            assertThat(String.join("\n", job.err())).contains("has room for 1 of INT", cause);
            assertThat(job.out()).isEmpty();
        }
    }

    @Test
    void mpjsProgramsMayInitAgainAndNeedNotFinalize(@TempDir Path folder) throws Exception {
        try (Started job =
                new Started(folder, "bin/mpjrun.sh", "-np", "3", "-cp", Started.TEST_CLASSES, Relay.class.getName())) {
            assertThat(job.result()).containsExactly("rank 2 of 3 got 5, after Initialized was false");
        }
    }

    static final class Truncated {
        private Truncated() {}

        public static void main(String[] args) {
            MPI.Init(args);
            Intracomm world = MPI.COMM_WORLD;
            try {
                if (world.getRank() == 1) {
                    world.Barrier();
                    world.sSend(new int[2], 2, MPI.INT, 0, 0);
                } else if (args[0].equals("freed")) {
                    world.setErrhandler(MPI.ERRORS_RETURN);
                    world.iRecv(new int[1], 1, MPI.INT, 1, 0).free();
                    world.Barrier();
                } else {
                    world.Barrier();
                    world.recv(new int[1], 1, MPI.INT, 1, 0);
                }
            } catch (MPIException e) {
                System.out.println("caught " + e);
            }
            MPI.Finalize();
        }
    }

    static final class Relay {
        private Relay() {}

        public static void main(String[] args) {
            MPI.Init(args);
            MPI.Finalize();
            Intracomm world = MPI.COMM_WORLD;
            int rank = world.Rank();
            int size = world.Size();
            boolean initialized = MPI.Initialized();
            MPI.Init(args);
            int[] value = {rank == 0 ? 5 : 0};
            if (rank > 0) {
                world.Recv(value, 0, 1, MPI.INT, MPI.ANY_SOURCE, 0);
            }
            if (rank == 1) {
                // Rank 2 must still be waiting for any source once rank 0 has left.
                try {
                    world.Recv(value, 0, 1, MPI.INT, 0, 1);
                } catch (MPIException left) {
                    world.Send(value, 0, 1, MPI.INT, 2, 0);
                }
            } else if (rank == 0) {
                world.Send(value, 0, 1, MPI.INT, 1, 0);
            } else {
                System.out.printf(
                        "rank %d of %d got %d, after Initialized was %b%n", rank, size, value[0], initialized);
            }
        }
    }
}
