package dev.reprise.internal.schedule;

import static java.util.Objects.requireNonNull;

import dev.reprise.api.Sync;
import dev.reprise.internal.schedule.LogicalRound.Combine;
import dev.reprise.internal.schedule.LogicalRound.Send;
import dev.reprise.internal.schedule.Step.Await;
import dev.reprise.internal.schedule.Step.Copy;
import dev.reprise.internal.schedule.Step.Put;
import dev.reprise.internal.schedule.Step.Role;
import dev.reprise.internal.schedule.Step.Signal;
import dev.reprise.internal.schedule.Transfers.Matched;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The pass that turns the matched operations of one phase into lanes.
 *
 * <pre>
 *                   sender                        receiver
 * staged, passive   await credit, put             await data, use the slot, signal credit
 * staged, PSCW      await post, put               post; await complete, use the slot
 * paired            await own read, put           await data, use the slot
 * pull              signal ready; await done      await ready, use the source, signal done
 * push              await ready, put              signal ready; await data
 * </pre>
 *
 * <p>A semicolon parts lanes. In PSCW, ready is a post, and data and done are completes.
 */
final class Lowering {
    private final int rank;
    private final boolean pscw;
    private final Role ready;
    private final Role data;
    private final Role done;
    private final Staging staging;
    private final Transfers transfers;
    private final PrivateMemory memory;
    private final IntPredicate mapped;
    private final OpenPulls pulls = new OpenPulls();
    private int sends;
    private int receives;

    // The lanes of the current round, in the order in which they are polled: first whatever lets a peer go on.
    private final List<Lane> opening = new ArrayList<>();
    private final List<Lane> sending = new ArrayList<>();
    private final List<Lane> local = new ArrayList<>();
    private final List<Lane> receiving = new ArrayList<>();

    /** The sends of the current round whose source it overwrites, by the start of that source. */
    private final Map<Long, List<Reader>> readers = new HashMap<>();

    /** By their slots, the counters by which receives tell the opposite sends what they have read. */
    private final Map<Place, Place> readCounters = new HashMap<>();

    private record Reader(Matched send, Lane lane) {}

    Lowering(int rank, Sync sync, Staging staging, Transfers transfers, PrivateMemory memory, IntPredicate mapped) {
        this.rank = rank;
        this.pscw = sync == Sync.PSCW;
        this.ready = pscw ? Role.POST : Role.READY;
        this.data = pscw ? Role.COMPLETE : Role.DATA;
        this.done = pscw ? Role.COMPLETE : Role.DONE;
        this.staging = staging;
        this.transfers = transfers;
        this.memory = memory;
        this.mapped = mapped;
    }

    List<List<Lane>> lower(LogicalSchedule schedule) {
        List<List<Lane>> rounds = new ArrayList<>(schedule.rounds().size());
        for (LogicalRound round : schedule.rounds()) {
            if (pulls.areDisturbedBy(round)) {
                pulls.closeIn(rounds.getLast());
            }
            rounds.add(lower(round));
        }
        if (!rounds.isEmpty()) {
            pulls.closeIn(rounds.getLast());
        }
        return rounds;
    }

    private List<Lane> lower(LogicalRound round) {
        for (Send send : round.sends()) {
            lower(send.source(), transfers.send(sends++), round);
        }
        for (Combine combine : round.combines()) {
            lower(combine);
        }
        List<Lane> lanes = new ArrayList<>();
        for (List<Lane> group : List.of(opening, sending, local, receiving)) {
            lanes.addAll(group);
            group.clear();
        }
        memory.endRound();
        return lanes;
    }

    private void lower(Extent source, Matched send, LogicalRound round) {
        long bytes = source.bytes();
        switch (send.transfer()) {
            case Transfer.Notice(Place counter) -> opening.add(once(new Signal(counter, ready)));
            case Transfer.Pull pull -> {
                opening.add(each(bytes, pull.fragmentBytes(), new Signal(pull.ready(), ready)));
                pulls.add(source, each(bytes, pull.fragmentBytes(), new Await(pull.done(), 0, done)));
            }
            case Transfer.Push push -> {
                Step put = new Put(placeOf(source), push.destination(), push.landed(), data);
                sending.add(new Lane(bytes, bytes, List.of(new Await(push.ready(), 0, ready), put)));
            }
            case Transfer.Staged staged ->
                stage(source, send, round, permitOf(staged), staged.slots(), staged.fragmentBytes());
            case Transfer.Paired paired ->
                stage(source, send, round, permitOf(paired), paired.slots(), paired.fragmentBytes());
        }
    }

