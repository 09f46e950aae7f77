package dev.reprise.internal.schedule;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.primitives.Ints;
import dev.reprise.api.Sync;
import dev.reprise.internal.wire.WireReader;
import dev.reprise.internal.wire.WireWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntPredicate;

/** One rank's schedule, cut into slices and fragments, while it swaps offers with its peers. */
public final class Matching {
    private final int rank;
    private final int size;
    private final List<Part> parts;
    private final Staging staging;
    private final Limits limits;
    private final boolean independentLanes;

    private final int[] peers;

    /** What becomes one {@link Phase}. */
    record Part(Traffic traffic, long slices, long strideBytes) {}

    /** Lanes are not independent in an exchange, whose binding may make one receive wait for another. */
    Matching(int rank, int size, List<Part> parts, Staging staging, Limits limits, boolean independentLanes) {
        this.independentLanes = independentLanes;
        this.rank = rank;
        this.size = size;
        this.parts = parts;
        this.staging = staging;
        this.limits = limits;
        Set<Integer> all = new TreeSet<>();
        for (Part part : parts) {
            all.addAll(part.traffic().peers());
        }
        this.peers = Ints.toArray(all);
    }

    /** The ranks that this one has a transfer or a signal with, ascending. Each of them names this rank in turn. */
    public int[] peers() {
        return peers.clone();
    }

    /** What a peer needs to know of this rank's ends of their transfers. */
    public byte[] offerTo(int peer) {
        WireWriter out = new WireWriter();
        for (Part part : parts) {
            part.traffic().offerTo(peer).write(out);
        }
        return out.toBytes();
    }

    /**
     * Pairs each send with its receive, and lowers the schedule.
     *
     * @param offers what each of the {@link #peers} offered this rank
     * @param mapped whether this rank and a peer map each other's memory; the peer must say the same
     * @throws IllegalArgumentException if an offer does not fit, or the plan would need too much memory
     */
    public RmaSchedule lower(Sync sync, Map<Integer, byte[]> offers, IntPredicate mapped) {
        checkArgument(sync != Sync.AUTO, "a schedule is lowered to PSCW or PASSIVE, not to AUTO");
        List<Transfers> matched = new ArrayList<>(parts.size());
        long scratchBytes = 0;
        for (Part part : parts) {
            matched.add(new Transfers(part.traffic()));
            scratchBytes = Math.max(scratchBytes, part.traffic().schedule().scratchBytes());
        }
        Map<Area, Long> areas = new LinkedHashMap<>();
        declare(areas, Area.of(Area.Kind.SCRATCH, rank), scratchBytes);
        for (int peer : peers) {
            byte[] offer = offers.get(peer);
            if (offer == null) {
                throw new IllegalArgumentException("rank " + rank + " has no offer from its peer " + peer);
            }
            WireReader in = new WireReader(offer);

            Pair pair = new Pair(rank, peer, mapped.test(peer), sync, staging, limits, independentLanes);
            for (int i = 0; i < parts.size(); i++) {
                pair.match(parts.get(i).traffic().offerTo(peer), TransferList.read(in), matched.get(i));
            }
            declare(areas, Area.port(rank, peer), pair.portBytes());
            declare(areas, Area.sharedBy(rank, peer), rank < peer ? pair.sharedBytes() : 0);
        }
        PrivateMemory memory = new PrivateMemory(rank, countersAtMost());
        List<Phase> phases = new ArrayList<>(parts.size());
        for (int i = 0; i < parts.size(); i++) {
            Part part = parts.get(i);
            Lowering lowering = new Lowering(rank, sync, staging, matched.get(i), memory, mapped);
            phases.add(new Phase(
                    part.slices(),
                    part.strideBytes(),
                    lowering.lower(part.traffic().schedule())));
        }
        declare(areas, Area.of(Area.Kind.PRIVATE, rank), memory.bytes());
        checkMemory(areas, scratchBytes);
        return new RmaSchedule(rank, sync, phases, areas);
    }

    /** A send may need a private counter, and so may an operation that receives. */
    private int countersAtMost() {
        int count = 0;
        for (Part part : parts) {
            count += part.traffic().sends() + part.traffic().receives();
        }
        return count;
    }

    private static void declare(Map<Area, Long> areas, Area area, long bytes) {
        if (bytes > 0) {
            areas.put(area, bytes);
        }
    }

    private void checkMemory(Map<Area, Long> areas, long scratchBytes) {
        long total = 0;
        for (long bytes : areas.values()) {
            total += bytes;
        }
        long limit = Limits.PLAN_BYTES + size * Limits.BYTES_PER_RANK;
        if (total > limit) {
            throw new IllegalArgumentException("the schedule of rank " + rank + " needs " + total + " bytes ("
                    + scratchBytes + " of scratch, and slots for fragments of " + staging.fragmentBytes()
                    + "), but a plan of " + size + " ranks may have " + limit);
        }
    }
}
