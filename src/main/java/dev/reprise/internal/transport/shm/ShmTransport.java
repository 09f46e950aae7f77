package dev.reprise.internal.transport.shm;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ObjectArrays;
import dev.reprise.api.PeerFailedException;
import dev.reprise.api.RepriseException;
import dev.reprise.internal.config.Setting;
import dev.reprise.internal.memory.Mapping;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.memory.Platform;
import dev.reprise.internal.memory.Slab;
import dev.reprise.internal.memory.SlabName;
import dev.reprise.internal.memory.Span;
import dev.reprise.internal.progress.EventSource;
import dev.reprise.internal.progress.IdleStrategy;
import dev.reprise.internal.transport.ControlTransport;
import dev.reprise.internal.transport.Endpoint;
import dev.reprise.internal.transport.Link;
import dev.reprise.internal.transport.Liveness;
import dev.reprise.internal.transport.Registration;
import dev.reprise.internal.transport.TransportContext;
import dev.reprise.internal.wire.Log;
import dev.reprise.internal.wire.WireReader;
import dev.reprise.internal.wire.WireWriter;
import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ObjLongConsumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Reaches the ranks, processes or threads, whose mailboxes this rank can map and which can map its own. */
public final class ShmTransport implements ControlTransport {
    private static final long VERDICT_POLL_NANOS = 200_000;

    private final TransportContext context;
    private final Slab slab;
    private final Mailbox mailbox;
    private final @Nullable ShmEndpoint[] byRank;
    private ShmEndpoint[] endpoints = {};
    private RingReader[] readers = {};
    private long ringsOpened;
    /**
     * Set when a new ring exceeds the memory limit. The next poll throws it and so fails the rank. The ring is opened
     * all the same, because a send cannot fail the rank, and reporting the failure needs rings.
     */
    private @Nullable RepriseException overdraft;

    public ShmTransport(TransportContext context) {
        this.context = context;
        byRank = new ShmEndpoint[context.size()];
        try {
            slab = Slab.reserve(Mailbox.ringOffset(context.size(), context.size()));
        } catch (IOException e) {
            throw noMemory(e);
        }
        mailbox = new Mailbox(slab.address(), context.size());
        try {
            slab.commit(0, Mailbox.headerBytes(context.size()));
            mailbox.doorbell().initialise();
        } catch (IOException e) {
            slab.close();
            throw noMemory(e);
        }
    }

    /** Returns the reason why this system cannot use shared memory, or empty if it can. */
    public static Optional<String> obstacle() {
        if (Slab.SHAREABLE) {
            return Optional.empty();
        }
        return Optional.of(
                Platform.NATIVE_ACCESS ? "it needs Linux, with memfd_create and /proc" : Platform.HOW_TO_GRANT);
    }

    @Override
    public String name() {
        return "shm";
    }

    @Override
    public byte[] address() {
        WireWriter out = new WireWriter().putString(context.config().text(Setting.HOST));
        slab.name().write(out);
        return out.toBytes();
    }

    /**
     * Mapping may succeed in only one direction, so each rank publishes whom it could map, and then reads its peers'
     * verdicts.
     */
    @Override
    public void connect(List<byte[]> addresses, byte[] secret) {
        Map<Integer, Candidate> candidates = new LinkedHashMap<>();
        try {
            for (int peer = 0; peer < context.size(); peer++) {
                Candidate candidate = peer == context.rank() ? null : probe(peer, addresses.get(peer));
                if (candidate != null) {
                    candidates.put(peer, candidate);
                }
                // Release: pairs with the acquire in awaitVerdict.
                NativeAccess.setRelease(
                        mailbox.verdictOn(peer), candidate == null ? Mailbox.OUT_OF_REACH : Mailbox.MAPPED);
            }
            long deadline = System.nanoTime()
                    + context.config().duration(Setting.JOIN_TIMEOUT).toNanos();
            for (int peer : List.copyOf(candidates.keySet())) {
                Candidate candidate = requireNonNull(candidates.get(peer));
                if (awaitVerdict(peer, candidate, deadline) == Mailbox.MAPPED) {
                    byRank[peer] = new ShmEndpoint(context, mailbox, peer, candidate.name, candidate.mapping);
                    candidates.remove(peer);
                }
            }
        } finally {
            candidates.values().forEach(candidate -> candidate.mapping.unmap());
            endpoints = Arrays.stream(byRank).filter(Objects::nonNull).toArray(ShmEndpoint[]::new);
        }
    }

