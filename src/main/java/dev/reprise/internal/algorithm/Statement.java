package dev.reprise.internal.algorithm;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import dev.reprise.internal.algorithm.ScheduleProgram.Assignment;
import dev.reprise.internal.algorithm.ScheduleProgram.Buffer;
import dev.reprise.internal.algorithm.ScheduleProgram.Header;
import dev.reprise.internal.algorithm.ScheduleProgram.Run;
import dev.reprise.internal.config.Values;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Reads a line such as {@code all: out[r-1] = in[r-1]@r+1 + in[r-1]}, for one of the ranks that it names. */
final class Statement {
    private static final Pattern SPACE_AROUND_SIGN = Pattern.compile(" ?([-+^=:,.@\\[\\]]) ?");
    private static final Pattern FORM = Pattern.compile("([^:=]+):([^:=]+)=([^:=]+)");
    private static final Pattern RUN = Pattern.compile("([a-z]+)(?:\\[([^\\[\\]]+)])?(?:@(.+))?");
    private static final Pattern RELATIVE = Pattern.compile("r(?:([-+^])(\\d{1,9}))?");
    /** Splits at a plus sign that precedes a buffer's name, but not at one that precedes a number, as in r+1. */
    private static final Splitter OPERANDS = Splitter.onPattern("\\+(?!\\d)");

    private final Header header;
    private final int rank;

    private Statement(Header header, int rank) {
        this.header = header;
        this.rank = rank;
    }

    static List<Assignment> expand(String text, Header header) {
        Matcher form = FORM.matcher(SPACE_AROUND_SIGN.matcher(text).replaceAll("$1"));
        checkArgument(
                form.matches(), "'%s' is neither 'round' nor a line such as '0,2: out[1] = in[1]@r+1 + in[1]'", text);
        checkArgument(!form.group(2).contains("@"), "a result takes no '@': its ranks stand before the colon");
        return ranks(form.group(1), header.ranks())
                .mapToObj(rank -> new Statement(header, rank).assignment(form.group(2), form.group(3)))
                .toList();
    }

    private static IntStream ranks(String text, int ranks) {
        if (text.equals("all")) {
            return IntStream.range(0, ranks);
        }
        return Splitter.on(',').splitToStream(text).flatMapToInt(item -> interval(item, ranks, "rank"));
    }

    private Assignment assignment(String result, String operands) {
        return new Assignment(
                run(result), OPERANDS.splitToStream(operands).map(this::run).toList());
    }

    private Run run(String text) {
        Matcher run = RUN.matcher(text);
        checkArgument(run.matches(), "'%s' does not name chunks, as in, out[2], tmp[0..3] and in[r]@r+1 do", text);
        Buffer buffer = Words.oneOf(run.group(1), List.of(Buffer.values()), "buffer");
        int owner = run.group(3) == null ? rank : index(run.group(3), header.ranks(), "rank");
        int chunks = header.chunksOf(buffer, owner);
        checkArgument(chunks > 0, "rank %s has no '%s' in this %s schedule", owner, buffer, header.kind());
        String which = run.group(2);
        if (which == null) {
            return new Run(owner, buffer, 0, chunks);
        }
        if (!which.contains("..")) {
            return new Run(owner, buffer, index(which, chunks, "chunk"), 1);
        }
        int[] interval = interval(which, chunks, "chunk").toArray();
        return new Run(owner, buffer, interval[0], interval.length);
    }

    /** A number, or {@code r}, {@code r+n}, {@code r-n} or {@code r^n}. Sums and differences wrap around. */
    private int index(String text, int count, String what) {
        if (!text.startsWith("r")) {
            return below(Values.natural(text), count, what);
        }
        Matcher relative = RELATIVE.matcher(text);
        checkArgument(relative.matches(), "'%s' is not a number, r, r+n, r-n or r^n", text);
        int n = relative.group(2) == null ? 0 : Integer.parseInt(relative.group(2));
        return switch (relative.group(1)) {
            case "^" -> below(rank ^ n, count, what);
            case "-" -> Math.floorMod(rank - n, count);
            case null, default -> Math.floorMod(rank + n, count);
        };
    }

    /** A number, or {@code first..last}. */
    private static IntStream interval(String text, int count, String what) {
        List<String> ends = Splitter.on("..").limit(2).splitToList(text);
        int first = Values.natural(ends.getFirst());
        int last = below(Values.natural(ends.getLast()), count, what);
        checkArgument(first <= last, "'%s' runs backwards", text);
        return IntStream.rangeClosed(first, last);
    }

    private static int below(int value, int count, String what) {
        checkArgument(value < count, "%s %s is not in 0..%s", what, value, count - 1);
        return value;
    }
}
