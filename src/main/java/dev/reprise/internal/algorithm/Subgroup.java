package dev.reprise.internal.algorithm;

import dev.reprise.spi.Operand;
import dev.reprise.spi.Round;
import dev.reprise.spi.ScheduleBuilder;
import dev.reprise.spi.Topology;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** The ranks that take part in a phase, as members numbered from 0, seen from one of them. */
final class Subgroup {
    private final ScheduleBuilder builder;
    private final int size;
    private final int me;
    private final IntUnaryOperator rankOfMember;

    private Subgroup(ScheduleBuilder builder, int size, int me, IntUnaryOperator rankOfMember) {
        this.builder = builder;
        this.size = size;
        this.me = me;
        this.rankOfMember = rankOfMember;
    }

    static Subgroup all(ScheduleBuilder s) {
        return new Subgroup(s, s.size(), s.rank(), rank -> rank);
    }

    /** The ranks of this rank's host. */
    static Subgroup host(ScheduleBuilder s) {
        Topology topology = s.facts().topology();
        List<Integer> ranks = topology.ranksOn(topology.hostOf(s.rank()));
        return new Subgroup(s, ranks.size(), ranks.indexOf(s.rank()), ranks::get);
    }

    /** Returns one leader for each host: the root on its own host, and the first rank elsewhere. Only leaders ask. */
    static Subgroup leaders(ScheduleBuilder s) {
        Topology topology = s.facts().topology();
        int root = s.facts().root();
        IntUnaryOperator leader = host ->
                host == topology.hostOf(root) ? root : topology.ranksOn(host).getFirst();
        return new Subgroup(s, topology.hosts(), topology.hostOf(s.rank()), leader);
    }

    /** Returns a subgroup that includes this member. {@code member} maps the new numbers to the old ones. */
    Subgroup subset(int newSize, int newMe, IntUnaryOperator member) {
        return new Subgroup(builder, newSize, newMe, member.andThen(rankOfMember));
    }

    int size() {
        return size;
    }

    /** This rank's number as a member. */
    int me() {
        return me;
    }

    /** The member so many places after this one, around the ring. */
    int ahead(int places) {
        return Math.floorMod(me + places, size);
    }

    int behind(int places) {
        return ahead(-places);
    }

    int rank(int member) {
        return rankOfMember.applyAsInt(member);
    }

    Operand from(int member) {
        return builder.from(rank(member));
    }

    Round round() {
        return builder.round();
    }
}