    private record Candidate(SlabName name, Mapping mapping) {}

    private @Nullable Candidate probe(int peer, byte[] address) {
        WireReader in = new WireReader(address);
        if (address.length == 0 || !in.getString().equals(context.config().text(Setting.HOST))) {
            return null;
        }
        SlabName name = SlabName.read(in);
        try {
            return new Candidate(name, name.map());
        } catch (IOException e) {
            Log.get().log(System.Logger.Level.DEBUG, "shm does not reach rank {0}: {1}", peer, e.getMessage());
            return null;
        }
    }

    private long awaitVerdict(int peer, Candidate candidate, long deadline) {
        long word = new Mailbox(candidate.mapping.address(), context.size()).verdictOn(context.rank());
        while (true) {
            boolean alive = candidate.name.isHeld();
            // Acquire: pairs with the release of the verdict in connect.
            long verdict = NativeAccess.getAcquire(word);
            if (verdict != Mailbox.UNDECIDED) {
                return verdict;
            }
            if (!alive || System.nanoTime() - deadline > 0) {
                String why = alive ? "it fell silent" : "its process ended";
                throw new PeerFailedException(peer, "rank " + peer + " failed: " + why + " while it was joining");
            }
            IdleStrategy.park(VERDICT_POLL_NANOS);
        }
    }

    @Override
    public @Nullable Endpoint query(int peer) {
        return byRank[peer];
    }

    @Override
    public boolean reaches(int peer) {
        return byRank[peer] != null;
    }

    @Override
    public Registration register(Span memory) {
        return new ShmRegistration(memory, memory.address());
    }

    @Override
    public Link link(int peer) {
        ShmEndpoint endpoint = requireNonNull(byRank[peer]);
        if (!endpoint.hasLink() && overdraft == null) {
            overdraft = context.pool().chargeRing(Ring.bytes(Mailbox.ringCapacity(context.size())));
        }
        try {
            return endpoint.link(slab);
        } catch (IOException e) {
            throw noMemory(e);
        }
    }

    @Override
    public int poll() {
        if (overdraft != null) {
            throw overdraft;
        }
        // Acquire: pairs with the increment in ShmEndpoint.link.
        long opened = NativeAccess.getAcquire(mailbox.ringsOpened());
        if (opened != ringsOpened) {
            ringsOpened = opened;
            findNewRings();
        }
        int work = 0;
        for (RingReader reader : readers) {
            work += reader.poll();
        }
        return work;
    }

    @Override
    public Optional<EventSource> events() {
        return Optional.of(mailbox.doorbell());
    }

    private void findNewRings() {
        for (ShmEndpoint endpoint : endpoints) {
            RingReader reader = endpoint.tryBeginReading();
            if (reader != null) {
                readers = ObjectArrays.concat(readers, reader);
            }
        }
    }

    @Override
    public void beat() {
        // Release: pairs with the acquire in ShmEndpoint.pulse.
        NativeAccess.setRelease(mailbox.pulse(), NativeAccess.get(mailbox.pulse()) + 1);
    }

    @Override
    public long pulse(int peer) {
        return requireNonNull(byRank[peer]).pulse();
    }

    @Override
    public void checkPeers() {
        for (ShmEndpoint endpoint : endpoints) {
            endpoint.checkAlive();
        }
    }

    @Override
    public boolean sever(int peer) {
        ShmEndpoint endpoint = byRank[peer];
        return endpoint == null || endpoint.sever();
    }

    @Override
    public Liveness livenessOf(int peer) {
        return requireNonNull(byRank[peer]).hasExited() ? Liveness.EXITED : Liveness.UNKNOWN;
    }

    @Override
    public boolean isFlushed() {
        return true;
    }

    @Override
    public void report(ObjLongConsumer<String> counters) {
        counters.accept("shm.bytes", sum(ShmEndpoint::bytes));
        counters.accept("shm.messages", sum(ShmEndpoint::messages));
        counters.accept("shm.mappings", sum(ShmEndpoint::mappings));
    }

    /** The peers keep their mappings of this rank's rings, so there is nothing to wait for. */
    @Override
    public void close(long deadlineNanos) {
        Arrays.stream(endpoints).forEach(ShmEndpoint::close);
        slab.close();
    }

    private long sum(ToLongFunction<ShmEndpoint> count) {
        return Arrays.stream(endpoints).mapToLong(count).sum();
    }

    private static RepriseException noMemory(IOException cause) {
        return new RepriseException("cannot get shared memory for messages: " + cause.getMessage(), cause);
    }
}
