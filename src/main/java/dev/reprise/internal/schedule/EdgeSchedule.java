package dev.reprise.internal.schedule;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;

/** The logical schedule of an exchange: one round, with a transfer or a copy for each edge. */
final class EdgeSchedule {
    private EdgeSchedule() {}

    static LogicalSchedule write(int rank, List<PackedEdge> sends, List<PackedEdge> receives) {
        LogicalRound round = new LogicalRound();
        Queue<Extent> toSelf = new ArrayDeque<>();
        for (PackedEdge send : sends) {
            Extent source = extentOf(send, Area.Kind.INPUT, 4 * Buffer.SPACING);
            if (send.peer() == rank) {
                toSelf.add(source);
            } else {
                round.add(new LogicalRound.Send(send.peer(), source));
            }
        }
        for (PackedEdge receive : receives) {
            Source source = receive.peer() == rank ? toSelf.remove() : new Source.From(receive.peer());
            round.add(
                    new LogicalRound.Combine(List.of(source), extentOf(receive, Area.Kind.OUTPUT, 2 * Buffer.SPACING)));
        }
        return new LogicalSchedule(rank, List.of(round), new Scratch(new Buffer(Area.Kind.SCRATCH, 0, 1, true)));
    }

    private static Extent extentOf(PackedEdge edge, Area.Kind kind, long base) {
        return new Extent(new Buffer(kind, base, 1, edge.reachable()), edge.offset(), edge.bytes());
    }
}
