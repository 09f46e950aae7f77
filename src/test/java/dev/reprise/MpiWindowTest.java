package dev.reprise;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.cli.Started;
import java.io.File;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.file.Path;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Win;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A JVM can start MPI only once, so the checks run in processes of their own. */
@Timeout(180)
@Tag("slow")
class MpiWindowTest {
    @Test
    void aWindowTakesBytesAnywhereAndNumbersOnlyInItsOwnOrder(@TempDir Path folder) throws Exception {
        Path assertions = Path.of(Assertions.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        String path = Started.TEST_CLASSES + File.pathSeparator + assertions;
        try (Started job = new Started(folder, Started.REPRISE, "run", "-n", "2", "-cp", path, Rank.class.getName())) {
            assertThat(job.result()).containsExactly("checked", "checked");
        }
    }

    static final class Rank {
        private Rank() {}

        public static void main(String[] args) {
            MPI.Init(args);
            Intracomm world = MPI.COMM_WORLD;
            int peer = 1 - world.getRank();
            int[] cells = new int[2];
            Win ints = new Win(IntBuffer.wrap(cells), 2, 1, MPI.INFO_NULL, world);
            ints.fence(0);
            ints.put(new float[] {Float.intBitsToFloat(0x01010101)}, 3, MPI.BYTE, peer, 1, 3, MPI.BYTE);
            ints.fence(0);
            assertThat(Integer.bitCount(cells[1])).isEqualTo(3);
            ints.free();

            ByteBuffer swapped = ByteBuffer.allocateDirect(4)
                    .order(
                            ByteOrder.nativeOrder().equals(ByteOrder.BIG_ENDIAN)
                                    ? ByteOrder.LITTLE_ENDIAN
                                    : ByteOrder.BIG_ENDIAN);
            takesOnlyItsOwnOrder(new Win(swapped, 4, 1, MPI.INFO_NULL, world), swapped, peer, 0);
            Win dynamic = new Win(MPI.INFO_NULL, world);
            dynamic.attach(swapped, 4);
            takesOnlyItsOwnOrder(dynamic, swapped, peer, dynamic.getDisplacement(swapped));
            MPI.Finalize();
            System.out.println("checked");
        }

        private static void takesOnlyItsOwnOrder(Win window, ByteBuffer memory, int peer, int at) {
            memory.putInt(0, 0);
            window.setErrhandler(MPI.ERRORS_RETURN);
            window.fence(0);
            assertThatThrownBy(() -> window.put(new int[] {1}, 1, MPI.INT, peer, at, 1, MPI.INT))
                    .hasMessageContaining("machine's byte order");
            window.put(new byte[] {7}, 1, MPI.BYTE, peer, at + 1, 1, MPI.BYTE);
            window.fence(0);
            assertThat(memory.get(1)).isEqualTo((byte) 7);
            ByteBuffer alike =
                    ByteBuffer.allocateDirect(4).order(memory.order()).putInt(0, 7);
            assertThatThrownBy(() -> window.accumulate(alike, 1, MPI.INT, peer, at, 1, MPI.INT, MPI.SUM))
                    .hasMessageContaining("machine's byte order");
            window.fence(0);
            window.put(alike, 1, MPI.INT, peer, at, 1, MPI.INT);
            window.fence(0);
            assertThat(memory.getInt(0)).isEqualTo(7);
            window.free();
        }
    }
}
