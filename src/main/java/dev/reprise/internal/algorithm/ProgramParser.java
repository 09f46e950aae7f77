package dev.reprise.internal.algorithm;

import static com.google.common.base.Preconditions.checkArgument;

import dev.reprise.internal.algorithm.ScheduleProgram.Assignment;
import dev.reprise.internal.algorithm.ScheduleProgram.Buffer;
import dev.reprise.internal.algorithm.ScheduleProgram.Header;
import dev.reprise.internal.algorithm.ScheduleProgram.Run;
import dev.reprise.internal.algorithm.TextFile.Line;
import dev.reprise.internal.config.Values;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a schedule file, and refuses whatever can be blamed on one line. The rest is for the verifier. */
final class ProgramParser {
    static final int MAX_RANKS = 64;
    static final int MAX_CHUNKS = 64;
    static final int MAX_SCRATCH_BLOCKS = 64;
    static final int MAX_ROUNDS = 256;
    static final int MAX_OPERANDS = 16_384;

    private static final String ROUND = "round";
    private static final List<String> KEYS = List.of("collective", "ranks", "root", "chunks", "scratch");
    private static final Pattern ENTRY = Pattern.compile("([^ :=]+)[ :=]+(.+)");

    private final Header header;
    private final List<List<Assignment>> rounds = new ArrayList<>();
    private final Set<Run> writtenBefore = new HashSet<>();
    private final Map<Run, Line> writtenInRound = new HashMap<>();
    private int operands;

    private ProgramParser(Header header) {
        this.header = header;
    }

    static ScheduleProgram parse(TextFile file) {
        List<Line> lines = file.body("schedule");
        List<Line> entries =
                lines.stream().takeWhile(line -> !isRound(line.text())).toList();
        ProgramParser parser = new ProgramParser(header(file, entries));
        checkArgument(entries.size() < lines.size(), "%s: there is no '%s'", file.name(), ROUND);
        for (Line line : lines.subList(entries.size(), lines.size())) {
            line.parse(isRound(line.text()) ? _ -> parser.beginRound() : text -> parser.add(text, line));
        }
        return new ScheduleProgram(parser.header, parser.rounds);
    }

    private static boolean isRound(String text) {
        return text.equals(ROUND) || text.equals(ROUND + ":");
    }

    private static Header header(TextFile file, List<Line> lines) {
        Map<String, Line> values = new HashMap<>();
        for (Line line : lines) {
            line.parse(text -> {
                Matcher entry = ENTRY.matcher(text);
                checkArgument(entry.matches(), "'%s' is neither a setting such as 'ranks 4' nor '%s'", text, ROUND);
                String key = Words.oneOf(entry.group(1), KEYS, "before the first '" + ROUND + "', the word");
                Line value = new Line(line.file(), line.number(), entry.group(2), line.typed());
                checkArgument(values.put(key, value) == null, "'%s' is given twice", key);
            });
        }
        Line collective = values.get("collective");
        if (collective == null || !values.containsKey("ranks")) {
            throw new IllegalArgumentException(
                    file.name() + ": 'collective' and 'ranks' must come before the first round");
        }
        int ranks = number(values, "ranks", 2, MAX_RANKS);
        Header header = new Header(
                collective.read(text -> Words.oneOf(text, Header.KINDS, "collective")),
                ranks,
                number(values, "root", 0, ranks - 1),
                number(values, "chunks", 1, MAX_CHUNKS),
                number(values, "scratch", 0, MAX_SCRATCH_BLOCKS));
        Line root = values.get("root");
        if (root != null && !header.hasRoot()) {
            throw root.error(header.kind() + " has no root");
        }
        return header;
    }

    /** A setting that is left out has its least value. */
    private static int number(Map<String, Line> values, String key, int min, int max) {
        Line line = values.get(key);
        int value = line == null ? min : line.read(Values::natural);
        if (line != null && (value < min || value > max)) {
            throw line.error("%s %s is not in %s..%s".formatted(key, value, min, max));
        }
        return value;
    }

    private void beginRound() {
        checkArgument(rounds.size() < MAX_ROUNDS, "more than the limit of %s rounds", MAX_ROUNDS);
        rounds.add(new ArrayList<>());
        writtenBefore.addAll(writtenInRound.keySet());
        writtenInRound.clear();
    }

    private void add(String text, Line line) {
        for (Assignment assignment : Statement.expand(text, header)) {
            operands += assignment.operands().size();
            checkArgument(operands <= MAX_OPERANDS, "more than the limit of %s operands on all ranks", MAX_OPERANDS);
            checkArgument(
                    header.reduces() || assignment.operands().size() == 1,
                    "%s has no operation for '+'",
                    header.kind());
            checkResult(assignment.result(), line);
            assignment.operands().forEach(operand -> checkOperand(operand, assignment.result()));
            rounds.getLast().add(assignment);
        }
    }

    private void checkResult(Run result, Line line) {
        checkArgument(result.buffer() != Buffer.IN, "%s is an input, which is never written", result);
        for (Run chunk : result.chunks().toList()) {
            Line earlier = writtenInRound.put(chunk, line);
            if (earlier != null) {
                throw new IllegalArgumentException(
                        chunk + " is written in this round by line " + earlier.number() + " too");
            }
        }
    }

    private void checkOperand(Run operand, Run result) {
        checkArgument(operand.count() == result.count(), "%s and %s differ in length", operand, result);
        checkArgument(
                (operand.first() - result.first()) % header.chunks() == 0,
                "%s and %s lie at different places in their blocks, and so may differ in length",
                operand,
                result);
        checkArgument(
                operand.buffer() == Buffer.IN || operand.chunks().allMatch(writtenBefore::contains),
                "%s is read, but no earlier round has written it",
                operand);
    }
}
