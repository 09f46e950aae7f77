package mpi;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some items of a datatype in a buffer of the user's, checked. On the wire they are packed, or serialised if they are
 * objects.
 */
final class Data {
    final Datatype type;
    final int count;

    /** The array or the buffer. */
    final Object buffer;

    /** Empty for an array of booleans or objects. */
    final MemorySegment memory;

    /** Where the first item begins, in bytes. */
    private final long start;

    /** Whether the values lie in a typed buffer whose byte order is not the machine's. They are turned round. */
    private final boolean swapped;

    /** Whether they lie in such a {@code ByteBuffer}, and so fall under the rule of {@link ByteOrders}. */
    final boolean foreign;

    /** Gets one run: where it lies in the buffer, and where it lies when all are packed. */
    interface RunVisitor {
        void visit(long at, long packedAt, long bytes, Element element);
    }

    /** {@code offset} counts the buffer's own elements, and {@code skip} bytes after that. */
    Data(@Nullable Object given, int offset, long skip, int count, @Nullable Datatype type) {
        this.type = Datatype.check(type);
        this.count = count;
        if (count < 0) {
            throw MPIException.of(MPI.ERR_COUNT, "the count %d is negative", count);
        }
        boolean empty = count == 0 || this.type.size() == 0;
        if (given == null && !empty) {
            throw MPIException.of(MPI.ERR_BUFFER, "the buffer is null");
        }
        buffer = given == null ? new byte[0] : given;
        Element held = Buffers.elementOf(buffer);
        memory = Buffers.memoryOf(buffer);
        boolean otherOrder = this.type.ordered && Buffers.isSwapped(buffer);
        swapped = otherOrder && held != Element.BYTE;
        foreign = otherOrder && held == Element.BYTE;
        start = (long) offset * held.bytes + skip;
        if (!empty) {
            checkFits(held, isAddressable(held) ? memory.byteSize() : Array.getLength(buffer));
        }
    }

    static Data of(@Nullable Object buffer, int offset, int count, @Nullable Datatype type) {
        return new Data(buffer, offset, 0, count, type);
    }

    /** The count, or as many items as the buffer has room for. MPJ Express lets a receive name more. */
    static int fitting(@Nullable Object buffer, int offset, int count, @Nullable Datatype type) {
        if (buffer == null || type == null || type.extent() <= 0) {
            return count;
        }
        int elementBytes = Buffers.elementOf(buffer).bytes;
        long capacity = buffer instanceof Buffer nio ? nio.capacity() : Array.getLength(buffer);
        long afterFirst = (capacity - offset) * elementBytes - type.trueUpper;
        return afterFirst >= (count - 1L) * type.extent() || offset > capacity
                ? count
                : (int) Math.max(0, Math.floorDiv(afterFirst, type.extent()) + 1);
    }

    /** New room for some items, in an array of their base type, or in bytes if that is wanted or they have none. */
    static Data scratch(Datatype type, int count, boolean inBytes, Class<?> objects) {
        Element element = inBytes || type.element == null ? Element.BYTE : type.element;
        long before = Math.max(0, -type.trueLower);
        long bytes = before + Math.max(count * type.extent(), (count - 1) * type.extent() + type.trueUpper);
        Object array = Array.newInstance(
                element == Element.OBJECT ? objects : element.javaType,
                Math.toIntExact(Math.ceilDiv(Math.max(0, bytes), element.bytes)));
        return new Data(array, 0, before, count, type);
    }

    /** The same, for as many items as these. */
    Data scratch() {
        if (foreign) {
            Data bytes = scratch(type, count, true, Object.class);
            ByteBuffer alike = ByteBuffer.wrap((byte[]) bytes.buffer).order(((ByteBuffer) buffer).order());
            return new Data(alike, 0, bytes.start, count, type);
        }
        return scratch(
                type,
                count,
                false,
                buffer instanceof Object[] ? requireNonNull(buffer.getClass().getComponentType()) : Object.class);
    }

    private static boolean isAddressable(Element element) {
        return element != Element.BOOLEAN && element != Element.OBJECT;
    }

    private void checkFits(Element held, long capacity) {
        Element wanted = type.element;
        // Programs that came from C use BYTE and CHAR for any memory.
        boolean raw = isAddressable(held)
                && wanted != Element.OBJECT
                && (held == Element.BYTE
                        || wanted == null
                        || wanted == Element.BYTE
                        || (wanted == Element.CHAR && buffer instanceof int[]));
        if (held != wanted && !raw) {
            throw MPIException.of(
                    MPI.ERR_TYPE, "a %s cannot hold %s", buffer.getClass().getSimpleName(), type);
        }
        long last = (count - 1) * type.extent();
        long from = start + type.trueLower + Math.min(0, last);
        long to = start + type.trueUpper + Math.max(0, last);
        if (from < 0 || to > capacity) {
            throw MPIException.of(
                    MPI.ERR_BUFFER,
                    "%d items of %s need elements %d to %d of a buffer of %d",
                    count,
                    type,
                    Math.floorDiv(from, held.bytes),
                    (to - 1) / held.bytes,
                    capacity / held.bytes);
        }
    }

    long bytes() {
        return count * type.size();
    }

