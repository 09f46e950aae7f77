package dev.reprise.internal.schedule;

import dev.reprise.internal.wire.WireReader;
import dev.reprise.internal.wire.WireWriter;

/**
 * What ranks must agree on before any of them can cut its schedule into slices and fragments.
 *
 * @param balance hashes of the sends less those of the receives: 0 over all ranks if every send has its receive
 * @param scratchBytes the most scratch on any rank
 * @param receives the most transfers into any rank, each of which may need slots
 * @param rooms the most private fragments that any rank needs at once
 */
public record ResourceNeeds(long balance, long scratchBytes, int receives, int rooms) {
    public static ResourceNeeds read(WireReader in) {
        return new ResourceNeeds(in.getLong(), in.getLong(), in.getInt(), in.getInt());
    }

    public void write(WireWriter out) {
        out.putLong(balance).putLong(scratchBytes).putInt(receives).putInt(rooms);
    }

    /** The demand of two disjoint sets of ranks together. Associative and commutative; each rank must count once. */
    public ResourceNeeds merge(ResourceNeeds other) {
        return new ResourceNeeds(
                balance + other.balance,
                Math.max(scratchBytes, other.scratchBytes),
                Math.max(receives, other.receives),
                Math.max(rooms, other.rooms));
    }
}
