package dev.reprise.internal.bootstrap;

import static dev.reprise.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.api.Settings;
import dev.reprise.internal.config.Config;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LobbyTest {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void ofTwoJobsAtOneRendezvousTheYoungerIsToldToEnd(boolean olderComesFirst) throws IOException {
        try (RendezvousServer server = RendezvousServer.onLoopback(2);
                Entrance first = entrance(server);
                Entrance second = entrance(server)) {
            first.lead(olderComesFirst ? 1 : 2, List.of(0));
            eventually().until(() -> server.isOutside(1));
            second.lead(olderComesFirst ? 2 : 1, List.of(1));

            Entrance younger = olderComesFirst ? second : first;
            eventually()
                    .untilAsserted(
                            () -> assertThatThrownBy(younger::checkSoleJob).hasMessageContaining("older job"));
            (olderComesFirst ? first : second).checkSoleJob();
        }
    }

    private static Entrance entrance(RendezvousServer server) {
        Config config = Config.of(Settings.defaults().with("token", server.token()), Map.of(), server.environment(0));
        return Launchers.entrance(config, "some state").orElseThrow();
    }
}
