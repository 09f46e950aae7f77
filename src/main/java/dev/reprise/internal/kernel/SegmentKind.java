package dev.reprise.internal.kernel;

import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.memory.NativeBuffer;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/**
 * One class of memory segment, or {@link NativeAccess#ALL} itself. The JDK's accessors keep one type profile for all
 * their callers, so in a program that uses several classes of segment every access makes virtual calls. A loop that
 * holds its kinds in constants and {@linkplain #pin pins} its segments does not depend on that profile.
 *
 * <p>Nor may a long loop with checked access have a constant stride. Once a program has used any confined arena, C2 in
 * JDK 25 hoists the test of the owner thread out of such a loop, where it fails. It compiles the loop a hundred times
 * over, and for those seconds the loop is 500 times as slow.
 *
 * @param type the class, or null for {@link NativeAccess#ALL}
 * @param element the type of the array behind it, or null for native memory
 */
record SegmentKind(
        @Nullable Class<? extends MemorySegment> type,
        @Nullable Class<?> element) {
    /** The number of {@link NativeAccess#ALL}'s kind. */
    static final int RAW = 0;

    /** Also the kind of mapped files, whose class extends this one. */
    private static final SegmentKind NATIVE = like(MemorySegment.NULL);

    /** The likeliest come first. The last takes the rest, which is {@code char[]}. */
    private static final SegmentKind[] KINDS = {
        new SegmentKind(null, null),
        NATIVE,
        like(MemorySegment.ofArray(new double[0])),
        like(MemorySegment.ofArray(new float[0])),
        like(MemorySegment.ofArray(new long[0])),
        like(MemorySegment.ofArray(new int[0])),
        like(MemorySegment.ofArray(new byte[0])),
        like(MemorySegment.ofArray(new short[0])),
        new SegmentKind(MemorySegment.class, char.class)
    };

    static final int COUNT = KINDS.length;

    private static SegmentKind like(MemorySegment example) {
        return new SegmentKind(
                example.getClass(),
                example.heapBase()
                        .map(array -> array.getClass().getComponentType())
                        .orElse(null));
    }

    static SegmentKind numbered(int number) {
        return KINDS[number];
    }

    /** The number of a segment's kind, below {@link #COUNT}. */
    @SuppressWarnings("ReferenceEquality")
    static int numberOf(MemorySegment segment) {
        if (segment == NativeAccess.ALL) {
            return RAW;
        }
        if (NATIVE.includes(segment)) {
            return RAW + 1;
        }
        Class<?> type = segment.getClass();
        int number = RAW + 2;
        while (number < COUNT - 1 && KINDS[number].type != type) {
            number++;
        }
        return number;
    }

    /** Whether the JIT has vector instructions for such lanes here: it has none for floats in a {@code byte[]}. */
    boolean suits(Class<?> lane) {
        return element == null || element == lane;
    }

    /** Zeroed memory of this kind. If that is native, it is the given buffer. */
    MemorySegment example(NativeBuffer memory) {
        if (element == null) {
            return isRaw() ? NativeAccess.ALL : memory.segment();
        }
        return switch (Array.newInstance(element, (int) memory.bytes())) {
            case double[] array -> MemorySegment.ofArray(array);
            case float[] array -> MemorySegment.ofArray(array);
            case long[] array -> MemorySegment.ofArray(array);
            case int[] array -> MemorySegment.ofArray(array);
            case short[] array -> MemorySegment.ofArray(array);
            case byte[] array -> MemorySegment.ofArray(array);
            case Object array -> MemorySegment.ofArray((char[]) array);
        };
    }

    boolean isRaw() {
        return type == null;
    }

    private boolean includes(MemorySegment segment) {
        return type != null && type.isInstance(segment);
    }

    /** The same segment, which must be of this kind, in a form that tells the JIT so. */
    MemorySegment pin(MemorySegment segment) {
        return type == null ? NativeAccess.ALL : type.cast(segment);
    }
}
