package mpi;

/** The shape of a Cartesian communicator, and the place of this rank. */
public final class CartParms {
    /** As its getter. */
    public int[] dims;

    /** As its getter. */
    public boolean[] periods;

    /** As its getter. */
    public int[] coords;

    CartParms(int[] dims, boolean[] periods, int[] coords) {
        this.dims = dims;
        this.periods = periods;
        this.coords = coords;
    }

    /** {@return the number of dimensions} */
    public int getDimCount() {
        return dims.length;
    }

    /** {@return the ranks along a dimension} */
    public int getDim(int i) {
        return dims[i];
    }

    /** {@return whether a dimension wraps around} */
    public boolean getPeriod(int i) {
        return periods[i];
    }

    /** {@return this rank's place along a dimension} */
    public int getCoord(int i) {
        return coords[i];
    }
}
