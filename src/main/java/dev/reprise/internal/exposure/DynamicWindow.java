package dev.reprise.internal.exposure;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import dev.reprise.internal.memory.Span;
import dev.reprise.spi.Topology;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The memory that the members of one duplicated communicator expose to each other. Attaching is local. The window keeps
 * alive everything that a peer might touch or this rank has in flight, until its {@link Teardown} is over.
 */
public final class DynamicWindow {
    private final Routes routes;
    private final Topology topology;
    private final BufferTraits traits;
    private final Set<Attachment> attachments = new HashSet<>();
    private final Map<Integer, PeerState> partners = new LinkedHashMap<>();
    private boolean exposed;
    private long announcedLimit = Long.MAX_VALUE;

    DynamicWindow(Routes routes, Topology topology, BufferTraits traits) {
        this.routes = routes;
        this.topology = topology;
        this.traits = traits;
    }

    public Routes routes() {
        return routes;
    }

    public Topology topology() {
        return topology;
    }

    /** Returns the traits of all members' buffers together. */
    public BufferTraits traits() {
        return traits;
    }

    /** Attaches memory, and retains its block until it is detached. */
    public Attachment attach(Span memory) {
        memory.block().retain();
        Attachment attachment = new Attachment(routes, memory);
        attachments.add(attachment);
        return attachment;
    }

    /** Detaches memory. No peer may be able to touch it any more, and this rank's operations on it must be complete. */
    public void detach(Attachment attachment) {
        attachments.remove(attachment);
        attachment.deregister();
        attachment.memory().block().release();
    }

    /** Names the members that this rank will exchange data with. Each of them names this rank too. */
    public void pairWith(int[] peers) {
        for (int peer : peers) {
            partners.put(peer, new PeerState(routes.channel(), peer, routes.endpoint(peer)));
        }
    }

    /**
     * Notes that keys are about to leave this rank, so that retiring must wait for the partners. Each of them must be
     * known to have {@linkplain #pairWith paired}, or it would never answer.
     */
    public void expose() {
        exposed = true;
    }

    public PeerState partner(int peer) {
        return requireNonNull(partners.get(peer));
    }

    public int[] partnerRanks() {
        return Ints.toArray(partners.keySet());
    }

    /** Wakes the mapped partners that sleep, since one of them may be waiting for a word that this rank has changed. */
    public void wakePartners() {
        for (PeerState partner : partners.values()) {
            partner.endpoint().wake();
        }
    }

    /** Whether every partner's memory is mapped, so that no transport needs polling for this window's data. */
    public boolean mapsAllPartners() {
        for (PeerState partner : partners.values()) {
            if (!partner.endpoint().maps()) {
                return false;
            }
        }
        return true;
    }

    /**
     * Begins the teardown, which withdraws what is in flight. The call's context must already have a limit and a cause,
     * and the teardown closes it.
     */
    public Teardown retire() {
        Teardown teardown = new Teardown(this, List.copyOf(partners.values()), exposed);
        announceEnd();
        return teardown;
    }

    /** Begins a teardown that sends no message. All members must already know that all their operations have landed. */
    public Teardown retireByAgreement() {
        return new Teardown(this, List.of(), false);
    }

    /** Tells the partners the limit at which the call ends, unless they have been told already. */
    public void announceEnd() {
        if (routes.channel().limit() < announcedLimit) {
            announcedLimit = routes.channel().limit();
            routes.channel().announceEndAndRecall(partnerRanks());
        }
    }

    void free() {
        partners.values().forEach(PeerState::closeRemotes);
        List.copyOf(attachments).forEach(this::detach);
    }

    /** Frees the memory without calling the transports, which are closed. */
    public void dispose() {
        attachments.forEach(attachment -> attachment.memory().block().release());
        attachments.clear();
    }
}
