package mpi;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One buffer of a collective, and its part for each peer. Nothing is checked until it is asked for, since a rank that
 * does not use a buffer may give anything.
 */
record Parts(
        @Nullable Object buffer,
        int offset,
        int count,
        int @Nullable [] counts,
        int @Nullable [] displacements,
        @Nullable Datatype type,
        Datatype @Nullable [] types) {

    /** Stands for the buffer that only the root of a vector collective has. */
    static final Parts UNEVEN_ELSEWHERE = uneven(null, 0, null, null, null);

    /** So many items for each peer, in turn. */
    static Parts even(@Nullable Object buffer, int offset, int count, @Nullable Datatype type) {
        return new Parts(buffer, offset, count, null, null, type, null);
    }

    /** The displacements count items. */
    static Parts uneven(
            @Nullable Object buffer,
            int offset,
            int @Nullable [] counts,
            int @Nullable [] displacements,
            @Nullable Datatype type) {
        return new Parts(
                buffer,
                offset,
                0,
                counts == null ? new int[0] : counts.clone(),
                displacements == null ? new int[0] : displacements.clone(),
                type,
                null);
    }

    /** Uneven parts that follow each other. */
    static Parts packed(@Nullable Object buffer, int offset, int[] counts, @Nullable Datatype type) {
        int[] displacements = new int[counts.length];
        Arrays.setAll(displacements, i -> i == 0 ? 0 : displacements[i - 1] + counts[i - 1]);
        return uneven(buffer, offset, counts, displacements, type);
    }

    /** The displacements count bytes. */
    static Parts typed(@Nullable Object buffer, int[] counts, int[] displacements, Datatype[] types) {
        return new Parts(buffer, 0, 0, counts.clone(), displacements.clone(), null, types.clone());
    }

    Data at(int peer) {
        if (counts == null || displacements == null) {
            return new Data(buffer, offset, Datatype.check(type).extent() * peer * count, count, type);
        }
        if (peer >= Math.min(counts.length, displacements.length) || (types != null && peer >= types.length)) {
            throw MPIException.of(MPI.ERR_ARG, "the counts, displacements or types have no entry for rank %d", peer);
        }
        return types != null
                ? new Data(buffer, 0, displacements[peer], counts[peer], types[peer])
                : new Data(buffer, offset, Datatype.check(type).extent() * displacements[peer], counts[peer], type);
    }

    boolean holdsObjects() {
        return isObject(type) || (types != null && Arrays.stream(types).anyMatch(Parts::isObject));
    }

    private static boolean isObject(@Nullable Datatype type) {
        return type != null && type.element == Element.OBJECT;
    }

    boolean isEven() {
        return counts == null;
    }
}
