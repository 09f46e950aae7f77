package dev.reprise.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The upgrade steps that the changelog gives for the next release. */
public final class Changelog {
    private final String steps;

    public Changelog(String text) {
        String unreleased = text.split("(?m)^## ")[1];
        assertThat(unreleased).startsWith("Unreleased");
        int upgrading = unreleased.indexOf("### Upgrading");
        steps = upgrading < 0 ? "" : unreleased.substring(upgrading);
    }

    public static Changelog read() throws IOException {
        return new Changelog(Files.readString(Path.of("CHANGELOG.md")));
    }

    /** Whether a step has just this name between backticks. */
    public boolean names(String name) {
        return steps.contains("`" + name + "`");
    }
}
