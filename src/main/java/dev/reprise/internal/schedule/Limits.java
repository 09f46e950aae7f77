package dev.reprise.internal.schedule;

import static com.google.common.base.Preconditions.checkArgument;

import dev.reprise.spi.Facts;

/**
 * The sizes at which lowering changes its ways. All ranks of a plan need the same.
 *
 * @param inlineBytes a transfer up to this size goes through a slot even where it could be pulled; see also
 *     {@link #sharedInlineBytes}
 * @param pushBytes a transfer above this size is put straight into its destination, if the peer is not mapped
 * @param mappedFragmentBytes the fragment when all ranks map each other: its slots should stay in the shared cache
 * @param networkFragmentBytes the fragment otherwise: large enough to hide what a message costs
 * @param slots how many fragments of one transfer may be under way; a power of two, at least 2
 * @param sliceScratchBytes with more scratch than this, a collective runs slice by slice if it can
 */
public record Limits(
        long inlineBytes,
        long pushBytes,
        long mappedFragmentBytes,
        long networkFragmentBytes,
        int slots,
        long sliceScratchBytes) {
    /** What plans use. */
    public static final Limits DEFAULT = new Limits(2 << 10, 128 << 10, 128 << 10, 256 << 10, 4, 4 << 20);

    /** Reaches every protocol, many fragments and several slices within a kilobyte, where they are cheap to verify. */
    public static final Limits TINY = new Limits(16, 64, 32, 48, 2, 256);

    /** A plan's own memory is at most this, plus {@link #BYTES_PER_RANK} for each rank. */
    public static final long PLAN_BYTES = 8 << 20;

    /** See {@link #PLAN_BYTES}. */
    public static final long BYTES_PER_RANK = 16 << 10;

    /** The most scratch for a collective that cannot run slice by slice. */
    public static final long SCRATCH_BYTES = 6 << 20;

    /** Lack of memory shrinks fragments no further than this. */
    static final long LEAST_FRAGMENT_BYTES = 1 << 10;

    public Limits {
        checkArgument(slots >= 2 && Integer.bitCount(slots) == 1, "%s slots are not a power of two above 1", slots);
        checkArgument(
                mappedFragmentBytes > 0 && networkFragmentBytes > 0 && sliceScratchBytes > 0,
                "fragments and slices must not be empty");
    }

    /** The same as {@link #inlineBytes} for shared slots, which are quicker to fill. */
    long sharedInlineBytes() {
        return 8 * inlineBytes;
    }

    /**
     * A column's element takes a whole cache line, and after a short fragment that line is still cached when the ghost
     * beside it is unpacked. Edges that fit one fragment keep it, so that they leave whole at the start.
     */
    Limits forExchange(Facts facts) {
        return facts.topology().isMapped() && facts.bytes() > mappedFragmentBytes
                ? new Limits(
                        inlineBytes,
                        pushBytes,
                        Math.ceilDiv(mappedFragmentBytes, 8),
                        networkFragmentBytes,
                        2 * slots,
                        sliceScratchBytes)
                : this;
    }
}
