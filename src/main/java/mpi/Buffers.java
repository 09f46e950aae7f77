package mpi;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/**
 * What programs give as buffers: arrays, and the buffers of {@code java.nio}, whose position and limit do not count.
 */
final class Buffers {
    static final long MOST_HEAP_BYTES = 1 << 30;
    private static final long MOST_ARRAY_BYTES = Integer.MAX_VALUE - 8;

    private Buffers() {}

    static Element elementOf(Object buffer) {
        if (buffer instanceof double[] || buffer instanceof DoubleBuffer) {
            return Element.DOUBLE;
        }
        if (buffer instanceof int[] || buffer instanceof IntBuffer) {
            return Element.INT;
        }
        if (buffer instanceof byte[] || buffer instanceof ByteBuffer) {
            return Element.BYTE;
        }
        if (buffer instanceof float[] || buffer instanceof FloatBuffer) {
            return Element.FLOAT;
        }
        if (buffer instanceof long[] || buffer instanceof LongBuffer) {
            return Element.LONG;
        }
        if (buffer instanceof char[] || buffer instanceof CharBuffer) {
            return Element.CHAR;
        }
        if (buffer instanceof short[] || buffer instanceof ShortBuffer) {
            return Element.SHORT;
        }
        if (buffer instanceof boolean[]) {
            return Element.BOOLEAN;
        }
        if (buffer instanceof Object[]) {
            return Element.OBJECT;
        }
        throw MPIException.of(
                MPI.ERR_BUFFER,
                "a %s is neither an array nor a buffer",
                buffer.getClass().getName());
    }

    /** Empty for an array that has no segment. */
    static MemorySegment memoryOf(Object buffer) {
        if (buffer instanceof Buffer nio) {
            return MemorySegment.ofBuffer(
                    nio.remaining() == nio.capacity() ? nio : nio.duplicate().clear());
        }
        return switch (elementOf(buffer)) {
            case BYTE -> MemorySegment.ofArray((byte[]) buffer);
            case CHAR -> MemorySegment.ofArray((char[]) buffer);
            case SHORT -> MemorySegment.ofArray((short[]) buffer);
            case INT -> MemorySegment.ofArray((int[]) buffer);
            case LONG -> MemorySegment.ofArray((long[]) buffer);
            case FLOAT -> MemorySegment.ofArray((float[]) buffer);
            case DOUBLE -> MemorySegment.ofArray((double[]) buffer);
            case BOOLEAN, OBJECT -> MemorySegment.NULL;
        };
    }

    static boolean isSwapped(Object buffer) {
        return buffer instanceof Buffer
                && ByteOrder.nativeOrder()
                        != switch (elementOf(buffer)) {
                            case BYTE -> ((ByteBuffer) buffer).order();
                            case CHAR -> ((CharBuffer) buffer).order();
                            case SHORT -> ((ShortBuffer) buffer).order();
                            case INT -> ((IntBuffer) buffer).order();
                            case LONG -> ((LongBuffer) buffer).order();
                            case FLOAT -> ((FloatBuffer) buffer).order();
                            case DOUBLE -> ((DoubleBuffer) buffer).order();
                            case BOOLEAN, OBJECT -> ByteOrder.nativeOrder();
                        };
    }

    /** Memory that Reprise takes as any type. */
    static MemorySegment temporary(long bytes) {
        return bytes <= MOST_HEAP_BYTES
                ? MemorySegment.ofArray(new byte[(int) bytes])
                : Job.world().allocate(dev.reprise.api.Datatype.BYTE, bytes);
    }

    static byte[] serialise(Object[] objects) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(objects);
        } catch (IOException e) {
            throw new MPIException(MPI.ERR_TYPE, "an object cannot be serialised: " + e, e);
        }
        return bytes.toByteArray();
    }

    /** The stream has the JVM's own filter. */
    static Object[] deserialise(MemorySegment packed) {
        // The objects came from one array, so whatever lies beyond the longest is padding.
        MemorySegment unpadded = packed.asSlice(0, Math.min(packed.byteSize(), MOST_ARRAY_BYTES));
        try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(unpadded.toArray(JAVA_BYTE))) {
            // The program's classes may be in a loader below this jar's, as when it runs from a source file.
            @Override
            protected Class<?> resolveClass(ObjectStreamClass described) throws IOException, ClassNotFoundException {
                try {
                    return Class.forName(described.getName(), false, Job.programLoader());
                } catch (ClassNotFoundException primitive) {
                    return super.resolveClass(described);
                }
            }
        }) {
            return (Object[]) in.readObject();
        } catch (IOException | ClassNotFoundException | ClassCastException e) {
            throw new MPIException(MPI.ERR_TYPE, "the message cannot be read as objects: " + e, e);
        }
    }
}
