package mpi;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import java.lang.foreign.MemorySegment;

/** Packs items into a program's own bytes. Objects have their length in front. */
final class Packing {
    private Packing() {}

    static int size(int count, Datatype type) {
        if (Datatype.check(type).element == Element.OBJECT) {
            throw MPIException.of(MPI.ERR_TYPE, "the size of objects is not known before they are packed");
        }
        return Math.toIntExact(count * type.size());
    }

    static int pack(Data data, byte[] bytes, int position) {
        MemorySegment packed = data.pack();
        int start = position;
        if (data.holdsObjects()) {
            part(bytes, start, Integer.BYTES).set(JAVA_INT_UNALIGNED, 0, (int) packed.byteSize());
            start += Integer.BYTES;
        }
        part(bytes, start, packed.byteSize()).copyFrom(packed);
        return start + (int) packed.byteSize();
    }

    static int unpack(byte[] bytes, int position, Data data) {
        long length =
                data.holdsObjects() ? part(bytes, position, Integer.BYTES).get(JAVA_INT_UNALIGNED, 0) : data.bytes();
        int start = position + (data.holdsObjects() ? Integer.BYTES : 0);
        data.unpack(part(bytes, start, length));
        return start + (int) length;
    }

    private static MemorySegment part(byte[] bytes, int position, long length) {
        if (position < 0 || length < 0 || length > bytes.length - position) {
            throw MPIException.of(
                    MPI.ERR_TRUNCATE,
                    "%d bytes at position %d do not fit an array of %d",
                    length,
                    position,
                    bytes.length);
        }
        return MemorySegment.ofArray(bytes).asSlice(position, length);
    }
}
