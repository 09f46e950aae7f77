package dev.reprise.internal.algorithm;

import dev.reprise.api.Collective.Kind;
import dev.reprise.spi.Range;
import dev.reprise.spi.ScheduleBuilder;
import dev.reprise.spi.Topology;

/** Two-level broadcast: a tree over one rank of each host, then one on each host. The buffer enters each host once. */
final class TwoLevelBroadcast extends BuiltIn {
    TwoLevelBroadcast() {
        super("two-level", "the buffer crosses the network once for each other host", Kind.BROADCAST);
    }

    @Override
    public void write(ScheduleBuilder s) {
        Topology topology = s.facts().topology();
        int root = s.facts().root();
        int home = topology.hostOf(root);
        int leader = topology.hostOf(s.rank()) == home ? topology.ranksOn(home).indexOf(root) : 0;
        Tree host = new Tree(Subgroup.host(s), leader);
        Range buffer = s.rank() == root ? s.input() : s.output();
        if (host.isRoot()) {
            new Tree(Subgroup.leaders(s), home).broadcast(buffer);
        }
        host.broadcast(buffer);
    }
}
