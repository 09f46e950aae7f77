package dev.reprise.internal.datatype;

import dev.reprise.internal.kernel.Copies;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A {@link PackedBuffer} of views that follow each other. A contiguous one is copied and combined where it lies. */
public final class TensorBuffer extends PackedBuffer {
    private final Tensor[] tensors;

    private final Boundaries bounds;

    private static final class Tensor {
        final Typemap map;
        final @Nullable MapCopier packing;
        final @Nullable MapCopier unpacking;
        MemorySegment memory = MemorySegment.NULL;
        long base;

        Tensor(Typemap map) {
            this.map = map;
            packing = map.isContiguous() ? null : MapCopier.packing(map);
            unpacking = map.isContiguous() ? null : MapCopier.unpacking(map);
        }
    }

    /** No map is empty. */
    public TensorBuffer(List<Typemap> maps) {
        tensors = maps.stream().map(Tensor::new).toArray(Tensor[]::new);
        bounds = Boundaries.of(maps.stream().mapToLong(Typemap::bytes).toArray());
    }

    /** Says where the offsets of a tensor's map count from. */
    public void place(int tensor, MemorySegment in, long at) {
        tensors[tensor].memory = in;
        tensors[tensor].base = at;
        segment = null; // The last seek must not keep the program's memory alive.
    }

    @Override
    long seek(long position) {
        int index = bounds.indexAt(position);
        Tensor tensor = tensors[index];
        segment = tensor.packing == null ? tensor.memory : null;
        offset = tensor.base + tensor.map.offset() + position - bounds.start(index);
        return bounds.end(index) - position;
    }

    @Override
    void read(long position, MemorySegment to, long toAt, long bytes) {
        long at = position;
        for (int index = bounds.indexAt(position); at < position + bytes; index++) {
            Tensor tensor = tensors[index];
            long skip = at - bounds.start(index);
            long length = Math.min(bounds.end(index), position + bytes) - at;
            long target = toAt + at - position;
            if (tensor.packing == null) {
                Copies.copy(tensor.memory, tensor.base + tensor.map.offset() + skip, to, target, length);
            } else {
                tensor.packing.copy(tensor.memory, tensor.base, to, target - skip, skip, length);
            }
            at += length;
        }
    }

    @Override
    void write(long position, MemorySegment from, long fromAt, long bytes) {
        long at = position;
        for (int index = bounds.indexAt(position); at < position + bytes; index++) {
            Tensor tensor = tensors[index];
            long skip = at - bounds.start(index);
            long length = Math.min(bounds.end(index), position + bytes) - at;
            long source = fromAt + at - position;
            if (tensor.unpacking == null) {
                Copies.copy(from, source, tensor.memory, tensor.base + tensor.map.offset() + skip, length);
            } else {
                tensor.unpacking.copy(from, source - skip, tensor.memory, tensor.base, skip, length);
            }
            at += length;
        }
    }
}
