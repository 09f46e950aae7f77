package dev.reprise.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class WordCountTest {
    @Test
    void theExampleCountsFilesAsUsersSaveThem(@TempDir Path folder) throws IOException {
        Path first = Files.writeString(folder.resolve("a.txt"), "\ufeffThe cat,\r\n\r\nthe DOG\tand\r\nthe cat.");
        Path second = Files.writeString(folder.resolve("b.txt"), "\u00c5sa\n\u00e5sa the\n");
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        int status = Launch.of(3)
                .output(output, output)
                .run("examples/WordCount.java", List.of(first.toString(), second.toString()));
        assertThat(output.toString(StandardCharsets.UTF_8).lines())
                .containsSubsequence("4 the", "2 cat", "1 and", "1 dog", "10 words, 5 different");
        assertThat(status).isZero();
    }
}
