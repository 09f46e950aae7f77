package dev.reprise.internal.transport.shm;

import dev.reprise.api.PeerFailedException;
import dev.reprise.api.RepriseException;
import dev.reprise.internal.kernel.Copies;
import dev.reprise.internal.memory.Mapping;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.memory.Slab;
import dev.reprise.internal.memory.SlabName;
import dev.reprise.internal.transport.Completion;
import dev.reprise.internal.transport.Endpoint;
import dev.reprise.internal.transport.Inbox;
import dev.reprise.internal.transport.Link;
import dev.reprise.internal.transport.MessageHandler;
import dev.reprise.internal.transport.Registration;
import dev.reprise.internal.transport.RemoteMemory;
import dev.reprise.internal.transport.TransportContext;
import java.io.IOException;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** One peer on this host. Every operation is a copy or a store, so it is complete when it returns. */
final class ShmEndpoint implements Endpoint {
    private final int peer;
    private final SlabName mailboxName;
    private final Mapping mailboxMapping;
    private final Mailbox mailbox;
    private final Doorbell doorbell;
    private final int rank;
    private final Mailbox own;
    private final SharedSlots slots;
    private final RingReader incoming;
    private final MessageHandler handler;
    private final MappedSlabs slabs = new MappedSlabs();

    private @Nullable RingWriter outgoing;
    private boolean reading;
    private boolean lost;
    private long bytes;
    private long messages;

    ShmEndpoint(TransportContext context, Mailbox own, int peer, SlabName mailboxName, Mapping mailboxMapping) {
        this.peer = peer;
        this.mailboxName = mailboxName;
        this.mailboxMapping = mailboxMapping;
        this.handler = context.handler();
        mailbox = new Mailbox(mailboxMapping.address(), context.size());
        doorbell = mailbox.doorbell();
        rank = context.rank();
        this.own = own;
        slots = new SharedSlots(own.ringTo(peer), mailbox.ringTo(rank), rank < peer);
        incoming = new RingReader(mailbox.ringTo(rank), slots, doorbell, peer, handler);
    }

    @Override
    public int latencyNanos() {
        return 100;
    }

    @Override
    public boolean maps() {
        return true;
    }

    @Override
    public RemoteMemory open(byte[] key) {
        try {
            return slabs.open(key);
        } catch (IOException e) {
            throw mailboxName.isHeld()
                    ? new RepriseException("cannot map the memory of rank " + peer + ": " + e.getMessage(), e)
                    : new PeerFailedException(peer, "rank " + peer + " failed: it is gone, and so is its memory");
        }
    }

    @Override
    public boolean tryPut(
            Registration source, long from, RemoteMemory target, long to, long length, Completion completion) {
        Copies.copy(addressOf(source) + from, addressOf(target) + to, length);
        countDirect(length);
        return true;
    }

    @Override
    public boolean tryPutSignal(
            Registration source,
            long from,
            RemoteMemory target,
            long to,
            long length,
            RemoteMemory counters,
            long counter,
            long value,
            Completion completion) {
        Copies.copy(addressOf(source) + from, addressOf(target) + to, length);
        // Release: pairs with the acquire by which the target reads its counter.
        NativeAccess.setRelease(addressOf(counters) + counter, value);
        doorbell.ring();
        countDirect(length);
        return true;
    }

    @Override
    public boolean trySignal(RemoteMemory counters, long counter, long value, Completion completion) {
        // Release: pairs with the acquire by which the target reads its counter.
        NativeAccess.setRelease(addressOf(counters) + counter, value);
        doorbell.ring();
        messages++;
        return true;
    }

    @Override
    public boolean tryGet(
            Registration destination, long to, RemoteMemory target, long from, long length, Completion completion) {
        Copies.copy(addressOf(target) + from, addressOf(destination) + to, length);
        countDirect(length);
        return true;
    }

    @Override
    public boolean tryFlush(Completion completion) {
        // A put has landed once it has left this core's store buffer.
        VarHandle.fullFence();
        return true;
    }

    @Override
    public boolean isCutOff() {
        // This fence orders the reads of the data before the read of the flag. It pairs with the fence in cutOff.
        VarHandle.acquireFence();
        return NativeAccess.getAcquire(mailbox.severed(rank)) != 0;
    }

    @Override
    public void countDirect(long length) {
        bytes += length;
        messages++;
    }

    @Override
    public void wake() {
        doorbell.ring();
    }

    @Override
    public @Nullable Inbox inbox() {
        return reading ? incoming : null;
    }

    boolean hasLink() {
        return outgoing != null;
    }

    /** Opens the ring to the peer at its first use. */
    Link link(Slab slab) throws IOException {
        if (outgoing == null) {
            Ring ring = own.ringTo(peer);
            slab.commit(ring.address() - slab.address(), Ring.bytes(ring.capacity()));
            outgoing = new RingWriter(ring, slots, doorbell);
            // Releases: pair with the acquires in tryBeginReading and ShmTransport.poll.
            NativeAccess.setRelease(mailbox.openedBy(rank), 1);
            NativeAccess.increment(mailbox.ringsOpened());
        }
        return outgoing;
    }

    /** Returns the reader of the peer's ring the first time that the ring is found open, and otherwise null. */
    @Nullable
    RingReader tryBeginReading() {
        // Acquire: pairs with the release in link.
        if (reading || NativeAccess.getAcquire(own.openedBy(peer)) == 0) {
            return null;
        }
        reading = true;
        return incoming;
    }

    void checkAlive() {
        if ((reading || outgoing != null) && !lost && !mailboxName.isHeld()) {
            lost = true;
            // Drain the ring first, since its last frame may be a goodbye. Acquire: pairs with the release in link.
            boolean more = NativeAccess.getAcquire(own.openedBy(peer)) != 0;
            while (more) {
                more = incoming.poll() > 0;
            }
            handler.onLost(peer, true, "its process " + mailboxName.process() + " ended without closing Reprise");
        }
    }

    long pulse() {
        // Acquire: pairs with the release in ShmTransport.beat.
        return NativeAccess.getAcquire(mailbox.pulse());
    }

    /** Cuts the peer off, and returns whether it has exited. A process that is only stopped could wake in mid-copy. */
    boolean sever() {
        cutOff();
        return hasExited();
    }

    boolean hasExited() {
        return !mailboxName.isHeld();
    }

    private void cutOff() {
        NativeAccess.setRelease(own.severed(peer), 1);
        // This orders the user's next writes after that store. It pairs with the fence and the acquire in isCutOff.
        VarHandle.fullFence();
    }

    long bytes() {
        return bytes;
    }

    long messages() {
        return messages;
    }

    int mappings() {
        return slabs.size();
    }

    void close() {
        cutOff();
        slabs.close();
        mailboxMapping.unmap();
    }

    private static long addressOf(Registration memory) {
        return ((ShmRegistration) memory).address();
    }

    private static long addressOf(RemoteMemory memory) {
        return ((MappedSlabs.View) memory).mappedAddress();
    }
}
