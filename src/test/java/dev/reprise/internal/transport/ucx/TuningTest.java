package dev.reprise.internal.transport.ucx;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TuningTest {
    @TempDir
    Path rdma;

    @Test
    void aJobOnOneHostIsConfinedToLoopback() throws IOException {
        port("mlx5_0", 1, "4: ACTIVE");

        assertThat(settings(Map.of())).containsEntry("NET_DEVICES", "lo");
    }

    @Test
    void whatTheUserHasSetIsLeftAlone() throws IOException {
        assertThat(settings(Map.of("UCX_NET_DEVICES", "lo", "UCX_TCP_CONN_NB", "n", "UCX_TCP_RX_SEG_SIZE", "8k")))
                .containsOnlyKeys("TCP_PUT_ENABLE", "USE_MT_MUTEX", "BCOPY_THRESH", "ZCOPY_THRESH");
    }

    @Test
    void aFabricKeepsItsZeroCopySends() throws IOException {
        port("mlx5_0", 1, "4: ACTIVE");

        assertThat(settings(Map.of())).doesNotContainKey("ZCOPY_THRESH");
    }

    @Test
    void onlyActiveRdmaPortsAreOffered() throws IOException {
        port("mlx5_0", 1, "1: DOWN");
        port("mlx5_0", 2, "4: ACTIVE");
        port("mlx5_1", 1, "4: ACTIVE");

        assertThat(Tuning.activePorts(rdma)).containsExactly("mlx5_0:2", "mlx5_1:1");
        assertThat(Tuning.activePorts(rdma.resolve("absent"))).isEmpty();
    }

    @Test
    void realPutsBeginEarlierWhereThereIsAFabric() throws IOException {
        int without = Tuning.sizes(rdma).eagerBytes();
        port("mlx5_0", 1, "4: ACTIVE");

        assertThat(Tuning.sizes(rdma).eagerBytes()).isLessThan(without);
    }

    private Map<String, String> settings(Map<String, String> environment) throws IOException {
        return Tuning.settings(InetAddress.getLoopbackAddress(), environment, rdma);
    }

    private void port(String device, int number, String state) throws IOException {
        Path port = Files.createDirectories(rdma.resolve(device + "/ports/" + number));
        Files.writeString(port.resolve("state"), state + "\n");
    }
}
