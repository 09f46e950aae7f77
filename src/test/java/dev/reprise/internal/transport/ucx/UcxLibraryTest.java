package dev.reprise.internal.transport.ucx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Preconditions;
import dev.reprise.api.RepriseException;
import dev.reprise.api.Settings;
import dev.reprise.internal.config.Config;
import dev.reprise.internal.memory.Pool;
import dev.reprise.internal.transport.TransportContext;
import dev.reprise.testing.Ucx;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(value = OS.LINUX, architectures = "amd64")
class UcxLibraryTest {
    @Test
    void aHomeWithoutUcxIsNamedWithTheRemedy(@TempDir Path empty) {
        Config config = Config.of(Settings.defaults().with("ucx.home", empty.toString()));
        TransportContext context =
                new TransportContext(0, 1, config, InetAddress.getLoopbackAddress(), new Pool(0), null);

        assertThatThrownBy(() -> new UcxTransport(context))
                .isInstanceOf(RepriseException.class)
                .hasMessageContainingAll(empty.toString(), "lib/libucp.so.0", "bin/install-ucx");
    }

    @Test
    void anOldVersionIsRefusedWithTheRemedy() {
        assertThat(UcxLibrary.versionFault(1, 17, 9).orElseThrow()).contains("1.17.9 is too old", "bin/install-ucx");
        assertThat(UcxLibrary.versionFault(1, 18, 0)).isEmpty();
        assertThat(UcxLibrary.versionFault(2, 0, 0)).isEmpty();
    }

    @Test
    void withoutJucxTheTransportStillLinksAndNamesTheDependency() throws Exception {
        URL[] withoutJucx = {origin(UcxTransport.class), origin(Preconditions.class)};
        try (URLClassLoader loader = new URLClassLoader(withoutJucx, ClassLoader.getPlatformClassLoader())) {
            Class<?> settings = loader.loadClass(Settings.class.getName());
            Class<?> config = loader.loadClass(Config.class.getName());
            Object defaults = config.getMethod("of", settings)
                    .invoke(null, settings.getMethod("defaults").invoke(null));

            Object why = loader.loadClass(UcxTransport.class.getName())
                    .getMethod("whyUnavailable", config)
                    .invoke(null, defaults);

            assertThat(why).asString().contains("org.openucx:jucx:1.18.0");
        }
    }

    @Test
    void loadingLeavesNoFileThatWouldOutliveAKilledProcess() throws IOException {
        Ucx.assumeAvailable();

        assertThat(Files.readAllLines(Path.of("/proc/self/maps")))
                .filteredOn(mapping -> mapping.contains("libjucx"))
                .isNotEmpty()
                .allMatch(mapping -> mapping.endsWith("(deleted)"));
    }

    private static URL origin(Class<?> type) {
        return type.getProtectionDomain().getCodeSource().getLocation();
    }
}
