package dev.reprise.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.reprise.internal.datatype.Arithmetic;
import dev.reprise.internal.exposure.Attachment;
import dev.reprise.internal.exposure.DynamicWindow;
import dev.reprise.internal.memory.Block;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.memory.Pool;
import dev.reprise.internal.memory.Span;
import dev.reprise.internal.schedule.Area;
import dev.reprise.internal.schedule.RmaSchedule;
import dev.reprise.internal.wire.WireReader;
import dev.reprise.internal.wire.WireWriter;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one rank attaches to a plan's window: the user's buffers if they are allocated, and one block of its own.
 *
 * <pre>
 *  0    revoked: set when the plan ends here, so that a peer which was reading these buffers discards what it read
 *  128  the schedule's areas, each on a 128-byte boundary: ports and shared slots, scratch, private
 * </pre>
 */
final class PlanMemory {
    static final long REVOKED = 0;

    private static final byte[] NO_KEY = {};

    private final int rank;
    private final Map<Area, Long> offsets = new HashMap<>();
    private final Attachment own;
    private final @Nullable Attachment input;
    private final @Nullable Attachment output;
    private final @Nullable EdgeBinder edges;
    private final @Nullable PackedBinder packed;

    /** Where the areas that one peer may touch lie, as that peer is told. */
    record Keys(byte[] own, long port, long shared, long scratch, byte[] input, byte[] output, byte[] views) {
        static Keys read(byte[] bytes) {
            WireReader in = new WireReader(bytes);
            return new Keys(
                    in.getBytes(),
                    in.getLong(),
                    in.getLong(),
                    in.getLong(),
                    in.getBytes(),
                    in.getBytes(),
                    in.getBytes());
        }
    }

    PlanMemory(DynamicWindow window, Pool pool, CollectiveArgs call, RmaSchedule schedule) {
        rank = schedule.rank();
        long bytes = NativeAccess.LINE_PAIR;
        for (Map.Entry<Area, Long> area : schedule.areas().entrySet()) {
            offsets.put(area.getKey(), bytes);
            bytes += NativeAccess.align(area.getValue(), NativeAccess.LINE_PAIR);
        }
        Block block = pool.allocate(bytes);
        own = window.attach(block.span());
        block.release();
        // No transport may touch a buffer whose values are converted on their way.
        Arithmetic arithmetic = call.arithmetic();
        input = arithmetic != null && arithmetic.convertsInput() ? null : attach(window, call.input());
        output = arithmetic != null && arithmetic.narrows() ? null : attach(window, call.output());
        packed = arithmetic == null ? null : new PackedBinder(window, call, arithmetic);
        edges = call.edges() == null ? null : new EdgeBinder(window, call.edges());
    }

    private static @Nullable Attachment attach(DynamicWindow window, UserBuffer buffer) {
        Span span = buffer.span();
        return span == null ? null : window.attach(span);
    }

    byte[] keysFor(int peer) {
        return new WireWriter()
                .putBytes(own.registrationFor(peer).key())
                .putLong(offsets.getOrDefault(Area.port(rank, peer), -1L))
                .putLong(offsets.getOrDefault(Area.sharedBy(rank, peer), -1L))
                .putLong(offsets.getOrDefault(Area.of(Area.Kind.SCRATCH, rank), -1L))
                .putBytes(input == null ? NO_KEY : input.registrationFor(peer).key())
                .putBytes(output == null ? NO_KEY : output.registrationFor(peer).key())
                .putBytes(edges != null ? edges.keysFor(peer) : packed != null ? packed.keysFor(peer) : NO_KEY)
                .toBytes();
    }

    /** What holds one of this rank's areas; null for a buffer that is not allocated. */
    @Nullable
    Attachment attachmentOf(Area area) {
        return switch (area.kind()) {
            case INPUT -> input;
            case OUTPUT -> output;
            case SCRATCH, PORT, PRIVATE, SHARED -> own;
        };
    }

    /** Where the area begins in its attachment or buffer. */
    long offsetOf(Area area) {
        return area.isUsers() ? 0 : requireNonNull(offsets.get(area));
    }

    /** Only in an exchange. */
    @Nullable
    EdgeBinder edges() {
        return edges;
    }

    /** Only in a reduction that has an {@link Arithmetic}. */
    @Nullable
    PackedBinder packed() {
        return packed;
    }

    long revokedAddress() {
        return own.memory().address() + REVOKED;
    }
}
