package dev.reprise.internal.wire;

import dev.reprise.api.MismatchException;

/**
 * The version of all that ranks say to each other, and of the memory that they share.
 *
 * <p>It opens the entry that each rank gives its rendezvous, so it is checked under every launcher. So this stamp never
 * changes.
 */
public final class WireVersion {
    /** Raise this in every release that changes a message, a frame or a shared layout. */
    public static final int CURRENT = 8;

    /** "REPRIS", with the version in the two low bytes. */
    private static final long MAGIC = 0x5245_5052_4953_0000L;

    private static final long VERSION_MASK = 0xFFFF;

    private WireVersion() {}

    /** Begins a rank's entry. */
    public static WireWriter stamp() {
        return new WireWriter().putLong(MAGIC | CURRENT);
    }

    /** Returns what follows the stamp in the entry of {@code peer}, if {@code rank} can understand it. */
    public static WireReader open(byte[] entry, int peer, int rank) {
        WireReader in = new WireReader(entry);
        long stamp = in.remaining() < Long.BYTES ? 0 : in.getLong();
        if ((stamp & ~VERSION_MASK) != MAGIC) {
            throw new MismatchException("the rendezvous gave rank %s an entry for rank %s that Reprise did not write"
                    .formatted(rank, peer));
        }
        long version = stamp & VERSION_MASK;
        if (version != CURRENT) {
            throw new MismatchException("rank %s runs %s Reprise, with wire version %s, but rank %s has wire version %s"
                            .formatted(peer, version < CURRENT ? "an older" : "a newer", version, rank, CURRENT)
                    + ": give all ranks the same jar");
        }
        return in;
    }
}
