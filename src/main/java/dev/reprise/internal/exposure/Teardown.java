package dev.reprise.internal.exposure;

import java.util.List;

/**
 * Takes a window from its end to the reuse of its memory.
 *
 * <pre>
 * withdraw what is queued ─► drain the rest ─► flush ─► tell each partner ─► hear from each partner ─► free
 * </pre>
 */
public final class Teardown {
    private final DynamicWindow window;
    private final List<PeerState> partners;
    private final boolean exposed;
    private boolean drained;
    private boolean over;

    /** The partners before this index are known to have released this rank's memory. */
    private int released;

    Teardown(DynamicWindow window, List<PeerState> partners, boolean exposed) {
        this.window = window;
        this.partners = partners;
        this.exposed = exposed;
        partners.forEach(PeerState::withdraw);
    }

    /** Advances the teardown. Call this on each event, and on each poll until it {@link #isDrained}. */
    public void advance() {
        if (!drained) {
            drained = true;
            for (PeerState partner : partners) {
                drained &= partner.tryRelease();
            }
        }
        while (released < partners.size() && (!exposed || partners.get(released).hasLetGo())) {
            released++;
        }
        if (drained && released == partners.size() && !over) {
            over = true;
            window.free();
            window.routes().channel().close();
        }
    }

    /** Whether this rank's own operations have stopped reading and writing its memory. */
    public boolean isLocallyDone() {
        return drained || partners.stream().allMatch(PeerState::isLocallyDone);
    }

    /** Whether all that this rank sent has landed. */
    public boolean isDrained() {
        return drained;
    }

    /** Returns the partners that may still push into this rank's buffers. Mapped partners only ever pull. */
    public int[] pushers() {
        return partners.stream()
                .filter(partner -> !over && exposed && !partner.endpoint().maps() && !partner.hasStoppedPushing())
                .mapToInt(PeerState::rank)
                .toArray();
    }

    /** Returns the partners that may still read or write attached memory in any way. */
    public int[] holdouts() {
        return partners.stream()
                .filter(partner -> !over && exposed && !partner.hasStopped())
                .mapToInt(PeerState::rank)
                .toArray();
    }

    /** Frees the memory at once. The rank is leaving and its transports are closed, so there is nothing to wait for. */
    public void dispose() {
        drained = true;
        over = true;
        window.dispose();
    }
}
