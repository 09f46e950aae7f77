package dev.reprise.internal.schedule;

import com.google.common.collect.Sets;
import com.google.common.primitives.Ints;
import dev.reprise.internal.schedule.MessageSchedule.Instruction;
import dev.reprise.internal.schedule.MessageSchedule.Move;
import dev.reprise.internal.schedule.MessageSchedule.Post;
import dev.reprise.internal.schedule.MessageSchedule.Ref;
import dev.reprise.internal.schedule.MessageSchedule.Share;
import dev.reprise.internal.schedule.MessageSchedule.Wait;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The rounds of a {@link MessageSchedule} while it is being written. It folds operands in the order that {@link Fold}
 * does, so the bits are a plan's.
 *
 * <p>A rank takes a message only if it is of the same call. So a rank that has heard from every other, at first or
 * second hand, knows that all agree. Where the data does not show that, empty messages do.
 */
final class MessageRounds {
    private final int rank;
    private final int size;
    private final List<OpenRound> rounds = new ArrayList<>();

    /** How many messages each source has sent so far. */
    private final Map<Integer, Integer> received = new TreeMap<>();

    private final Set<Integer> sentTo = new TreeSet<>();

    /** How the ranks make sure that they agree. */
    enum Check {
        /** Every result depends on every rank, and no counts are uneven. */
        BY_DATA,

        /** Each rank hears from each other, by an empty message if there is no data. That costs no further hop. */
        DIRECT,

        /** For many ranks: log2 p rounds of empty messages follow the data. */
        CIRCULANT
    }

    /** The moves of a lane depend on each other, and those of different lanes do not. */
    private record OpenRound(List<Post> sends, List<List<Move>> lanes) {}

    /** An operand: memory of this rank's, or else the next message from a peer. */
    record Input(@Nullable Ref own, int peer) {
        static Input of(Ref own) {
            return new Input(own, MessageSchedule.LOCAL);
        }

        static Input from(int peer) {
            return new Input(null, peer);
        }
    }

    private final Check check;

    MessageRounds(int rank, int size, Check check) {
        this.rank = rank;
        this.size = size;
        this.check = check;
        beginRound();
    }

    /** What is added from now on waits for all that came before. */
    void beginRound() {
        if (rounds.isEmpty()
                || !rounds.getLast().sends.isEmpty()
                || !rounds.getLast().lanes.isEmpty()) {
            rounds.add(new OpenRound(new ArrayList<>(), new ArrayList<>()));
        }
    }

    void send(int peer, Ref source, boolean overwritten) {
        rounds.getLast().sends.add(new Post(peer, source, overwritten, Share.OWN));
        sentTo.add(peer);
    }

    void copy(Input input, Ref result) {
        fold(List.of(input), result, 1, result);
    }

    /** Copies that write the same memory, and so follow each other. */
    void copyInOrder(List<Input> inputs, List<Ref> results) {
        List<Move> lane = new ArrayList<>();
        for (int i = 0; i < inputs.size(); i++) {
            lane.add(move(inputs.get(i).peer, false, inputs.get(i).own, null, results.get(i)));
        }
        rounds.getLast().lanes.add(lane);
    }

    /** The partial result stays in {@code room} until operand {@code firstWrite}, which lies where the result goes. */
    void fold(List<Input> inputs, Ref result, int firstWrite, Ref room) {
        List<Move> lane = new ArrayList<>();
        Input left = inputs.getFirst();
        if (inputs.size() == 1 || (left.own == null && inputs.get(1).own == null)) {
            Ref target = firstWrite > 1 ? room : result;
            lane.add(move(left.peer, false, left.own, null, target));
            left = Input.of(target);
        }
        for (int i = 1; i < inputs.size(); i++) {
            Input right = inputs.get(i);
            Ref target = i < firstWrite ? room : result;
            lane.add(move(Math.max(left.peer, right.peer), true, left.own, right.own, target));
            left = Input.of(target);
        }
        rounds.getLast().lanes.add(lane);
    }

    private Move move(int peer, boolean reduces, @Nullable Ref left, @Nullable Ref right, Ref result) {
        int sequence = peer == MessageSchedule.LOCAL ? 0 : nextFrom(peer);
        return new Move(peer, sequence, check == Check.DIRECT && sequence == 0, reduces, left, right, result);
    }

    private int nextFrom(int peer) {
        return received.merge(peer, 1, Integer::sum) - 1;
    }

    MessageSchedule finish(long scratchBytes) {
        switch (check) {
            case BY_DATA -> {}
            case DIRECT -> checkDirectly();
            case CIRCULANT -> checkInRounds(size);
        }
        List<Instruction> instructions = new ArrayList<>();
        rounds.forEach(round -> flatten(round, instructions));
        return new MessageSchedule(instructions, scratchBytes, Ints.toArray(Sets.union(sentTo, received.keySet())));
    }

    private void checkDirectly() {
        for (int step = 1; step < size; step++) {
            int peer = (rank + step) % size;
            if (sentTo.add(peer)) {
                rounds.getFirst().sends.add(new Post(peer, Ref.NOTHING, false, Share.OWN));
            }
            if (!received.containsKey(peer)) {
                copy(Input.from(peer), Ref.NOTHING);
            }
        }
    }

    /**
     * Afterwards this rank has heard of just the {@code span - 1} ranks before it. It first hears of half as many. The
     * rank at the far end of those knows of the rest, and adds itself unless it has been counted already.
     */
    private void checkInRounds(int span) {
        if (span > 1) {
            int half = Math.ceilDiv(span, 2);
            checkInRounds(half);
            int distance = span - half;
            int to = (rank + distance) % size;
            int from = Math.floorMod(rank - distance, size);
            beginRound();
            sentTo.add(to);
            rounds.getLast()
                    .sends
                    .add(new Post(to, Ref.NOTHING, false, distance == half ? Share.OWN_AND_HEARD : Share.HEARD));
            rounds.getLast().lanes.add(List.of(new Move(from, nextFrom(from), true, false, null, null, Ref.NOTHING)));
        }
    }

    /** Takes the lanes side by side, and local work first, which is then done while the messages travel. */
    private static void flatten(OpenRound round, List<Instruction> instructions) {
        Set<Integer> answering = round.lanes.stream()
                .flatMap(List::stream)
                .filter(move -> !move.result().isNothing())
                .map(Move::peer)
                .collect(Collectors.toSet());
        for (Post post : round.sends) {
            // Ranks that send to each other write the cache lines that they have just read, so two copies beat a pull.
            boolean eager = post.eager() || answering.contains(post.peer());
            instructions.add(new Post(post.peer(), post.source(), eager, post.share()));
        }
        int longest = round.lanes.stream().mapToInt(List::size).max().orElse(1);
        for (int level = 0; level < longest; level++) {
            int index = level;
            round.lanes.stream()
                    .filter(lane -> index < lane.size())
                    .map(lane -> lane.get(index))
                    .sorted(Comparator.comparing(move -> move.peer() != MessageSchedule.LOCAL))
                    .forEach(instructions::add);
            instructions.add(level + 1 < longest ? Wait.RECEIVES : Wait.ROUND);
        }
    }
}