    private @Nullable Step permitOf(Transfer.Staged staged) {
        Place permit = staged.permit();
        if (permit == null) {
            return null;
        }
        return pscw
                ? new Await(permit, 0, Role.POST)
                : new Await(permit, staged.slots().slots(), Role.CREDIT);
    }

    private @Nullable Step permitOf(Transfer.Paired paired) {
        return paired.waits()
                ? new Await(readCounterOf(paired.answers()), paired.slots().slots() / 2, Role.HAZARD)
                : null;
    }

    private Place readCounterOf(Place slots) {
        return readCounters.computeIfAbsent(slots, _ -> memory.counter());
    }

    private void stage(
            Extent source, Matched send, LogicalRound round, @Nullable Step permit, Place slots, long fragmentBytes) {
        List<Step> steps = new ArrayList<>();
        Place from = placeOf(source);
        if (!source.buffer().isSentAsItLies() && !mapped.test(send.peer())) {
            Place room = memory.rooms(source.bytes() > fragmentBytes ? round.roomsPerSend() : 1, fragmentBytes);
            steps.add(new Copy(from, room));
            from = room;
        }
        if (permit != null) {
            steps.add(permit);
        }
        steps.add(new Put(from, slots, Layout.flagsOf(slots), data));
        Lane lane = new Lane(source.bytes(), fragmentBytes, steps);
        if (round.writerOf(source) != null) {
            readers.computeIfAbsent(source.start(), _ -> new ArrayList<>()).add(new Reader(send, lane));
        } else {
            sending.add(lane);
        }
    }

    private void lower(Combine combine) {
        Extent result = combine.result();
        List<Matched> incoming = new ArrayList<>();
        for (int left = combine.receives(); left > 0; left--) {
            incoming.add(transfers.receive(receives++));
        }
        List<Reader> earlier = result.isEmpty() ? null : readers.remove(result.start());
        long bytes = result.bytes();
        long fragmentBytes = Math.min(bytes, staging.fragmentBytes());
        switch (incoming.isEmpty() ? null : incoming.getFirst().transfer()) {
            case Transfer.Notice(Place counter) -> receiving.add(once(new Await(counter, 0, ready)));
            case Transfer.Push push -> {
                opening.add(once(new Signal(push.ready(), ready)));
                receiving.add(once(new Await(push.landed(), 0, data)));
            }
            case Transfer.Pull pull -> fold(combine, incoming, earlier, pull.fragmentBytes());
            case Transfer.Staged _, Transfer.Paired _ -> fold(combine, incoming, earlier, fragmentBytes);
            case null -> {
                boolean oneStep = earlier == null && combine.operands().size() <= 2;
                fold(combine, incoming, earlier, oneStep ? bytes : fragmentBytes);
            }
        }
    }

    private void fold(Combine combine, List<Matched> incoming, @Nullable List<Reader> earlier, long fragmentBytes) {
        long bytes = combine.result().bytes();
        List<Step> steps = new ArrayList<>();
        List<Step> guards = earlier == null ? List.of() : orderAfter(earlier, incoming, steps);
        List<Lane> group = incoming.isEmpty() ? local : receiving;
        if (!steps.isEmpty()) {
            group = sending;
        }
        Place consumed = post(incoming, bytes);
        Iterator<Matched> next = incoming.iterator();
        List<Fold.Term> terms = new ArrayList<>(combine.operands().size());
        for (Source operand : combine.operands()) {
            terms.add(
                    operand instanceof Extent extent
                            ? new Fold.Term(placeOf(extent), null, null, extent.isSameMemory(combine.result()))
                            : termOf(next.next().transfer()));
        }
        Fold.write(terms, placeOf(combine.result()), guards, () -> memory.rooms(1, fragmentBytes), steps);
        if (consumed != null) {
            steps.add(new Signal(consumed, Role.HAZARD));
        }
        group.add(new Lane(bytes, fragmentBytes, steps));
    }

