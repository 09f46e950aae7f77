package dev.reprise.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.reprise.api.Settings;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigTest {
    private static Config fromEnvironment(String name, String value) {
        return Config.of(Settings.defaults(), Map.of(), Map.of(name, value));
    }

    @Test
    void theProgramOverridesPropertiesWhichOverrideTheEnvironment() {
        Config config = Config.of(
                Settings.defaults().with("dials", "1"),
                Map.of("reprise.dials", "2", "reprise.transfers.total", "3"),
                Map.of("REPRISE_DIALS", "4", "REPRISE_TRANSFERS_TOTAL", "5", "REPRISE_BOUNCE_BUFFERS", "6"));
        assertThat(Stream.of(Setting.DIALS, Setting.TRANSFERS_TOTAL, Setting.BOUNCE_BUFFERS)
                        .map(config::number))
                .containsExactly(1, 3, 6);
        assertThat(config.text(Setting.TRANSPORTS)).isEqualTo("shm,tcp");
    }

    @ParameterizedTest
    @CsvSource({
        "REPRISE_SYNC, eager, 'eager' is not auto",
        "REPRISE_TRANSPORTS, rdma, 'rdma' is not one of",
        "REPRISE_TRANSPORT, tcp, is not a setting",
        "REPRISE_ENCRYPTION, no, is not on or off",
        "REPRISE_DIALS, 0, 1 or more",
        "REPRISE_HEARTBEAT_TIMEOUT, 0s, not above zero",
        "REPRISE_MEMORY_LIMIT, 99999999999T, overflows"
    })
    void aBadSettingNamesItselfAndTheRule(String name, String value, String rule) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> fromEnvironment(name, value))
                .withMessageContainingAll(name, rule);
    }

    @Test
    void anUnknownNameIsRefusedUnlessAnotherProgramMayHaveSetIt() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Config.of(Settings.defaults().with("colour", "red")))
                .withMessageContaining("colour is not a setting");
        assertThat(fromEnvironment("REPRISE_SERVICE_PORT", "80").text(Setting.SYNC))
                .isEqualTo("auto");
    }

    @Test
    void sizesAndTimesReadAsPeopleWriteThem() {
        assertThat(Stream.of("65536", "64k", " 64K", "64 KB", "64KiB").map(Values::bytes))
                .containsOnly(65536L);
        assertThat(Stream.of("90", "90s", "1.5m", "90000 MS").map(Values::duration))
                .containsOnly(Duration.ofSeconds(90));
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aSecretsFileReadsTheSameHoweverItWasSaved(String charset, @TempDir Path folder) throws IOException {
        for (String ending : List.of("", "\n", "\r\n", " \r\n\r\n")) {
            for (String mark : charset.equals("UTF-8") ? List.of("", "\ufeff") : List.of("\ufeff")) {
                Path file = Files.writeString(
                        folder.resolve("token"), mark + "s\u00e9same" + ending, Charset.forName(charset));

                assertThat(fromEnvironment("REPRISE_TOKEN_FILE", file.toString())
                                .secret(Setting.TOKEN))
                        .hasValue("s\u00e9same");
            }
        }
    }

    @Test
    void aFileThatHoldsNoSecretIsNamed(@TempDir Path folder) throws IOException {
        Map.of(
                        Files.writeString(folder.resolve("blank"), "\n"), "is empty",
                        Files.writeString(folder.resolve("long"), "x".repeat(4097)), "more than 4096 bytes",
                        Files.write(folder.resolve("binary"), new byte[] {1, (byte) 0x80}), "is not text",
                        folder.resolve("absent"), "cannot be read")
                .forEach((file, cause) -> assertThatIllegalArgumentException()
                        .isThrownBy(() -> fromEnvironment("REPRISE_TOKEN_FILE", file.toString())
                                .secret(Setting.TOKEN))
                        .withMessageContainingAll("REPRISE_TOKEN_FILE", file.toString(), cause));
    }

    @Test
    void aSecretAndItsFileAreOneSetting(@TempDir Path folder) throws IOException {
        String file = Files.writeString(folder.resolve("token"), "filed").toString();

        assertThat(Config.of(Settings.defaults().with("token", "typed"), Map.of(), Map.of("REPRISE_TOKEN_FILE", file))
                        .secret(Setting.TOKEN))
                .hasValue("typed");
        assertThat(Config.of(Settings.defaults(), Map.of("reprise.token.file", file), Map.of("REPRISE_TOKEN", "typed"))
                        .secret(Setting.TOKEN))
                .hasValue("filed");
        assertThatIllegalArgumentException()
                .isThrownBy(() ->
                        Config.of(Settings.defaults().with("token", "typed").with("token.file", file)))
                .withMessageContaining("are both set");
    }

    @ParameterizedTest
    @ValueSource(strings = {"token", "TOKEN", "tls.key.store.password", "tls-trust-store-password"})
    void settingsShowNoSecretButThePathOfItsFile(String name) {
        assertThat(Settings.defaults()
                        .with(name, "sesame")
                        .with(name + ".file", "/a/path")
                        .toString())
                .doesNotContain("sesame")
                .contains("/a/path");
    }

    @Test
    void everySettingIsInTheManual() throws IOException {
        assertThat(Files.readString(Path.of("docs/settings.md")))
                .contains(Stream.of(Setting.values())
                        .map(setting -> "`" + setting.variable() + "`")
                        .toList());
    }
}
