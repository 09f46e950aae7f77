package mpi;

/** The two neighbours in a shift. */
public final class ShiftParms {
    /** As its getter. */
    public int rank_source;

    /** As its getter. */
    public int rank_dest;

    ShiftParms(int rank_source, int rank_dest) {
        this.rank_source = rank_source;
        this.rank_dest = rank_dest;
    }

    /** {@return the rank to receive from} */
    public int getRankSource() {
        return rank_source;
    }

    /** {@return the rank to send to} */
    public int getRankDest() {
        return rank_dest;
    }
}
