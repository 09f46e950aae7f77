package dev.reprise.cli.bench;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.CharMatcher;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Reads the cells of a CSV file, as spreadsheets and people save it. */
final class CsvReader {
    private static final int MAX_BYTES = 64 << 20;
    private static final List<Character> SEPARATORS = List.of('\t', ';', '|', ',');
    private static final CharMatcher SPACE = CharMatcher.whitespace().or(CharMatcher.is('\uFEFF'));

    /** A spreadsheet's errors, such as {@code #DIV/0!}, are no comments. */
    private static final Pattern COMMENT = Pattern.compile("#(?![A-Z/0]+[!?]|N/A)");

    /** A line with something in it, cut into trimmed cells. */
    record Row(int line, char separator, List<String> cells) {
        Row without(int leading, int end) {
            int last = Math.min(end, cells.size());
            return new Row(line, separator, cells.subList(Math.min(leading, last), last));
        }
    }

    private CsvReader() {}

    static String read(Path file) throws IOException {
        checkArgument(!Files.exists(file) || Files.isRegularFile(file), "%s: not a regular file", file);
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            checkArgument(bytes.length <= MAX_BYTES, "%s: larger than the limit of %s MiB", file, MAX_BYTES >> 20);
            if (bytes.length > 0 && Byte.toUnsignedInt(bytes[0]) >= 0xfe) {
                return new String(bytes, StandardCharsets.UTF_16);
            }
            String text = new String(bytes, StandardCharsets.UTF_8);
            checkArgument(text.indexOf(0) < 0, "%s: not text; save it as CSV", file);
            return text.indexOf('\uFFFD') < 0 ? text : new String(bytes, StandardCharsets.ISO_8859_1);
        }
    }

    /** Leaves out empty lines, comments, and Excel's {@code sep=} line. */
    static List<Row> rows(String text) {
        List<String> lines = text.lines().toList();
        char separator = separatorOf(lines);
        List<Row> rows = new ArrayList<>();
        for (int i = 0; i < lines.size(); i++) {
            String bare = SPACE.trimFrom(lines.get(i));
            List<String> cells = split(separator == ' ' ? SPACE.collapseFrom(bare, ' ') : lines.get(i), separator);
            if (!isRemark(bare) && !cells.stream().allMatch(String::isEmpty)) {
                rows.add(new Row(i + 1, separator, cells));
            }
        }
        return rows;
    }

    private static boolean isRemark(String line) {
        return COMMENT.matcher(line).lookingAt()
                || line.toLowerCase(Locale.ROOT).startsWith("sep=");
    }

    /** The one that cuts the most lines. A comma loses ties, since it may stand inside numbers. */
    private static char separatorOf(List<String> lines) {
        char best = ' ';
        long most = 0;
        for (char candidate : SEPARATORS) {
            long cut = lines.stream()
                    .map(SPACE::trimFrom)
                    .filter(line -> !isRemark(line) && split(line, candidate).size() > 1)
                    .count();
            if (cut > most) {
                best = candidate;
                most = cut;
            }
        }
        return best;
    }

    private static List<String> split(String line, char separator) {
        List<String> cells = new ArrayList<>();
        StringBuilder cell = new StringBuilder();
        boolean quoted = false;
        for (int i = 0; i < line.length(); i++) {
            char next = line.charAt(i);
            if (next == '"') {
                quoted = !quoted;
            } else if (next == separator && !quoted) {
                cells.add(SPACE.trimFrom(cell));
                cell.setLength(0);
            } else {
                cell.append(next);
            }
        }
        cells.add(SPACE.trimFrom(cell));
        return cells;
    }
}