    private Fold.Term termOf(Transfer transfer) {
        if (transfer instanceof Transfer.Pull pull) {
            return new Fold.Term(
                    pull.source(), new Await(pull.ready(), 0, ready), new Signal(pull.done(), done), false);
        }
        if (transfer instanceof Transfer.Paired(Place slots, Place _, long _, boolean waits)) {
            Step read = waits ? new Signal(readCounterOf(slots), Role.HAZARD) : null;
            return new Fold.Term(slots, new Await(Layout.flagsOf(slots), 0, data), read, false);
        }
        Transfer.Staged staged = (Transfer.Staged) transfer;
        Place permit = staged.permit();
        Step credit = pscw || permit == null ? null : new Signal(permit, Role.CREDIT, staged.creditPeriod());
        return new Fold.Term(staged.slots(), new Await(Layout.flagsOf(staged.slots()), 0, data), credit, false);
    }

    /**
     * In PSCW, adds a lane for each staged transfer that posts its slots as they become free.
     *
     * @return the counter by which the receiving lane tells them so; null if no slot is used twice in a round
     */
    private @Nullable Place post(List<Matched> incoming, long bytes) {
        Place consumed = null;
        for (Matched receive : incoming) {
            if (pscw && receive.transfer() instanceof Transfer.Staged staged) {
                List<Step> steps = new ArrayList<>(2);
                int slots = staged.slots().slots();
                if (bytes > slots * staged.fragmentBytes()) {
                    consumed = consumed == null ? memory.counter() : consumed;
                    steps.add(new Await(consumed, slots, Role.HAZARD));
                }
                steps.add(new Signal(requireNonNull(staged.permit()), Role.POST));
                opening.add(new Lane(bytes, staged.fragmentBytes(), steps));
            }
        }
        return consumed;
    }

    /**
     * Places the sends that read what an operation overwrites. One of a single fragment becomes the beginning of the
     * operation's own lane, unless its wait would hold up another send. The others keep their lanes.
     *
     * @return the waits that the operation needs before it writes
     */
    private List<Step> orderAfter(List<Reader> earlier, List<Matched> incoming, List<Step> steps) {
        checkPeersReceiveInTime(earlier, incoming);
        List<Step> guards = new ArrayList<>();
        for (Reader reader : earlier) {
            Lane lane = reader.lane();
            boolean waits = lane.steps().stream().anyMatch(Await.class::isInstance);
            if (lane.fragments() == 1 && (!waits || earlier.size() == 1)) {
                steps.addAll(lane.steps());
            } else {
                Place sent = memory.counter();
                List<Step> telling = new ArrayList<>(lane.steps());
                telling.add(new Signal(sent, Role.HAZARD));
                sending.add(new Lane(lane.bytes(), lane.fragmentBytes(), telling));
                guards.add(new Await(sent, 0, Role.HAZARD));
            }
        }
        return guards;
    }

    /** The peer's send waits for the operation, and that for this rank's send: the peer must not receive it later. */
    private void checkPeersReceiveInTime(List<Reader> earlier, List<Matched> incoming) {
        Map<Integer, Integer> sendsIn = new HashMap<>();
        for (Matched receive : incoming) {
            sendsIn.putIfAbsent(receive.peer(), receive.peerRound());
        }
        for (Reader reader : earlier) {
            Matched send = reader.send();
            if (send.peerRound() > sendsIn.getOrDefault(send.peer(), Integer.MAX_VALUE)) {
                throw new IllegalArgumentException("rank " + rank + " sends a range to rank " + send.peer()
                        + " in the round in which it overwrites it with that rank's data, but rank " + send.peer()
                        + " receives only in a later round than it sends, which could deadlock");
            }
        }
    }

    private Place placeOf(Extent extent) {
        return Place.stream(Area.of(extent.kind(), rank), extent.offset());
    }

    private static Lane once(Step step) {
        return new Lane(0, 0, List.of(step));
    }

    /** A lane that only synchronises, but has to count the same fragments as its partner. */
    private static Lane each(long bytes, long fragmentBytes, Step step) {
        return bytes == fragmentBytes ? once(step) : new Lane(bytes, fragmentBytes, List.of(step));
    }
}
