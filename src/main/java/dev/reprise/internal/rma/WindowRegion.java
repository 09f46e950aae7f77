package dev.reprise.internal.rma;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import dev.reprise.api.Datatype;
import dev.reprise.api.Region;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.msg.Requests;
import dev.reprise.internal.transport.RemoteMemory;
import dev.reprise.internal.types.MemoryTypes;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A region as one member sees it. A member has one such object for each region, so a detach reaches every user. */
final class WindowRegion implements Region {
    final RegionTable regionTable;
    final Descriptor descriptor;

    /** Null until the first access, and unless it is a peer's allocated memory. */
    @Nullable
    RemoteMemory remote;

    /** This rank's operations on it that have not landed. */
    int unlanded;

    boolean detached;

    /** Where this rank can touch it, if it can: a segment of its own, or {@link NativeAccess#ALL} and an address. */
    private @Nullable MemorySegment memory;

    private long base;

    WindowRegion(RegionTable regionTable, Descriptor descriptor) {
        this.regionTable = regionTable;
        this.descriptor = descriptor;
    }

    @Override
    public int owner() {
        return descriptor.owner();
    }

    @Override
    public long byteSize() {
        return descriptor.bytes();
    }

    @Override
    public byte[] toBytes() {
        return descriptor.toBytes();
    }

    @Override
    public String toString() {
        return "region " + descriptor.id() + " of rank " + owner();
    }

    void reachAt(MemorySegment segment, long offset) {
        memory = segment;
        base = offset;
    }

    boolean isInReach() {
        return memory != null;
    }

    /** Some of its bytes. Only if it is in reach. */
    MemorySegment slice(long offset, long bytes) {
        return requireNonNull(memory).asSlice(base + offset, bytes);
    }

    /** Sends a frame whose data is a copy of some of its bytes, and offers the link those as a loan. */
    void lend(Requests link, long frame, long offset, int bytes) {
        var _ = link.commitLending(frame, requireNonNull(memory), base + offset, bytes);
    }

    void checkAttached() {
        checkState(!detached, "%s has been detached", this);
    }

    void checkBounds(long offset, long bytes) {
        if (offset < 0 || offset > byteSize() - bytes) {
            throw new IllegalArgumentException("%d bytes at offset %d are out of the bounds of %s, which has %d"
                    .formatted(bytes, offset, this, byteSize()));
        }
    }

    /** The type of a put or get that names none: the region's, unless the buffer says which 16-bit type that is. */
    Datatype typeOfCopy(MemorySegment buffer) {
        Datatype held = descriptor.elementType();
        return held == Datatype.SHORT && MemoryTypes.of(buffer).byteSize() == Short.BYTES
                ? MemoryTypes.of(buffer)
                : held;
    }

    /** Throws unless an access has the region's type, and covers whole elements of it. */
    void checkElements(long offset, long bytes, Datatype type, boolean atomic) {
        Datatype held = descriptor.elementType();
        checkArgument(MemoryTypes.fits(held, type), "%s holds %s, which contradicts the datatype %s", this, held, type);
        int lowBits = type.byteSize() - 1;
        checkArgument((bytes & lowBits) == 0, "%s bytes are not a whole number of %s elements", bytes, type);
        // Among bytes an element may begin anywhere, but an atomic one needs an aligned address.
        boolean cutsElement = held != Datatype.BYTE && (offset & lowBits) != 0;
        if (cutsElement || (atomic && ((descriptor.skew() + offset) & lowBits) != 0)) {
            throw new IllegalArgumentException(
                    "a %s at offset %d of %s is misaligned: offsets count bytes, and it must lie on a multiple of %d"
                            .formatted(type, offset, this, type.byteSize()));
        }
    }

    /**
     * Applies one piece of an access. Mapped origins and the owner's progress both come through here, and take the
     * owner's latch, so atomic accesses exclude each other whichever way they came.
     *
     * @param held whether the source may be read by address
     * @param from where the piece begins in the source and in the result
     * @return false if the latch is busy, and nothing was done
     */
    boolean tryApply(SyncBlock owners, Operands operands, boolean held, long offset, long from, long bytes) {
        if (!operands.opCode().isAtomic()) {
            operands.apply(requireNonNull(memory), base + offset, held, from, bytes);
            return true;
        }
        if (!owners.tryLatch()) {
            return false;
        }
        try {
            operands.apply(requireNonNull(memory), base + offset, held, from, bytes);
            return true;
        } finally {
            owners.unlatch();
        }
    }
}
