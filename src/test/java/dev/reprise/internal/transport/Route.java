package dev.reprise.internal.transport;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.memory.Span;
import dev.reprise.internal.transport.Cluster.Rank;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** The way from one rank of a {@link Cluster} to another. Its operations poll the cluster until they are accepted. */
public final class Route {
    private static final int GUARD_BYTES = 67;
    private static final byte GUARD = 0x5a;

    /** Registered bytes of the origin's. */
    public record Near(Span span, Registration registration) {}

    /** Registered bytes of the target's, opened by the origin. */
    public record Far(Span span, Registration registration, RemoteMemory opened) {
        public long counter(long offset) {
            // Pairs with the release in the transport's signal.
            return NativeAccess.getAcquire(span.address() + offset);
        }
    }

    private final Cluster cluster;
    private final Rank origin;
    private final Rank target;
    private final Transport transport;
    private final Endpoint endpoint;
    private final List<Span> guards = new ArrayList<>();

    public Route(Cluster cluster, int from, int to) {
        this.cluster = cluster;
        origin = cluster.rank(from);
        target = cluster.rank(to);
        transport = origin.transportTo(to);
        endpoint = transport.query(to);
    }

    public static byte[] read(Span span) {
        return NativeAccess.ALL.asSlice(span.address(), span.bytes()).toArray(JAVA_BYTE);
    }

    /** Fills a span with bytes that depend on a seed, and returns them. */
    public static byte[] fill(Span span, long seed) {
        byte[] bytes = new byte[Math.toIntExact(span.bytes())];
        new SplittableRandom(seed).nextBytes(bytes);
        MemorySegment.copy(bytes, 0, NativeAccess.ALL, JAVA_BYTE, span.address(), bytes.length);
        return bytes;
    }

    public static void assertHolds(Span span, byte[] expected) {
        assertThat(Arrays.mismatch(read(span), expected))
                .as("the first wrong byte of %d", expected.length)
                .isEqualTo(-1);
    }

    public Rank origin() {
        return origin;
    }

    public Rank target() {
        return target;
    }

    public Transport transport() {
        return transport;
    }

    public Endpoint endpoint() {
        return endpoint;
    }

    /** Misaligned, and between guard bytes. */
    public Near near(long bytes) {
        return near(guarded(origin, bytes));
    }

    public Near near(Span span) {
        return new Near(span, transport.register(span));
    }

    /** Misaligned, and between guard bytes. */
    public Far far(long bytes) {
        return far(guarded(target, bytes));
    }

    public Far far(Span span) {
        Registration registration = target.transportTo(origin.id()).register(span);
        return new Far(span, registration, endpoint.open(registration.key()));
    }

    public Far counters(int count) {
        return far(target.allocate((long) count * Long.BYTES));
    }

    public void put(Near source, Far sink, Completion completion) {
        cluster.offer(() -> endpoint.tryPut(source.registration, 0, sink.opened, 0, source.span.bytes(), completion));
    }

    /** Raises the first counter. */
    public void putSignal(Near source, Far sink, Far counters, long value, Completion completion) {
        cluster.offer(() -> tryPutSignal(source, sink, counters, value, completion));
    }

    public boolean tryPutSignal(Near source, Far sink, Far counters, long value, Completion completion) {
        return endpoint.tryPutSignal(
                source.registration, 0, sink.opened, 0, source.span.bytes(), counters.opened, 0, value, completion);
    }

    public void signal(Far counters, long counter, long value, Completion completion) {
        cluster.offer(() -> endpoint.trySignal(counters.opened, counter, value, completion));
    }

    public void get(Near sink, Far source, Completion completion) {
        cluster.offer(() -> endpoint.tryGet(sink.registration, 0, source.opened, 0, sink.span.bytes(), completion));
    }

    public void send(byte[] message) {
        cluster.offer(() -> trySend(message));
    }

    public boolean trySend(byte[] message) {
        return trySend(transport.link(target.id()), message);
    }

    public static boolean trySend(Link link, byte[] message) {
        long frame = link.claim(message.length);
        if (frame != 0) {
            MemorySegment.copy(message, 0, NativeAccess.ALL, JAVA_BYTE, frame, message.length);
            link.commit();
        }
        return frame != 0;
    }

    public static byte[] read(long address, int length) {
        return NativeAccess.ALL.asSlice(address, length).toArray(JAVA_BYTE);
    }

    /** Returns once all that was put or signalled has landed. */
    public void flush() {
        Completion flushed = Completion.local();
        cluster.offer(() -> endpoint.tryFlush(flushed));
        cluster.pollUntil("the flush completes", flushed::isLocallyDone);
    }

    public void assertGuardsIntact() {
        guards.forEach(guard -> assertThat(read(guard)).as("guard bytes").containsOnly(GUARD));
    }

    private Span guarded(Rank rank, long bytes) {
        Span whole = rank.allocate(bytes + 2 * GUARD_BYTES);
        for (Span guard : List.of(whole.slice(0, GUARD_BYTES), whole.slice(GUARD_BYTES + bytes, GUARD_BYTES))) {
            NativeAccess.ALL.asSlice(guard.address(), GUARD_BYTES).fill(GUARD);
            guards.add(guard);
        }
        return whole.slice(GUARD_BYTES, bytes);
    }
}
