package mpi;

import com.google.common.primitives.Ints;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An ordered set of processes. */
public final class Group implements Freeable {
    /** World ranks; null once it has been freed. */
    private int @Nullable [] members;

    Group(int @Nullable [] members) {
        this.members = members;
    }

    static Group of(IntStream worldRanks) {
        return new Group(worldRanks.toArray());
    }

    int[] members() {
        if (members == null) {
            throw MPIException.of(MPI.ERR_GROUP, "the group is null, or has been freed");
        }
        return members;
    }

    int rankOf(int worldRank) {
        int rank = Ints.indexOf(members(), worldRank);
        return rank < 0 ? MPI.UNDEFINED : rank;
    }

    private int member(int rank) {
        if (rank < 0 || rank >= members().length) {
            throw MPIException.of(MPI.ERR_RANK, "rank %d is not in a group of %d", rank, members().length);
        }
        return members()[rank];
    }

    private BitSet asSet() {
        return IntStream.of(members()).collect(BitSet::new, BitSet::set, BitSet::or);
    }

    private static int[] distinct(int[] ranks) {
        if (IntStream.of(ranks).distinct().count() < ranks.length) {
            throw MPIException.of(MPI.ERR_RANK, "a rank is named twice in %s", Arrays.toString(ranks));
        }
        return ranks;
    }

    private IntStream expand(int[] range) {
        if (range.length != 3 || range[2] == 0) {
            throw MPIException.of(
                    MPI.ERR_ARG,
                    "the range %s is not a first rank, a last one and a stride other than 0",
                    Arrays.toString(range));
        }
        return IntStream.iterate(
                        range[0], rank -> range[2] > 0 ? rank <= range[1] : rank >= range[1], rank -> rank + range[2])
                .limit(getSize() + 1L);
    }

    /** {@code MPI_Group_size}. */
    public int getSize() {
        return members().length;
    }

    /** As {@link #getSize}. */
    public int Size() {
        return getSize();
    }

    /** {@code MPI_Group_rank}. */
    public int getRank() {
        return rankOf(Job.rank());
    }

    /** As {@link #getRank}. */
    public int Rank() {
        return getRank();
    }

    /** {@code MPI_Group_translate_ranks}. */
    public static int[] translateRanks(Group group1, int[] ranks1, Group group2) {
        return Arrays.stream(ranks1)
                .map(rank -> rank == MPI.PROC_NULL ? rank : group2.rankOf(group1.member(rank)))
                .toArray();
    }

    /** As {@link #translateRanks}. */
    public static int[] Translate_ranks(Group group1, int[] ranks1, Group group2) {
        return translateRanks(group1, ranks1, group2);
    }

    /** {@code MPI_Group_compare}. */
    public static int compare(Group group1, Group group2) {
        return Arrays.equals(group1.members(), group2.members())
                ? MPI.IDENT
                : group1.asSet().equals(group2.asSet()) ? MPI.SIMILAR : MPI.UNEQUAL;
    }

    /** As {@link #compare}. */
    public static int Compare(Group group1, Group group2) {
        return compare(group1, group2);
    }

    /** {@code MPI_Group_union}. */
    public static Group union(Group group1, Group group2) {
        return of(IntStream.concat(IntStream.of(group1.members()), IntStream.of(group2.members()))
                .distinct());
    }

    /** As {@link #union}. */
    public static Group Union(Group group1, Group group2) {
        return union(group1, group2);
    }

    /** {@code MPI_Group_intersection}. */
    public static Group intersection(Group group1, Group group2) {
        return of(IntStream.of(group1.members()).filter(group2.asSet()::get));
    }

    /** As {@link #intersection}. */
    public static Group Intersection(Group group1, Group group2) {
        return intersection(group1, group2);
    }

    /** {@code MPI_Group_difference}. */
    public static Group difference(Group group1, Group group2) {
        return of(IntStream.of(group1.members()).filter(((IntPredicate) group2.asSet()::get).negate()));
    }

    /** As {@link #difference}. */
    public static Group Difference(Group group1, Group group2) {
        return difference(group1, group2);
    }

    /** {@code MPI_Group_incl}. */
    public Group incl(int[] ranks) {
        return of(IntStream.of(distinct(ranks)).map(this::member));
    }

    /** As {@link #incl}. */
    public Group Incl(int[] ranks) {
        return incl(ranks);
    }

    /** {@code MPI_Group_excl}. */
    public Group excl(int[] ranks) {
        return difference(this, incl(ranks));
    }

    /** As {@link #excl}. */
    public Group Excl(int[] ranks) {
        return excl(ranks);
    }

    /** {@code MPI_Group_range_incl}. */
    public Group rangeIncl(int[][] ranges) {
        return incl(Arrays.stream(ranges).flatMapToInt(this::expand).toArray());
    }

    /** As {@link #rangeIncl}. */
    public Group Range_incl(int[][] ranges) {
        return rangeIncl(ranges);
    }

    /** {@code MPI_Group_range_excl}. */
    public Group rangeExcl(int[][] ranges) {
        return difference(this, rangeIncl(ranges));
    }

    /** As {@link #rangeExcl}. */
    public Group Range_excl(int[][] ranges) {
        return rangeExcl(ranges);
    }

    /** {@return whether it has been freed} */
    public boolean isNull() {
        return members == null;
    }

    @Override
    public void free() {
        members = equals(MPI.GROUP_EMPTY) ? members : null;
    }

    /** Does nothing, as in MPJ Express, whose programs call it. The JVM never runs an empty finalizer. */
    @Override
    @SuppressWarnings({"removal", "Finalize", "checkstyle:NoFinalizer"})
    public void finalize() {}
}
