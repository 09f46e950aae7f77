package dev.reprise.internal.coll;

import dev.reprise.api.Edge;
import dev.reprise.api.Edges;
import dev.reprise.api.View;
import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.types.Faces;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that the checks and the schedule of an exchange depend on, as numbers: each edge's peer, the geometry of its
 * view, and which views may overlap. So an exchange that is described afresh finds what was compiled, on other buffers
 * too, and no buffer is kept.
 */
final class EdgeKey {
    /** The key of any other collective. */
    static final long[] NONE = {};

    /** More native segments than this are not compared in pairs. */
    private static final int MOST_COMPARED = 8;

    private long[] words = new long[48];
    private int length;

    /** Arrays and native segments are numbered as they are met. */
    private final IdentityHashMap<Object, Integer> arrays = new IdentityHashMap<>(4);

    private final List<MemorySegment> natives = new ArrayList<>(2);

    private @Nullable MemorySegment lastMemory;
    private int lastArray;

    private EdgeKey() {}

    @Boundary
    static long[] of(Edges edges) {
        EdgeKey key = new EdgeKey();
        key.add(edges.sends());
        key.add(edges.receives());
        return key.finish();
    }

    /** The tensors of an allreduce are like edges without a peer. */
    @Boundary
    static long[] ofTensors(List<View> tensors) {
        EdgeKey key = new EdgeKey();
        key.add(tensors.size());
        tensors.forEach(key::add);
        return key.finish();
    }

    private long[] finish() {
        if (mayOverlap()) {
            natives.forEach(memory -> add(memory.address()));
        }
        return Arrays.copyOf(words, length);
    }

    private void add(List<Edge> edges) {
        if (edges instanceof Faces faces) {
            add(-1);
            for (int word : faces.recipe) {
                add(word);
            }
            add(faces.array);
            return;
        }
        add(edges.size());
        for (int i = 0; i < edges.size(); i++) {
            add(edges.get(i).peer());
            add(edges.get(i).data());
        }
    }

    private void add(View view) {
        long[] shape = view.shape();
        long[] strides = view.strides().orElse(null);
        add((long) arrayOf(view.memory()) << 32
                | (strides == null ? 0 : shape.length) << 8
                | view.type().ordinal());
        add(view.memory().isNative() ? -1 : view.memory().address());
        add(view.count());
        for (int dimension = 0; strides != null && dimension < shape.length; dimension++) {
            add(shape[dimension]);
            add(strides[dimension]);
        }
        for (long element = Math.min(view.count(), strides == null ? Long.MAX_VALUE : 1); element > 0; element--) {
            add(view.index(element - 1));
        }
    }

    private void add(long word) {
        words = length < words.length ? words : Arrays.copyOf(words, 2 * length);
        words[length++] = word;
    }

    @SuppressWarnings("ReferenceEquality") // Views of one array nearly always share one segment.
    private int arrayOf(MemorySegment memory) {
        if (memory != lastMemory) {
            lastMemory = memory;
            // A read-only segment hides its array, and a compiled call never takes a key's word for such a one.
            int known = arrays.size();
            lastArray = arrays.computeIfAbsent(memory.heapBase().orElse(memory), _ -> known);
            if (lastArray == known && memory.isNative()) {
                natives.add(memory);
            }
        }
        return lastArray;
    }

    private boolean mayOverlap() {
        boolean may = natives.size() > MOST_COMPARED;
        for (int i = 1; i < natives.size() && !may; i++) {
            for (int j = 0; j < i; j++) {
                may |= natives.get(i).asOverlappingSlice(natives.get(j)).isPresent();
            }
        }
        return may;
    }
}
