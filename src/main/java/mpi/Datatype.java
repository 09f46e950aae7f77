package mpi;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The type of a buffer's items. In mpiJava's methods, all lengths count values of the base type. In Open MPI's, sizes
 * and bounds do too, except of a struct; the displacements of {@code createHVector}, {@code createHIndexed}, {@code
 * createStruct} and {@code createResized} are bytes.
 */
public final class Datatype implements Freeable, Cloneable {
    /** As {@link #getType}. */
    public final int baseType;

    /** Null if its values are of several kinds, or it has none. */
    final @Nullable Element element;

    final Layout layout;
    final boolean dense;

    /** Whether any of its values has more than one byte, and so a byte order. */
    final boolean ordered;

    final long trueLower;
    final long trueUpper;

    /** The predefined type that it repeats, if there is just one. That tells a reduction what the values mean. */
    final @Nullable Datatype unit;

    /** What Open MPI's sizes count. */
    private final int baseBytes;

    private final Attributes attributes = new Attributes();
    private volatile boolean freed;

    private Datatype(
            Layout layout, @Nullable Element element, @Nullable Datatype unit, boolean predefined, int baseBytes) {
        this.layout = layout;
        this.element = element;
        this.unit = predefined ? this : unit;
        this.baseBytes = baseBytes;
        baseType = element == null ? 0 : element.mpjCode();
        dense = layout.isDense();
        ordered = element == null ? layout.size() > 0 : element.bytes > 1;
        trueLower = layout.trueLower();
        trueUpper = layout.trueUpper();
    }

    /** One value, or a pair. Open MPI takes a value with its index for a struct. */
    static Datatype predefined(String name, Element... elements) {
        Layout.Builder builder = new Layout.Builder();
        for (int i = 0; i < elements.length; i++) {
            builder.add(Layout.of(elements[i]), 1, (long) i * Math.max(elements[0].bytes, elements[i].bytes));
        }
        Element only = elements.length > 0 && elements[0] == elements[elements.length - 1] ? elements[0] : null;
        Datatype type =
                new Datatype(builder.build(), only, null, true, only == null || name.endsWith("2") ? 1 : only.bytes);
        type.setName("MPI_" + name);
        type.freed = elements.length == 0;
        return type;
    }

    /** mpiJava's marker of a bound. */
    static Datatype bound(boolean lower) {
        return new Datatype(new Layout(List.of(), 0, 0, 0, lower, !lower), null, null, false, 1);
    }

    /** Throws unless the type can be used. */
    @CanIgnoreReturnValue
    static Datatype check(@Nullable Datatype type) {
        if (type == null || type.freed) {
            throw MPIException.of(MPI.ERR_TYPE, "the datatype is null, or has been freed");
        }
        return type;
    }

    long extent() {
        return layout.extent();
    }

    long size() {
        return layout.size();
    }

    /** Whether Open MPI takes it for bytes, as it does any struct. */
    boolean countsBytes() {
        return baseBytes != elementBytes();
    }

    /** What mpiJava's lengths count. */
    private int elementBytes() {
        return element == null ? 1 : element.bytes;
    }

    private static Datatype repeat(Datatype old, int blocks, IntUnaryOperator lengths, IntToLongFunction offsets) {
        if (blocks < 0) {
            throw MPIException.of(MPI.ERR_COUNT, "the count %d is negative", blocks);
        }
        Layout.Builder builder = new Layout.Builder();
        for (int i = 0; i < blocks; i++) {
            builder.add(old.layout, lengths.applyAsInt(i), offsets.applyAsLong(i));
        }
        return new Datatype(builder.build(), old.element, old.unit, false, old.baseBytes);
    }

    private static Datatype indexed(int[] lengths, int[] displacements, Datatype old, long scale) {
        checkLengths(lengths, displacements.length);
        return repeat(old, lengths.length, i -> lengths[i], i -> displacements[i] * scale);
    }

