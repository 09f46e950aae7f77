package dev.reprise.internal.control;

import dev.reprise.internal.wire.WireReader;
import dev.reprise.internal.wire.WireWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;

/** Asks the ranks that a wait depends on what they are doing, and answers their questions in turn. */
public final class StallDiagnostics {
    /** More would make a report too long to read. */
    private static final int MOST_ASKED = 8;

    private final Peers peers;
    private final Map<Long, Inquiry> open = new HashMap<>();
    private final List<String> longWaits = new ArrayList<>();
    private long asked;

    StallDiagnostics(Peers peers) {
        this.peers = peers;
    }

    /** One round of questions. */
    public final class Inquiry {
        private final long id = asked++;
        private final Map<Integer, String> answers = new TreeMap<>();
        private final List<Integer> ranks = new ArrayList<>();
        private int unasked;

        public boolean isAnswered() {
            return answers.size() == ranks.size();
        }

        /** Stops listening, and gives what each rank said. */
        public String close() {
            open.remove(id);
            StringJoiner text = new StringJoiner(". ");
            for (int rank : ranks) {
                text.add("rank " + rank + " " + answers.getOrDefault(rank, "does not answer; it may be stopped"));
            }
            return unasked == 0 ? text.toString() : text + ". " + unasked + " more were not asked";
        }
    }

    /** Asks the members that some work waits for how far they are with it. */
    public Inquiry ask(Stall stall) {
        Group group = stall.context().group();
        Inquiry inquiry = new Inquiry();
        open.put(inquiry.id, inquiry);
        WireWriter question = MessageType.QUESTION
                .begin()
                .putLong(inquiry.id)
                .putLong(stall.context().id())
                .putLong(stall.number())
                .putLong(stall.replay());
        for (int member : stall.awaited()) {
            if (inquiry.ranks.size() == MOST_ASKED) {
                inquiry.unasked++;
            } else if (member != group.rank()) {
                inquiry.ranks.add(group.worldRank(member));
                peers.send(group.worldRank(member), question);
            }
        }
        return inquiry;
    }

    /** Notes that a caller has been waiting in some work for a while. */
    public void enterWait(String work) {
        longWaits.add(work);
    }

    public void leaveWait(String work) {
        longWaits.remove(work);
    }

    void answer(int peer, long inquiry, String status) {
        String activity =
                longWaits.isEmpty() ? "it is not waiting in Reprise" : "it waits in " + String.join(" and ", longWaits);
        peers.send(peer, MessageType.ANSWER.begin().putLong(inquiry).putString(status + "; " + activity));
    }

    void onAnswer(int peer, WireReader message) {
        Inquiry inquiry = open.get(message.getLong());
        if (inquiry != null) {
            inquiry.answers.put(peer, message.getString());
        }
    }
}
