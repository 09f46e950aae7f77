package dev.reprise.internal.control;

import dev.reprise.internal.wire.WireWriter;
import java.util.LinkedHashMap;
import org.jspecify.annotations.Nullable;

/** What calls that are over here still answer to any message of theirs. It outlasts their communicators. */
final class StandingAnswers {
    /** Only a peer that is still in the call asks, and a later call on its communicator would wait for that peer. */
    private static final int MOST_KEPT = 1024;

    private final LinkedHashMap<Call, Answer> answers = new LinkedHashMap<>();

    private record Call(long context, long number) {}

    /** A message with this tag is itself an answer, and gets none. */
    record Answer(int tag, WireWriter message) {}

    void add(long context, long number, Answer answer) {
        answers.put(new Call(context, number), answer);
        if (answers.size() > MOST_KEPT) {
            answers.pollFirstEntry();
        }
    }

    @Nullable
    Answer find(long context, long number) {
        return answers.isEmpty() ? null : answers.get(new Call(context, number));
    }
}