    private static Datatype struct(int[] lengths, int[] displacements, Datatype[] types, boolean inBytes) {
        checkLengths(lengths, Math.min(displacements.length, types.length));
        List<Datatype> filled = Arrays.stream(types, 0, lengths.length)
                .map(Datatype::check)
                .filter(type -> type.element != null || type.size() > 0)
                .toList();
        Element element =
                filled.stream().map(type -> type.element).distinct().count() == 1 ? filled.getFirst().element : null;
        if (element == null
                && !filled.isEmpty()
                && (!inBytes || filled.stream().anyMatch(type -> type.element == Element.OBJECT))) {
            throw MPIException.of(MPI.ERR_TYPE, "the parts of this struct must have one base type");
        }
        Layout.Builder builder = new Layout.Builder();
        for (int i = 0; i < lengths.length; i++) {
            builder.add(
                    types[i].layout,
                    lengths[i],
                    (long) displacements[i] * (inBytes || element == null ? 1 : element.bytes));
        }
        Datatype unit = filled.stream().map(type -> type.unit).distinct().count() == 1 ? filled.getFirst().unit : null;
        return new Datatype(builder.build(), element, unit, false, inBytes || element == null ? 1 : element.bytes);
    }

    private static void checkLengths(int[] lengths, int others) {
        if (others < lengths.length) {
            throw MPIException.of(
                    MPI.ERR_ARG,
                    "there are %d block lengths, but only %d displacements or types",
                    lengths.length,
                    others);
        }
    }

    /** {@code MPI_Type_contiguous}. */
    public static Datatype createContiguous(int count, Datatype oldType) {
        return repeat(check(oldType), 1, _ -> count, _ -> 0);
    }

    /** {@code MPI_Type_vector}. */
    public static Datatype createVector(int count, int blockLength, int stride, Datatype oldType) {
        return repeat(check(oldType), count, _ -> blockLength, i -> oldType.extent() * i * stride);
    }

    /** {@code MPI_Type_create_hvector}. */
    public static Datatype createHVector(int count, int blockLength, int stride, Datatype oldType) {
        return repeat(check(oldType), count, _ -> blockLength, i -> (long) i * stride);
    }

    /** {@code MPI_Type_indexed}. */
    public static Datatype createIndexed(int[] blockLengths, int[] displacements, Datatype oldType) {
        return indexed(blockLengths, displacements, oldType, check(oldType).extent());
    }

    /** {@code MPI_Type_create_hindexed}. */
    public static Datatype createHIndexed(int[] blockLengths, int[] displacements, Datatype oldType) {
        return indexed(blockLengths, displacements, check(oldType), 1);
    }

    /** {@code MPI_Type_create_struct}. */
    public static Datatype createStruct(int[] blockLengths, int[] displacements, Datatype[] types) {
        return struct(blockLengths, displacements, types, true);
    }

    /** {@code MPI_Type_create_resized}. */
    public static Datatype createResized(Datatype oldType, int lb, int extent) {
        Layout old = check(oldType).layout;
        return new Datatype(
                new Layout(old.runs(), old.size(), lb, (long) lb + extent, true, true),
                oldType.element,
                oldType.unit,
                false,
                oldType.baseBytes);
    }

    /** {@code MPI_Type_contiguous}. */
    public static Datatype Contiguous(int count, Datatype oldType) {
        return createContiguous(count, oldType);
    }

    /** {@code MPI_Type_vector}. */
    public static Datatype Vector(int count, int blockLength, int stride, Datatype oldType) {
        return createVector(count, blockLength, stride, oldType);
    }

    /** {@code MPI_Type_hvector}. */
    public static Datatype Hvector(int count, int blockLength, int stride, Datatype oldType) {
        return repeat(check(oldType), count, _ -> blockLength, i -> (long) i * stride * oldType.elementBytes());
    }

    /** {@code MPI_Type_indexed}. */
    public static Datatype Indexed(int[] blockLengths, int[] displacements, Datatype oldType) {
        return createIndexed(blockLengths, displacements, oldType);
    }

