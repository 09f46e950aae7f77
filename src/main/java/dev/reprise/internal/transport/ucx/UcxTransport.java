package dev.reprise.internal.transport.ucx;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import dev.reprise.api.RepriseException;
import dev.reprise.internal.config.Config;
import dev.reprise.internal.config.Setting;
import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.kernel.Copies;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.memory.Span;
import dev.reprise.internal.progress.EventSource;
import dev.reprise.internal.transport.Endpoint;
import dev.reprise.internal.transport.Link;
import dev.reprise.internal.transport.Registration;
import dev.reprise.internal.transport.Transport;
import dev.reprise.internal.transport.TransportContext;
import dev.reprise.internal.transport.limit.BulkTransfer;
import dev.reprise.internal.transport.limit.Fragment;
import dev.reprise.internal.transport.limit.FragmentSender;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Data over UCX: RDMA where there is a fabric, and otherwise UCX's own tcp lanes. It carries no control messages.
 *
 * <p>A signal is an active message, so it lands only when the target's progress runs. So is a put of up to
 * {@link Tuning.Sizes#eagerBytes}, which the target checks against its open registrations. Each active message confirms
 * those that have come the other way, and a receipt travels alone only if no other message leaves before the next poll.
 *
 * <p>This class names nothing of jucx, so that it can say what is missing when jucx is.
 */
public final class UcxTransport implements Transport {
    private static final Path RDMA_DEVICES = Path.of("/sys/class/infiniband");

    private static final long CLOSING_PAUSE_NANOS = 50_000;

    private final TransportContext context;
    private final Worker worker;
    private final UcxShared shared;
    private final UcxRegions regions = new UcxRegions();
    private final Header header = new Header();
    private final @Nullable UcxEndpoint[] peers;

    private List<byte[]> addresses = List.of();
    private long dropped;
    private boolean closed;

    /** Starts UCX, which is slow. A {@link RepriseException} says what is missing, and how to get it. */
    public UcxTransport(TransportContext context) {
        this(context, RDMA_DEVICES);
    }

    UcxTransport(TransportContext context, Path rdmaDevices) {
        whyUnavailable(context.config()).ifPresent(why -> {
            throw new RepriseException("the ucx transport is unavailable: " + why);
        });
        this.context = context;
        peers = new UcxEndpoint[context.size()];
        Tuning.Sizes sizes;
        try {
            sizes = Tuning.sizes(rdmaDevices);
            worker = new Worker(
                    Tuning.settings(context.address(), System.getenv(), rdmaDevices),
                    new ResumeThrottle(context.config().duration(Setting.HEARTBEAT_TIMEOUT), System.nanoTime()),
                    this::receive);
        } catch (IOException e) {
            throw new RepriseException("cannot choose the network devices for UCX: " + e.getMessage(), e);
        }
        shared = new UcxShared(context, worker, sizes, new FragmentSender() {
            @Override
            public void carry(Fragment fragment) {
                peer(fragment.transfer().peer()).carry(fragment);
            }

            @Override
            public void onWhole(BulkTransfer transfer) {
                peer(transfer.peer()).onWhole(transfer);
            }
        });
    }

    /** Why this process cannot use UCX, and what to do about it; empty if it can. Loads UCX to find out. */
    public static Optional<String> whyUnavailable(Config config) {
        return UcxLibrary.load(config.optional(Setting.UCX_HOME)
                .map(home -> Path.of(home).toAbsolutePath().normalize()));
    }

    @Override
    public String name() {
        return "ucx";
    }

    @Override
    public byte[] address() {
        return worker.address();
    }

    /** The secret is of no use here: UCX lets in whoever reaches its ports. */
    @Override
    public void connect(List<byte[]> addresses, byte[] secret) {
        this.addresses = List.copyOf(addresses);
    }

    @Override
    public @Nullable Endpoint query(int peer) {
        return reaches(peer) ? peer(peer) : null;
    }

    @Override
    public Link link(int peer) {
        return peer(peer);
    }

    @Override
    public Registration register(Span memory) {
        checkState(!closed, "the ucx transport is closed");
        return regions.open(memory, worker.slabs().pin(memory.block().slab()));
    }

    @Override
    @Boundary
    public int poll() {
        if (closed) {
            return 0;
        }
        return worker.progress() + shared.poll();
    }

    @Override
    public Optional<EventSource> events() {
        return Optional.of(worker.events());
    }

    /** Some fabrics let a peer write for as long as the memory is registered, and jucx does not say which is in use. */
    @Override
    public boolean sever(int peer) {
        if (reaches(peer) && !closed) {
            peer(peer).sever();
        }
        return false;
    }

    @Override
    public boolean isFlushed() {
        return shared.isSent();
    }

    @Override
    public void report(ObjLongConsumer<String> counters) {
        shared.report(counters);
        counters.accept("ucx.dropped", dropped);
        counters.accept("ucx.registrations", regions.count());
        counters.accept("ucx.slabs", worker.slabs().count());
    }

    @Override
    public void close(long deadlineNanos) {
        if (closed) {
            return;
        }
        closed = true;
        List<UcxEndpoint> known = Arrays.stream(peers).filter(Objects::nonNull).toList();
        known.forEach(UcxEndpoint::beginClose);
        while (!known.stream().allMatch(UcxEndpoint::isReadyToClose) && deadlineNanos - System.nanoTime() > 0) {
            if (worker.progress() == 0) {
                LockSupport.parkNanos(CLOSING_PAUSE_NANOS);
            }
        }
        known.forEach(UcxEndpoint::sever);
        // Cancelling takes a few turns of progress, and nothing of the peers.
        do {
            worker.progress();
            shared.poll();
        } while (!shared.isSent());

        worker.close();
        shared.sendBuffers.close();
    }

    private boolean reaches(int peer) {
        return peer != context.rank() && peer >= 0 && peer < addresses.size() && addresses.get(peer).length > 0;
    }

    private UcxEndpoint peer(int rank) {
        UcxEndpoint peer = peers[rank];
        if (peer == null) {
            peer = new UcxEndpoint(rank, addresses.get(rank), shared);
            peers[rank] = peer;
        }
        return peer;
    }

    /** UCX calls this only from its progress, which nothing here enters again, so one header serves. */
    private void receive(long headerAddress, long payload, long bytes) {
        header.read(headerAddress);
        int sender = header.sender();
        checkArgument(reaches(sender), "it claims to come from rank %s", sender);
        if (closed) {
            return;
        }
        UcxEndpoint peer = peer(sender);
        if (header.has(Header.FRAME)) {
            peer.frames().arrived(header.value(), payload, (int) bytes);
        } else if (peer.isSevered() || !tryWrite(payload, bytes) || !trySignal()) {
            dropped++;
        }
        peer.onMessage(header);
    }

    private boolean tryWrite(long payload, long bytes) {
        if (header.region() == Header.NONE) {
            return true;
        }
        long target = regions.locate(header.region(), header.offset(), bytes);
        if (target != 0) {
            Copies.copy(payload, target, bytes);
        }
        return target != 0;
    }

    private boolean trySignal() {
        if (header.counters() == Header.NONE) {
            return true;
        }
        long counter = regions.locate(header.counters(), header.counter(), Long.BYTES);
        if (counter != 0) {
            NativeAccess.raise(counter, header.value());
        }
        return counter != 0;
    }
}
