package dev.reprise.internal.algorithm;

import dev.reprise.api.Collective.Kind;
import dev.reprise.spi.Round;
import dev.reprise.spi.ScheduleBuilder;

/** A scatter or broadcast in one round. The root sends p-1 blocks, or the whole buffer p-1 times. */
final class DirectScatter extends BuiltIn {
    DirectScatter() {
        super("direct", "1 round, p-1 transfers from the root", Kind.SCATTER, Kind.SCATTERV, Kind.BROADCAST);
    }

    @Override
    public void write(ScheduleBuilder s) {
        int root = s.facts().root();
        Round round = s.round();
        if (s.rank() != root) {
            round.receive(root, s.output());
            return;
        }
        Direct.sendToOthers(Subgroup.all(s), round, s::sent);
        if (s.facts().kind() != Kind.BROADCAST) {
            round.copy(s.sent(root), s.output());
        }
    }
}