    /** {@code MPI_Type_hindexed}. */
    public static Datatype Hindexed(int[] blockLengths, int[] displacements, Datatype oldType) {
        return indexed(blockLengths, displacements, oldType, check(oldType).elementBytes());
    }

    /** {@code MPI_Type_struct}. */
    public static Datatype Struct(int[] blockLengths, int[] displacements, Datatype[] types) {
        return struct(blockLengths, displacements, types, false);
    }

    /** {@return the lower bound} */
    public int getLb() {
        return Math.toIntExact(layout.lower() / baseBytes);
    }

    /** {@return the extent} */
    public int getExtent() {
        return Math.toIntExact(extent() / baseBytes);
    }

    /** {@return where its first value lies} */
    public int getTrueLb() {
        return Math.toIntExact(trueLower / baseBytes);
    }

    /** {@return how far its values reach} */
    public int getTrueExtent() {
        return Math.toIntExact((trueUpper - trueLower) / baseBytes);
    }

    /** {@return the size of its values} */
    public int getSize() {
        return Math.toIntExact(size() / baseBytes);
    }

    /** {@return the lower bound} */
    public int Lb() {
        return Math.toIntExact(layout.lower() / elementBytes());
    }

    /** {@return the upper bound} */
    public int Ub() {
        return Math.toIntExact(layout.upper() / elementBytes());
    }

    /** {@return the extent} */
    public int Extent() {
        return Math.toIntExact(extent() / elementBytes());
    }

    /** {@return the number of its values} */
    public int Size() {
        return Math.toIntExact(size() / elementBytes());
    }

    /** {@return the size of its values in bytes} */
    public int getByteSize() {
        return Math.toIntExact(size());
    }

    /** {@return MPJ Express's number for the kind of its values, or 0 if it has several or none} */
    public int getType() {
        return baseType;
    }

    /** Does nothing more than check it: a type can be used at once. */
    public void commit() {
        check(this);
    }

    /** As {@link #commit}. */
    public void Commit() {
        commit();
    }

    /** {@return whether it has been freed} */
    public boolean isNull() {
        return freed;
    }

    /** {@return a new key for attributes} A duplicate has the same values as its original. */
    public static int createKeyval() {
        return Attributes.createKey();
    }

    /** Frees a key. Values that it has stay. */
    public static void freeKeyval(int keyval) {
        Attributes.checkOwn(keyval);
    }

    /** Sets an attribute. */
    public void setAttr(int keyval, Object value) {
        attributes.set(keyval, value);
    }

    /** {@return an attribute, or null if it is not set} */
    public @Nullable Object getAttr(int keyval) {
        return attributes.get(keyval);
    }

    /** Removes an attribute. */
    public void deleteAttr(int keyval) {
        attributes.delete(keyval);
    }

    /** Sets the name. */
    public void setName(String name) {
        attributes.name = name;
    }

    /** {@return the name} */
    public String getName() {
        return attributes.name;
    }

    /** {@code MPI_Type_dup}. */
    public Datatype dup() {
        Datatype copy = new Datatype(check(this).layout, element, unit, false, baseBytes);
        attributes.copyTo(copy.attributes);
        return copy;
    }

    @Override
    public Datatype clone() {
        return dup();
    }

    @Override
    public void free() {
        if (equals(unit)) {
            throw MPIException.of(MPI.ERR_TYPE, "%s is predefined, and cannot be freed", this);
        }
        freed = true;
    }

    @Override
    public String toString() {
        return getName().isEmpty() ? "a derived type of " + (element == null ? "several kinds" : element) : getName();
    }

    /** Does nothing, as in MPJ Express, whose programs call it. The JVM never runs an empty finalizer. */
    @Override
    @SuppressWarnings({"removal", "Finalize", "checkstyle:NoFinalizer"})
    public void finalize() {}
}