    /** The index of the first item in the array. */
    int offset() {
        return (int) (start / Buffers.elementOf(buffer).bytes);
    }

    boolean holdsObjects() {
        return type.element == Element.OBJECT;
    }

    /** The type that Reprise is to check. */
    dev.reprise.api.Datatype wireType() {
        Element element = type.element;
        if (foreign) {
            return bytes() > 0 && bytes() % 2 == 0 ? ByteOrders.MESSAGE_TYPE : dev.reprise.api.Datatype.BYTE;
        }
        if (element == Element.CHAR && !(buffer instanceof int[])) {
            return dev.reprise.api.Datatype.SHORT;
        }
        return element == null || element.own == null ? dev.reprise.api.Datatype.BYTE : element.own;
    }

    /** The memory itself, if the items lie packed there; or null. */
    @Nullable
    MemorySegment direct() {
        if (!isDirect()) {
            return null;
        }
        return bytes() == 0
                ? MemorySegment.NULL
                : bytes() == memory.byteSize() ? memory : memory.asSlice(directOffset(), bytes());
    }

    /** Whether the items lie in the {@link #memory} just as they travel. */
    boolean isDirect() {
        return bytes() == 0 ? !holdsObjects() : type.dense && !swapped && memory.byteSize() > 0;
    }

    /** Where they begin there. */
    long directOffset() {
        return start + type.trueLower;
    }

    /** A copy of the items, as they travel. */
    MemorySegment pack() {
        if (holdsObjects()) {
            Object[] objects = new Object[Math.toIntExact(bytes())];
            forEachRun(
                    objects.length,
                    (at, packedAt, length, _) ->
                            System.arraycopy(buffer, (int) at, objects, (int) packedAt, (int) length));
            return MemorySegment.ofArray(Buffers.serialise(objects));
        }
        MemorySegment packed = Buffers.temporary(bytes());
        packInto(packed);
        return packed;
    }

    /** A copy of the items, as they travel in a message. */
    MemorySegment packMessage() {
        MemorySegment packed = pack();
        return holdsObjects()
                ? Buffers.temporary(ObjectMessages.paddedLength(packed.byteSize(), bytes()))
                        .copyFrom(packed)
                : packed;
    }

    void packInto(MemorySegment packed) {
        if (isDirect() && bytes() > 0) {
            MemorySegment.copy(memory, directOffset(), packed, 0, bytes());
            return;
        }
        forEachRun(bytes(), (at, packedAt, length, element) -> {
            if (buffer instanceof boolean[] flags) {
                byte[] bytes = new byte[(int) length];
                for (int i = 0; i < bytes.length; i++) {
                    bytes[i] = (byte) (flags[(int) at + i] ? 1 : 0);
                }
                MemorySegment.copy(bytes, 0, packed, JAVA_BYTE, packedAt, bytes.length);
            } else {
                MemorySegment.copy(memory, at, packed, packedAt, length);
            }
            if (swapped) {
                element.swap(packed, packedAt, length);
            }
        });
    }

    /** Takes what travelled, which may be fewer items. Returns their size, in which an object counts as 1. */
    @CanIgnoreReturnValue
    long unpack(MemorySegment packed) {
        Object[] objects = holdsObjects() ? Buffers.deserialise(packed) : null;
        long size = objects == null ? packed.byteSize() : objects.length;
        if (size > bytes()) {
            throw MPIException.of(
                    MPI.ERR_TRUNCATE,
                    "a message of %d %s does not fit room for %d",
                    size,
                    objects == null ? "bytes" : "objects",
                    bytes());
        }
        forEachRun(size, (at, packedAt, length, element) -> {
            if (objects != null) {
                store(objects, (int) packedAt, (int) at, (int) length);
            } else if (buffer instanceof boolean[] flags) {
                byte[] bytes = packed.asSlice(packedAt, length).toArray(JAVA_BYTE);
                for (int i = 0; i < bytes.length; i++) {
                    flags[(int) at + i] = bytes[i] != 0;
                }
            } else {
                MemorySegment.copy(packed, packedAt, memory, at, length);
            }
            if (swapped) {
                element.swap(memory, at, length);
            }
        });
        return size;
    }

    private void store(Object[] objects, int from, int to, int length) {
        try {
            System.arraycopy(objects, from, buffer, to, length);
        } catch (ArrayStoreException e) {
            throw new MPIException(
                    MPI.ERR_TYPE,
                    "a " + buffer.getClass().getSimpleName() + " cannot hold the objects that were sent",
                    e);
        }
    }

    private void forEachRun(long bytes, RunVisitor visitor) {
        forEachRun(type, start, bytes, visitor);
    }

    /** Visits the first so many bytes of items that begin at {@code start}. */
    static void forEachRun(Datatype type, long start, long bytes, RunVisitor visitor) {
        List<Layout.Run> runs = type.layout.runs();
        long done = 0;
        for (long item = start; done < bytes; item += type.extent()) {
            for (int i = 0; i < runs.size() && done < bytes; i++) {
                Layout.Run run = runs.get(i);
                long length = type.dense ? bytes : Math.min(run.bytes(), bytes - done);
                visitor.visit(item + run.offset(), done, length, run.element());
                done += length;
            }
        }
    }
}
