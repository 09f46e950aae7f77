package dev.reprise.internal.schedule;

import dev.reprise.internal.schedule.LogicalRound.Combine;
import dev.reprise.internal.schedule.LogicalRound.Send;
import java.util.ArrayList;
import java.util.List;

/**
 * The pass that makes a schedule right for a rank whose input and output are the same memory. Input is read as output;
 * what an earlier round has overwritten by then is read from a snapshot; and a copy onto itself vanishes. Input that
 * is {@linkplain Shape.Form#CONVERTED converted} stays input, since the same memory read as output has other values.
 */
final class InPlace {
    private final Extent output;
    private final Snapshots snapshots;
    private final Footprint written = new Footprint();

    private InPlace(Extent output, Scratch scratch) {
        this.output = output;
        this.snapshots = new Snapshots(scratch);
    }

    static LogicalSchedule resolve(LogicalSchedule schedule, Extent output) {
        Scratch scratch = schedule.moreScratch();
        InPlace pass = new InPlace(output, scratch);
        List<LogicalRound> rounds = new ArrayList<>();
        rounds.add(pass.snapshots.round());
        for (LogicalRound round : schedule.rounds()) {
            rounds.add(pass.resolve(round));
        }
        return new LogicalSchedule(schedule.rank(), rounds, scratch);
    }

    private LogicalRound resolve(LogicalRound round) {
        LogicalRound resolved = new LogicalRound();
        for (Send send : round.sends()) {
            resolved.add(new Send(send.peer(), read(send.source())));
        }
        for (Combine original : round.combines()) {
            Combine combine = original.reading(this::read);
            if (!combine.changesNothing()) {
                resolved.add(combine);
            }
        }
        for (Combine combine : resolved.combines()) {
            written.add(combine.result());
        }
        return resolved;
    }

    private Extent read(Extent extent) {
        if (extent.kind() != Area.Kind.INPUT) {
            return extent;
        }
        Extent renamed = output.contains(extent) && !extent.buffer().isConverted()
                ? new Extent(output.buffer(), extent.start() - output.buffer().base, extent.bytes())
                : extent;
        return written.overlaps(extent) ? snapshots.of(renamed) : renamed;
    }
}
