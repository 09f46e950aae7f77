package mpi;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Region;
import dev.reprise.api.Window;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the memory at a displacement of a window's member. In a dynamic window each member lists what it has attached
 * in a directory, which the others read when they meet a displacement that is new to them.
 *
 * <pre>
 *   entry:   | start | bytes | swapped | length of the description | the region's description ... |
 * </pre>
 */
final class WinMemory {
    private static final int MOST_ATTACHED = 64;
    private static final int ENTRY_BYTES = 512;

    private final Window window;
    private final List<Region> regions;
    private final List<Region> latches;
    private final int[] units;
    private final byte[] swapped;
    private final @Nullable MemorySegment directory;
    private final List<NavigableMap<Long, Place>> known;
    private final @Nullable Attached[] attached = new Attached[MOST_ATTACHED];

    /** Displacements are never used twice, so what others have looked up stays true. */
    private long nextStart = Long.BYTES;

    /**
     * A region, and a byte in it.
     *
     * @param swapped whether its buffer's byte order is not the machine's
     */
    record Place(Region region, long offset, boolean swapped) {
        Place plus(long bytes) {
            return new Place(region, offset + bytes, swapped);
        }
    }

    private record Attached(MemorySegment memory, long start, Region region) {}

    /** With no memory, the window is dynamic. */
    WinMemory(Communicator members, Window window, @Nullable MemorySegment memory, boolean isSwapped, int unit) {
        this.window = window;
        directory =
                memory == null ? members.allocate(dev.reprise.api.Datatype.BYTE, MOST_ATTACHED * ENTRY_BYTES) : null;
        regions = window.iexchange(attachBytes(memory != null ? memory : requireNonNull(directory)))
                .await();
        latches = window.iexchange(attachBytes(members.allocate(dev.reprise.api.Datatype.BYTE, Long.BYTES)))
                .await();
        units = new int[members.size()];
        members.run(Collective.allgather(new int[] {unit}, units));
        swapped = new byte[members.size()];
        members.run(Collective.allgather(new byte[] {(byte) (isSwapped ? 1 : 0)}, swapped));
        known = Stream.<NavigableMap<Long, Place>>generate(TreeMap::new)
                .limit(directory == null ? 0 : members.size())
                .toList();
    }

    /** In MPI a window's memory has no type: each access names its own. */
    private Region attachBytes(MemorySegment memory) {
        return window.attach(memory, dev.reprise.api.Datatype.BYTE);
    }

    /** A word of each member's that is 1 while an origin updates values there that no atomic covers. */
    Region latchOf(int rank) {
        return latches.get(rank);
    }

    Place locate(int rank, int displacement) {
        return directory == null
                ? new Place(regions.get(rank), (long) displacement * units[rank], swapped[rank] != 0)
                : locateAttached(rank, displacement);
    }

    private synchronized Place locateAttached(int rank, int displacement) {
        Map.Entry<Long, Place> below = known.get(rank).floorEntry((long) displacement);
        if (below == null
                || displacement >= below.getKey() + below.getValue().region.byteSize()) {
            below = lookUp(rank, displacement);
        }
        return below.getValue().plus(displacement - below.getKey());
    }

    private Map.Entry<Long, Place> lookUp(int rank, long displacement) {
        LongUnaryOperator read =
                at -> window.fetchAndOp(0, regions.get(rank), at, dev.reprise.api.Datatype.LONG, dev.reprise.api.Op.OR);
        for (long entry = 0; entry < MOST_ATTACHED * ENTRY_BYTES; entry += ENTRY_BYTES) {
            long start = read.applyAsLong(entry);
            if (start > 0 && start <= displacement && displacement < start + read.applyAsLong(entry + Long.BYTES)) {
                boolean isSwapped = read.applyAsLong(entry + 2 * Long.BYTES) != 0;
                long length = read.applyAsLong(entry + 3 * Long.BYTES);
                long first = entry + 4 * Long.BYTES;
                long[] words = LongStream.iterate(first, at -> at < first + length, at -> at + Long.BYTES)
                        .map(read)
                        .toArray();
                if (read.applyAsLong(entry) != start) {
                    continue; // The slot was given to another buffer meanwhile.
                }
                Region region = window.region(
                        MemorySegment.ofArray(words).asSlice(0, length).toArray(JAVA_BYTE));
                Place place = new Place(region, 0, isSwapped);
                known.get(rank).put(start, place);
                return Map.entry(start, place);
            }
        }
        throw MPIException.of(MPI.ERR_DISP, "rank %d has attached nothing at displacement %d", rank, displacement);
    }

    synchronized void attach(MemorySegment memory, boolean isSwapped) {
        int slot = Arrays.asList(attached).indexOf(null);
        if (directory == null) {
            throw MPIException.of(MPI.ERR_WIN, "the window is not dynamic");
        }
        if (slot < 0 || nextStart + memory.byteSize() > Integer.MAX_VALUE) {
            throw MPIException.of(
                    MPI.ERR_NO_MEM, "a window takes %d buffers at a time, and 2 GiB over its life", MOST_ATTACHED);
        }
        Region region = attachBytes(memory);
        byte[] description = region.toBytes();
        MemorySegment entry = directory.asSlice((long) slot * ENTRY_BYTES, ENTRY_BYTES);
        entry.asSlice(4 * Long.BYTES).copyFrom(MemorySegment.ofArray(description));
        entry.setAtIndex(JAVA_LONG, 3, description.length);
        entry.setAtIndex(JAVA_LONG, 2, isSwapped ? 1 : 0);
        entry.setAtIndex(JAVA_LONG, 1, memory.byteSize());
        // Keeps the entry before its start: pairs with the atomic read of the start in lookUp.
        VarHandle.releaseFence();
        entry.setAtIndex(JAVA_LONG, 0, nextStart);
        attached[slot] = new Attached(memory, nextStart, region);
        nextStart += Math.ceilDiv(memory.byteSize() + 1, Long.BYTES) * Long.BYTES;
    }

    synchronized void detach(MemorySegment memory) {
        int slot = slotOf(memory);
        requireNonNull(directory).set(JAVA_LONG, (long) slot * ENTRY_BYTES, 0);
        window.idetach(requireNonNull(attached[slot]).region).await();
        attached[slot] = null;
    }

    synchronized int displacementOf(MemorySegment memory) {
        return (int) requireNonNull(attached[slotOf(memory)]).start;
    }

    private int slotOf(MemorySegment memory) {
        return IntStream.range(0, MOST_ATTACHED)
                .filter(slot -> attached[slot] != null && attached[slot].memory.equals(memory))
                .findFirst()
                .orElseThrow(() -> MPIException.of(MPI.ERR_BUFFER, "the buffer is not attached"));
    }
}
