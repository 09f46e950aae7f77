package dev.reprise.internal.schedule;

import dev.reprise.internal.schedule.LogicalRound.Combine;
import dev.reprise.internal.schedule.LogicalRound.Send;
import dev.reprise.internal.wire.Hashes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A logical schedule whose hazards are resolved, with its sends and receives sorted by peer. */
final class Traffic {
    /** Signals pair with signals, and data with data. */
    private static final Comparator<TransferEnd> SIGNALS_LAST = Comparator.comparing(TransferEnd::isSignal);

    private final LogicalSchedule schedule;
    private final Map<Integer, TransferList> offers = new HashMap<>();
    private int sends;
    private int receives;
    private int dataReceives;
    private int rooms;

    Traffic(LogicalSchedule schedule) {
        this.schedule = schedule;
        for (int number = 0; number < schedule.rounds().size(); number++) {
            add(schedule.rounds().get(number), number);
        }
        for (TransferList offer : offers.values()) {
            offer.sends().sort(SIGNALS_LAST);
            offer.receives().sort(SIGNALS_LAST);
        }
    }

    private void add(LogicalRound round, int number) {
        Set<Long> hazards = round.hazards();
        int roomsNow = 0;
        for (Send send : round.sends()) {
            Extent source = send.source();
            boolean direct = source.buffer().reachable && !hazards.contains(source.start());
            open(send.peer()).sends().add(TransferEnd.of(sends++, number, source, direct, false));
            roomsNow += source.buffer().isSentAsItLies() ? 0 : round.roomsPerSend();
        }
        for (Combine combine : round.combines()) {
            Extent result = combine.result();
            int operands = combine.operands().size();
            boolean whole = operands <= 2 && combine.receives() == 1 && !hazards.contains(result.start());
            boolean direct = whole && operands == 1 && result.buffer().reachable;
            for (Source operand : combine.operands()) {
                if (operand instanceof Source.From(int peer)) {
                    open(peer).receives().add(TransferEnd.of(receives++, number, result, direct, whole));
                    dataReceives += result.isEmpty() ? 0 : 1;
                }
            }
            roomsNow += operands > 2 ? 1 : 0;
        }
        rooms = Math.max(rooms, roomsNow);
    }

    private TransferList open(int peer) {
        return offers.computeIfAbsent(peer, _ -> new TransferList(new ArrayList<>(), new ArrayList<>()));
    }

    LogicalSchedule schedule() {
        return schedule;
    }

    Set<Integer> peers() {
        return offers.keySet();
    }

    TransferList offerTo(int peer) {
        return offers.getOrDefault(peer, TransferList.NONE);
    }

    int sends() {
        return sends;
    }

    int receives() {
        return receives;
    }

    ResourceNeeds demand() {
        long balance = 0;
        for (Map.Entry<Integer, TransferList> entry : offers.entrySet()) {
            balance += hash(schedule.rank(), entry.getKey(), entry.getValue().sends());
            balance -= hash(entry.getKey(), schedule.rank(), entry.getValue().receives());
        }
        return new ResourceNeeds(balance, schedule.scratchBytes(), dataReceives, rooms);
    }

    private static long hash(int sender, int receiver, List<TransferEnd> ends) {
        long hash = Hashes.mix(Hashes.mix(0, sender), receiver);
        for (TransferEnd end : ends) {
            hash = Hashes.mix(hash, end.bytes());
        }
        return ends.isEmpty() ? 0 : hash;
    }
}
