package dev.reprise.internal.rma;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.reprise.api.Datatype;
import dev.reprise.api.Region;
import dev.reprise.internal.exposure.Attachment;
import dev.reprise.internal.exposure.DynamicWindow;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.memory.Pool;
import dev.reprise.internal.memory.Span;
import dev.reprise.internal.types.MemoryTypes;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The regions that one member knows: its own, and those of its peers that it has been told of.
 *
 * <p>A detach goes to every peer, and each answers once its operations on the region have landed. So when a detach is
 * over, every origin refuses the region by itself, and nothing is on its way to the memory.
 */
final class RegionTable {
    /** Stands for the address space, among the arrays that regions lie in. */
    private static final Object NATIVE = new Object();

    private final DynamicWindow window;
    private final Pool pool;
    private final WindowControl notices;
    private final long windowId;
    private final int self;
    private final Map<Long, Own> own = new HashMap<>();
    private final IdentityHashMap<Object, RangeSet<Long>> occupied = new IdentityHashMap<>();
    private final Map<Name, WindowRegion> foreign = new HashMap<>();

    /** The ids that each peer has detached. Neighbours merge, so this grows only with the regions that live. */
    private final Map<Integer, RangeSet<Long>> detached = new HashMap<>();

    /** Peers' regions that are being detached while operations on them are still under way. */
    private final List<WindowRegion> draining = new ArrayList<>();

    private long lastId;

    private record Name(int owner, long id) {}

    private record Own(
            WindowRegion region,
            MemorySegment memory,
            @Nullable Attachment attachment,
            BitSet forgottenBy) {}

    RegionTable(DynamicWindow window, Pool pool, WindowControl notices, long windowId) {
        this.window = window;
        this.pool = pool;
        this.notices = notices;
        this.windowId = windowId;
        self = window.routes().channel().group().rank();
    }

    WindowRegion attach(MemorySegment memory, Datatype type) {
        Segments.checkWritable("memory to attach", memory);
        MemoryTypes.check("attached", memory, requireNonNull(type, "type"));
        RangeSet<Long> taken = occupied.get(baseOf(memory));
        if (taken != null && taken.intersects(rangeOf(memory))) {
            throw new IllegalArgumentException("the memory to attach overlaps " + overlapping(memory));
        }
        Span span = memory.byteSize() == 0 ? null : pool.retain(memory);
        checkArgument(
                span != null || !Segments.isConfined(memory),
                "the memory to attach is confined to one thread, so peers could not be served while that computes");
        Attachment attachment = null;
        if (span != null) {
            attachment = window.attach(span);
            span.block().release();
        }
        byte[] keys = attachment == null ? new byte[0] : attachment.keys();
        int skew = (int) (memory.address() % Long.BYTES);
        Descriptor descriptor = new Descriptor(windowId, self, ++lastId, memory.byteSize(), skew, type, keys);
        WindowRegion region = new WindowRegion(this, descriptor);
        region.reachAt(span == null ? memory : NativeAccess.ALL, span == null ? 0 : span.address());
        own.put(lastId, new Own(region, memory, attachment, new BitSet()));
        occupied.computeIfAbsent(baseOf(memory), _ -> TreeRangeSet.create()).add(rangeOf(memory));
        return region;
    }

    /** The one object for a described region. */
    WindowRegion find(byte[] description) {
        Descriptor descriptor = Descriptor.parse(description);
        checkArgument(descriptor.window() == windowId, "the bytes describe a region of another window");
        Own mine = descriptor.owner() == self ? own.get(descriptor.id()) : null;
        if (mine != null) {
            return mine.region;
        }
        if (descriptor.owner() == self || detachedBy(descriptor.owner()).contains(descriptor.id())) {
            WindowRegion stale = new WindowRegion(this, descriptor);
            stale.detached = true;
            return stale;
        }
        return foreign.computeIfAbsent(
                new Name(descriptor.owner(), descriptor.id()), _ -> new WindowRegion(this, descriptor));
    }

    /** A region that the user names, if it is this window's and still attached. */
    WindowRegion check(Region region) {
        if (!(requireNonNull(region, "region") instanceof WindowRegion known) || known.regionTable != this) {
            throw new IllegalArgumentException(region + " belongs to another window");
        }
        known.checkAttached();
        return known;
    }

    WindowRegion checkOwn(Region region) {
        WindowRegion known = check(region);
        checkArgument(known.owner() == self, "%s is not this rank's, which is rank %s", known, self);
        return known;
    }

    /** The region that a request names. */
    WindowRegion served(long id) {
        Own mine = requireNonNull(own.get(id), "a request for a region that is not attached");
        checkState(
                mine.attachment != null || mine.memory.scope().isAlive(),
                "the arena of %s was closed while it was attached",
                mine.region);
        return mine.region;
    }

    void beginDetach(WindowRegion region) {
        region.detached = true;
        notices.sendToAll(WindowControl.Kind.DETACHING, out -> out.putLong(region.descriptor.id()));
    }

    /** Whether a member has done with a region that this rank is detaching. */
    boolean isForgotten(WindowRegion region, int member) {
        return member == self
                ? region.unlanded == 0
                : requireNonNull(own.get(region.descriptor.id())).forgottenBy.get(member);
    }

    void finishDetach(WindowRegion region) {
        Own mine = requireNonNull(own.remove(region.descriptor.id()));
        occupied.computeIfPresent(baseOf(mine.memory), (_, taken) -> {
            taken.remove(rangeOf(mine.memory));
            return taken.isEmpty() ? null : taken;
        });
        if (mine.attachment != null) {
            window.detach(mine.attachment);
        }
    }

    void onDetaching(int owner, long id) {
        detachedBy(owner).add(Range.closedOpen(id, id + 1));
        WindowRegion region = foreign.remove(new Name(owner, id));
        if (region == null) {
            notices.send(owner, WindowControl.Kind.FORGOTTEN, out -> out.putLong(id));
        } else {
            region.detached = true;
            draining.add(region);
        }
    }

    void onForgotten(int peer, long id) {
        // A peer that has closed is not waited for, so its answer may come late.
        Own mine = own.get(id);
        if (mine != null) {
            mine.forgottenBy.set(peer);
        }
    }

    /** Answers the detaches that nothing holds up any more. */
    void poll() {
        if (!draining.isEmpty()) {
            draining.removeIf(this::tryForget);
        }
    }

    /** Lets go of the user's memory. What is allocated is freed with the window. */
    void abandon() {
        own.clear();
        occupied.clear();
    }

    private boolean tryForget(WindowRegion region) {
        if (region.unlanded > 0) {
            return false;
        }
        if (region.remote != null) {
            window.partner(region.owner()).close(region.remote);
        }
        notices.send(region.owner(), WindowControl.Kind.FORGOTTEN, out -> out.putLong(region.descriptor.id()));
        return true;
    }

    private RangeSet<Long> detachedBy(int owner) {
        return detached.computeIfAbsent(owner, _ -> TreeRangeSet.create());
    }

    private List<WindowRegion> overlapping(MemorySegment memory) {
        return own.values().stream()
                .filter(mine -> Segments.overlap(mine.memory, memory))
                .map(Own::region)
                .toList();
    }

    private static Object baseOf(MemorySegment memory) {
        return memory.heapBase().orElse(NATIVE);
    }

    private static Range<Long> rangeOf(MemorySegment memory) {
        return Range.closedOpen(memory.address(), memory.address() + memory.byteSize());
    }
}
