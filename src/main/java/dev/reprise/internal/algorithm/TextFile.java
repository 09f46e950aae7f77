package dev.reprise.internal.algorithm;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A file that a person typed, as lines that all read alike: lower case, single spaces, no comments and no blank ones.
 *
 * @param name what errors call it
 */
public record TextFile(String name, List<Line> lines) {
    static final int MAX_BYTES = 256 << 10;
    static final int MAX_LINE_CHARS = 1000;

    private static final String VERSION = "1";
    private static final char BYTE_ORDER_MARK = '\uFEFF';
    private static final CharMatcher SPACE = CharMatcher.whitespace().or(CharMatcher.is(BYTE_ORDER_MARK));

    /** One line that says something. {@code typed} has the letter case that a file's name needs. */
    public record Line(String file, int number, String text, String typed) {
        String origin() {
            return file + ":" + number;
        }

        /** Hands the text to a parser, and puts the file and line before its complaint. */
        public void parse(Consumer<String> parser) {
            read(_ -> {
                parser.accept(text);
                return this;
            });
        }

        @CanIgnoreReturnValue
        <T> T read(Function<String, T> parser) {
            try {
                return parser.apply(text);
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException(origin() + ": " + e.getMessage(), e);
            }
        }

        IllegalArgumentException error(String cause) {
            return new IllegalArgumentException(origin() + ": " + cause);
        }
    }

    public static TextFile read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return decode(file.toString(), in);
        } catch (NoSuchFileException e) {
            throw new IllegalArgumentException(file + ": no such file", e);
        } catch (AccessDeniedException e) {
            throw new IllegalArgumentException(file + ": permission denied", e);
        } catch (IOException e) {
            throw new IllegalArgumentException(file + ": cannot be read: " + e.getMessage(), e);
        }
    }

    static TextFile resource(String name) {
        try (InputStream in = TextFile.class.getResourceAsStream("/" + name)) {
            return decode(name, requireNonNull(in, () -> name + " is not on the class path"));
        } catch (IOException e) {
            throw new UncheckedIOException(name + " cannot be read from the class path", e);
        }
    }

    private static TextFile decode(String name, InputStream in) throws IOException {
        byte[] bytes = in.readNBytes(MAX_BYTES + 1);
        checkArgument(bytes.length <= MAX_BYTES, "%s: larger than the limit of %s KiB", name, MAX_BYTES >> 10);
        boolean marked = bytes.length > 0 && (bytes[0] == (byte) 0xFF || bytes[0] == (byte) 0xFE);
        Charset charset = marked ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8;
        return of(name, new String(bytes, charset));
    }

    static TextFile of(String name, String content) {
        List<Line> lines = new ArrayList<>();
        int number = 0;
        for (String raw : content.lines().toList()) {
            int comment = raw.indexOf('#');
            String text = SPACE.trimAndCollapseFrom(comment < 0 ? raw : raw.substring(0, comment), ' ');
            Line line = new Line(name, ++number, text.toLowerCase(Locale.ROOT), text);
            if (text.length() > MAX_LINE_CHARS) {
                throw line.error("longer than the limit of " + MAX_LINE_CHARS + " characters");
            }
            int odd = CharMatcher.inRange(' ', '~').negate().indexIn(text);
            if (odd >= 0) {
                throw line.error("character U+%04X is not printable ASCII".formatted(text.codePointAt(odd)));
            }
            if (!text.isEmpty()) {
                lines.add(line);
            }
        }
        return new TextFile(name, List.copyOf(lines));
    }

    /** The lines after the first, which must be {@code reprise FORMAT 1}. */
    List<Line> body(String format) {
        String prefix = "reprise " + format + " ";
        checkArgument(!lines.isEmpty(), "%s: empty, but must begin with '%s%s'", name, prefix, VERSION);
        Line first = lines.getFirst();
        if (!first.text().startsWith(prefix)) {
            throw first.error("expected '%s%s' first, but found '%s'".formatted(prefix, VERSION, first.text()));
        }
        String version = first.text().substring(prefix.length());
        if (!version.equals(VERSION)) {
            throw first.error(
                    "format version '%s' is unknown; this release reads version %s".formatted(version, VERSION));
        }
        return lines.subList(1, lines.size());
    }
}
