package dev.reprise.cli.bench;

import static com.google.common.base.Preconditions.checkArgument;

import dev.reprise.cli.bench.CsvReader.Row;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The counts of an alltoallv: row {@code i}, column {@code j} is the number of elements that rank {@code i} sends to
 * rank {@code j}. Titles, notes, a header row and a column of labels are skipped, and an empty cell is 0.
 */
public final class CountMatrix {
    private static final long MAX_COUNT = 1L << 40;
    private static final Pattern NUMBER = Pattern.compile("[-+]?\\d[\\d.,'_’\\h]{0,40}(?:[eE][-+]?\\d{1,2})?");

    private final long[][] counts;

    private CountMatrix(long[][] counts) {
        this.counts = counts;
    }

    /**
     * Throws {@link IllegalArgumentException}, with the line and the cause, unless the file holds a square of counts.
     */
    public static CountMatrix read(Path file) throws IOException {
        String text = CsvReader.read(file);
        try {
            return parse(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(file + ": " + e.getMessage(), e);
        }
    }

    static CountMatrix parse(String text) {
        List<Row> all = withoutMargins(CsvReader.rows(text));
        List<Row> numeric = all.stream()
                .filter(row -> row.cells().stream().anyMatch(CountMatrix::isNumber))
                .toList();
        checkArgument(!numeric.isEmpty(), "no counts; expected a row for each rank, such as 0,512,64");
        int first = all.indexOf(numeric.getFirst());
        if (first > 0) {
            checkLabels(all.get(first - 1).cells(), "line " + all.get(first - 1).line());
        }
        List<Row> rows = withoutLabels(withoutMargins(all.subList(first, all.indexOf(numeric.getLast()) + 1)));

        long[][] counts = new long[rows.size()][];
        for (int rank = 0; rank < rows.size(); rank++) {
            Row row = rows.get(rank);
            checkArgument(
                    row.cells().size() == rows.size(),
                    "line %s has %s counts, but there are %s rows; each rank needs a row and a column",
                    row.line(),
                    row.cells().size(),
                    rows.size());
            counts[rank] =
                    row.cells().stream().mapToLong(cell -> count(cell, row)).toArray();
        }
        return new CountMatrix(counts);
    }

    public int ranks() {
        return counts.length;
    }

    long count(int from, int to) {
        return counts[from][to];
    }

    long largest() {
        return Stream.of(counts).flatMapToLong(LongStream::of).max().orElseThrow();
    }

    /** Drops the empty columns at both sides. */
    private static List<Row> withoutMargins(List<Row> rows) {
        IntSummaryStatistics used = rows.stream()
                .flatMapToInt(row -> IntStream.range(0, row.cells().size())
                        .filter(i -> !row.cells().get(i).isEmpty()))
                .summaryStatistics();
        return rows.stream()
                .map(row -> row.without(used.getMin(), used.getMax() + 1))
                .toList();
    }

    /** Ranks' numbers are told from counts by their order, and by the square that is left without them. */
    private static List<Row> withoutLabels(List<Row> rows) {
        List<String> top = rows.getFirst().cells();
        List<String> side = rows.stream()
                .map(row -> row.cells().isEmpty() ? "" : row.cells().getFirst())
                .toList();
        boolean cornered =
                rows.size() == top.size() && !isNumber(top.getFirst()) && areRanks(top.subList(1, top.size()));
        if (cornered && top.getFirst().isEmpty()) {
            cornered = areRanks(side.subList(1, side.size())) || side.stream().noneMatch(CountMatrix::isNumber);
            checkArgument(
                    !cornered || !side.get(1).equals("1"),
                    "line %s could be counts or a header; put 0 or a word in its first cell",
                    rows.getFirst().line());
        }
        int headers = cornered || (rows.size() == top.size() + 1 && areRanks(top)) ? 1 : 0;
        List<Row> body = rows.subList(headers, rows.size());
        List<String> labels = side.subList(headers, side.size());
        boolean named = labels.stream().noneMatch(label -> label.isEmpty() || isNumber(label));
        if (!named && !(top.size() == body.size() + 1 && areRanks(labels))) {
            return body;
        }
        checkLabels(labels, "the first column");
        return body.stream().map(row -> row.without(1, Integer.MAX_VALUE)).toList();
    }

    /** Labels are otherwise ignored, so refuse those which say that the table is not what it is taken for. */
    private static void checkLabels(List<String> labels, String where) {
        long previous = -1;
        for (String label : labels) {
            checkArgument(
                    !label.matches("(?i)(grand )?(totals?|sum)"), "%s: '%s' is no rank; leave it out", where, label);
            if (label.matches("\\D+\\d{1,9}")) {
                long number = Long.parseLong(label.replaceAll("\\D", ""));
                checkArgument(number >= previous, "%s: '%s' is out of order; ranks must ascend", where, label);
                previous = number;
            }
        }
    }

    private static boolean areRanks(List<String> cells) {
        int base = cells.indexOf("0") == 0 ? 0 : 1;
        return !cells.isEmpty()
                && IntStream.range(0, cells.size()).allMatch(i -> cells.get(i).equals(String.valueOf(base + i)));
    }

    private static boolean isNumber(String cell) {
        return NUMBER.matcher(cell).matches();
    }

    private static long count(String cell, Row row) {
        if (cell.isEmpty()) {
            return 0;
        }
        String where = "line " + row.line() + ": '" + cell + "'";
        checkArgument(isNumber(cell), "%s is not a number", where);
        String plain = cell.replaceAll("['_’\\h](?=\\d{3}(?!\\d))", "");
        checkArgument(
                !plain.matches(row.separator() == ',' ? "[1-9]\\d{0,2}\\.\\d{3}" : "[1-9]\\d{0,2}[.,]\\d{3}"),
                "%s could have a decimal mark or a thousands mark; write it with neither",
                where);
        if (plain.matches("[1-9]\\d{0,2}(,\\d{3})+(\\.\\d+)?")) {
            plain = plain.replace(",", "");
        } else if (plain.matches("[1-9]\\d{0,2}(\\.\\d{3})+(,\\d+)?")) {
            plain = plain.replace(".", "");
        }
        checkArgument(plain.matches("[-+]?\\d+([.,]\\d*)?([eE].*)?"), "%s is not a number", where);
        BigDecimal value = new BigDecimal(plain.replace(',', '.'));
        checkArgument(value.signum() >= 0, "%s is negative", where);
        checkArgument(value.stripTrailingZeros().scale() <= 0, "%s is not a whole number", where);
        checkArgument(
                value.compareTo(BigDecimal.valueOf(MAX_COUNT)) <= 0, "%s is above the limit of %s", where, MAX_COUNT);
        return value.longValue();
    }
}
