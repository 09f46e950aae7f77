package dev.reprise.internal.memory;

import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** The unused parts of one slab. Allocation takes the best fit in logarithmic time, and adjacent gaps merge. */
final class FreeList {
    private final Slab slab;
    private final NavigableMap<Long, Gap> byAddress = new TreeMap<>();
    private final NavigableSet<Gap> byLength = new TreeSet<>();

    private record Gap(long address, long bytes) implements Comparable<Gap> {
        @Override
        public int compareTo(Gap other) {
            return bytes == other.bytes ? Long.compare(address, other.address) : Long.compare(bytes, other.bytes);
        }
    }

    FreeList(Slab slab) {
        this.slab = slab;
        add(slab.address(), slab.bytes());
    }

    Slab slab() {
        return slab;
    }

    /** Takes bytes from the smallest gap that fits, and returns their address, or 0 if no gap is long enough. */
    long take(long bytes) {
        Gap gap = byLength.ceiling(new Gap(0, bytes));
        if (gap == null) {
            return 0;
        }
        remove(gap);
        if (gap.bytes > bytes) {
            add(gap.address + bytes, gap.bytes - bytes);
        }
        return gap.address;
    }

    void give(long address, long bytes) {
        long begin = address;
        long end = address + bytes;
        Gap following = byAddress.get(end);
        if (following != null) {
            remove(following);
            end += following.bytes;
        }
        Map.Entry<Long, Gap> preceding = byAddress.lowerEntry(address);
        if (preceding != null && preceding.getKey() + preceding.getValue().bytes == address) {
            remove(preceding.getValue());
            begin = preceding.getKey();
        }
        add(begin, end - begin);
    }

    boolean isWhole() {
        return byLength.contains(new Gap(slab.address(), slab.bytes()));
    }

    private void add(long address, long bytes) {
        Gap gap = new Gap(address, bytes);
        byAddress.put(address, gap);
        byLength.add(gap);
    }

    private void remove(Gap gap) {
        byAddress.remove(gap.address);
        byLength.remove(gap);
    }
}
