package dev.reprise.internal.schedule;

import dev.reprise.api.Sync;
import dev.reprise.internal.schedule.LogicalRound.Combine;
import dev.reprise.internal.schedule.LogicalRound.Send;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Schedules as text for people. Offsets and sizes are in bytes. */
public final class ScheduleText {
    private ScheduleText() {}

    /** A logical schedule: its totals, and then one line for each operation. */
    public static String of(LogicalSchedule schedule) {
        StringBuilder body = new StringBuilder();
        long sent = 0;
        long received = 0;
        int number = 0;
        for (LogicalRound round : schedule.rounds()) {
            body.append("round ").append(++number).append('\n');
            for (Send send : round.sends()) {
                body.append("  ").append(describe(send)).append('\n');
                sent += send.source().bytes();
            }
            for (Combine combine : round.combines()) {
                body.append("  ").append(describe(combine)).append('\n');
                received += combine.receives() * combine.result().bytes();
            }
        }
        return "logical schedule of rank " + schedule.rank() + ": " + count(number, "round") + ", sends "
                + count(sent, "byte") + ", receives " + count(received, "byte") + ", "
                + count(schedule.scratchBytes(), "byte")
                + " of scratch\n" + body;
    }

    /** An RMA schedule: its totals for one replay, and then one line for each lane. */
    public static String of(RmaSchedule schedule) {
        StringBuilder text = new StringBuilder(summary(schedule));
        for (Phase phase : schedule.phases()) {
            if (phase.slices() > 1 || schedule.phases().size() > 1) {
                text.append(count(phase.slices(), "slice") + " of " + count(phase.strideBytes(), "byte") + "\n");
            }
            int number = 0;
            for (List<Lane> round : phase.rounds()) {
                text.append("round ").append(++number).append('\n');
                for (Lane lane : round) {
                    text.append("  ").append(describe(lane, schedule.rank())).append('\n');
                }
            }
        }
        return text.toString();
    }

    /** One step of a rank's. */
    public static String of(Step step, int rank) {
        return switch (step) {
            case Step.Await await -> describe(await, rank);
            case Step.Signal signal -> describe(signal);
            case Step.Put put ->
                "put " + name(put.from(), rank) + " -> " + name(put.to(), rank)
                        + (put.role() == Step.Role.COMPLETE ? " and complete" : " and signal");
            case Step.Copy(Place from, Place to) ->
                (from.area().isRemoteTo(rank) ? "get " : "copy ") + name(from, rank) + " -> " + name(to, rank);
            case Step.Reduce(Place left, Place right, Place out) ->
                "reduce " + name(left, rank) + " with " + name(right, rank) + " -> " + name(out, rank);
        };
    }

    private static String describe(Send send) {
        return send.source().isEmpty()
                ? "signal rank " + send.peer()
                : "send " + send.source() + " to rank " + send.peer();
    }

    private static String describe(Combine combine) {
        List<String> operands = combine.operands().stream()
                .map(operand -> operand instanceof Source.From(int peer) ? "from rank " + peer : operand.toString())
                .toList();
        if (combine.result().isEmpty()) {
            return "await a signal " + operands.getFirst();
        }
        String single = combine.receives() == 1 ? "receive " : "copy ";
        return (operands.size() == 1 ? single : "reduce ") + String.join(", ", operands) + " -> " + combine.result();
    }

    private static String summary(RmaSchedule schedule) {
        long rounds = 0;
        long put = 0;
        long got = 0;
        for (Phase phase : schedule.phases()) {
            rounds += phase.slices() * phase.rounds().size();
            for (Lane lane : phase.rounds().stream().flatMap(List::stream).toList()) {
                for (Step step : lane.steps()) {
                    put += step instanceof Step.Put ? phase.slices() * lane.bytes() : 0;
                    got += remoteReads(step, schedule.rank()) * phase.slices() * lane.bytes();
                }
            }
        }
        long scratch = schedule.areas().getOrDefault(Area.of(Area.Kind.SCRATCH, schedule.rank()), 0L);
        long own = schedule.areas().values().stream().mapToLong(Long::longValue).sum();
        String sync = schedule.sync() == Sync.PSCW
                ? "PSCW: each replay posts, starts, completes and waits"
                : "passive target: a shared lock on all peers is held from setup to close";
        return "RMA schedule of rank " + schedule.rank() + ": " + count(rounds, "round") + ", puts "
                + count(put, "byte")
                + ", gets " + count(got, "byte") + ", " + count(own - scratch, "byte") + " of staging memory, "
                + count(scratch, "byte") + " of scratch\n" + sync + "\n";
    }

    private static long remoteReads(Step step, int rank) {
        List<Place> read = switch (step) {
            case Step.Copy copy -> List.of(copy.from());
            case Step.Reduce reduce -> List.of(reduce.left(), reduce.right());
            default -> List.of();
        };
        return read.stream().filter(place -> place.area().isRemoteTo(rank)).count();
    }

    private static String describe(Lane lane, int rank) {
        String steps = lane.steps().stream().map(step -> of(step, rank)).collect(Collectors.joining("; "));
        if (lane.bytes() == 0) {
            return steps;
        }
        String fragments =
                lane.fragments() == 1 ? "" : " in " + lane.fragments() + " fragments of " + lane.fragmentBytes();
        return count(lane.bytes(), "byte") + fragments + ": " + steps;
    }

    private static String describe(Step.Await await, int rank) {
        String peer = "rank " + await.counter().area().peerOf(rank);
        String wait = switch (await.role()) {
            case POST -> "start on " + peer;
            case COMPLETE -> "wait for " + peer;
            case HAZARD -> "await hazard " + await.counter().offset() / Long.BYTES;
            case DATA, CREDIT, READY, DONE -> "await " + lowerCase(await.role()) + " from " + peer;
        };
        return await.lag() == 0 ? wait : wait + " (" + await.lag() + " behind)";
    }

    private static String describe(Step.Signal signal) {
        String peer = "rank " + signal.counter().area().owner();
        return switch (signal.role()) {
            case POST -> "post to " + peer;
            case COMPLETE -> "complete on " + peer;
            case HAZARD -> "clear hazard " + signal.counter().offset() / Long.BYTES;
            case DATA, CREDIT, READY, DONE ->
                "signal " + lowerCase(signal.role()) + " to " + peer
                        + (signal.period() == 1 ? "" : ", once in " + signal.period());
        };
    }

    private static String name(Place place, int rank) {
        Area area = place.area();
        String owner = area.owner() == rank ? "" : "rank " + area.owner() + "'s ";
        if (area.isShared()) {
            return "slot (1 of " + place.slots() + ") shared with rank " + area.peerOf(rank);
        }
        if (area.kind() == Area.Kind.PORT) {
            String slots = place.slots() == 1 ? "slot" : "slot (1 of " + place.slots() + ")";
            return area.owner() == rank ? slots + " from rank " + area.partner() : owner + slots;
        }
        return owner + lowerCase(area.kind()) + "[" + place.offset() + "]";
    }

    private static String lowerCase(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT);
    }

    private static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }
}
