package dev.reprise.internal.algorithm;

import dev.reprise.api.Collective.Kind;
import dev.reprise.spi.Chunks;
import dev.reprise.spi.Round;
import dev.reprise.spi.ScheduleBuilder;
import java.util.function.IntUnaryOperator;

/**
 * A broadcast in which the root scatters its buffer, and the other ranks allgather it. It takes 1 + log2 p rounds, and
 * no rank sends more than n bytes.
 */
final class ScatterAllgatherBroadcast extends BuiltIn {
    ScatterAllgatherBroadcast() {
        super("scatter-allgather", "1 + log2 p rounds, n bytes", Kind.BROADCAST);
    }

    @Override
    public void write(ScheduleBuilder s) {
        int root = s.facts().root();
        int others = s.size() - 1;
        IntUnaryOperator other = member -> member < root ? member : member + 1;
        if (s.rank() == root) {
            Chunks parts = s.input().split(others);
            Round round = s.round();
            for (int member = 0; member < others; member++) {
                round.send(other.applyAsInt(member), parts.at(member));
            }
        } else {
            Subgroup team = Subgroup.all(s).subset(others, s.rank() < root ? s.rank() : s.rank() - 1, other);
            Parts parts = Parts.split(s.output(), others);
            s.round().receive(root, parts.at(team.me()));
            Circulant.allgather(team, parts);
        }
    }
}
