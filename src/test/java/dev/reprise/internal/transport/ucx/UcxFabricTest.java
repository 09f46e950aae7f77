package dev.reprise.internal.transport.ucx;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** The same with a fabric's sizes and real puts, though still on loopback. */
class UcxFabricTest extends UcxTransportTest {
    @TempDir
    static Path devices;

    @BeforeAll
    static void pretendAPortIsActive() throws IOException {
        Path port = Files.createDirectories(devices.resolve("mlx5_0/ports/1"));
        Files.writeString(port.resolve("state"), "4: ACTIVE\n");
    }

    @Override
    Path rdmaDevices() {
        return devices;
    }
}
