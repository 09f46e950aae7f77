package mpi;

import com.google.common.math.LongMath;
import dev.reprise.api.Grid;
import java.util.Arrays;
import java.util.stream.IntStream;

/** A communicator whose ranks form a grid, in row-major order. */
public abstract sealed class CartComm extends Intracomm permits MpjCartComm {
    private final int[] dims;
    private final boolean[] periods;

    CartComm(int[] dims, boolean[] periods) {
        this.dims = dims;
        this.periods = periods;
    }

    static long places(int[] dims, boolean[] periods) {
        if (periods.length < dims.length || IntStream.of(dims).anyMatch(side -> side <= 0)) {
            throw MPIException.of(
                    MPI.ERR_DIMS,
                    "the sides %s must be positive, and each needs one of the %d periods",
                    Arrays.toString(dims),
                    periods.length);
        }
        return IntStream.of(dims).asLongStream().reduce(1, LongMath::saturatedMultiply);
    }

    @Override
    Comm blank() {
        return new MpjCartComm(dims, periods);
    }

    @Override
    Neighbors neighbors() {
        int[] sides = IntStream.range(0, 2 * dims.length)
                .map(side -> step(side / 2, side % 2 == 0 ? -1 : 1))
                .toArray();
        return new Neighbors(sides, sides, true);
    }

    private int step(int direction, int distance) {
        if (direction < 0 || direction >= dims.length) {
            throw MPIException.of(MPI.ERR_DIMS, "the direction %d is not in 0..%d", direction, dims.length - 1);
        }
        return Grid.of(getCommunicator(), dims, periods).neighbour(direction, distance);
    }

    @Override
    public int getTopology() {
        return MPI.CART;
    }

    @Override
    public CartComm clone() {
        return (CartComm) super.clone();
    }

    @Override
    public CartComm dup() {
        return (CartComm) super.dup();
    }

    @Override
    public CartComm iDup() {
        return (CartComm) super.iDup();
    }

    @Override
    public CartComm dupWithInfo(Info hints) {
        return (CartComm) super.dupWithInfo(hints);
    }

    /** {@code MPI_Cart_get}. */
    public CartParms getTopo() {
        return new CartParms(dims.clone(), periods.clone(), getCoords(getRank()));
    }

    /** As {@link #getTopo}. */
    public CartParms Get() {
        return getTopo();
    }

    /** {@code MPI_Cart_rank}. */
    public int getRank(int[] coords) {
        int rank = 0;
        for (int d = 0; d < dims.length; d++) {
            if (d >= coords.length || (!periods[d] && (coords[d] < 0 || coords[d] >= dims[d]))) {
                throw MPIException.of(
                        MPI.ERR_ARG, "%s is no place in a grid of %s", Arrays.toString(coords), Arrays.toString(dims));
            }
            rank = rank * dims[d] + Math.floorMod(coords[d], dims[d]);
        }
        return rank;
    }

    /** {@code MPI_Cart_rank}. */
    public int Rank(int[] coords) {
        return getRank(coords);
    }

    /** {@code MPI_Cart_coords}. */
    public int[] getCoords(int rank) {
        int[] coords = new int[dims.length];
        int rest = route(rank);
        for (int d = dims.length - 1; d >= 0; d--) {
            coords[d] = rest % dims[d];
            rest /= dims[d];
        }
        return coords;
    }

    /** As {@link #getCoords}. */
    public int[] Coords(int rank) {
        return getCoords(rank);
    }

    /** {@code MPI_Cart_shift}. */
    public ShiftParms shift(int direction, int disp) {
        return new ShiftParms(step(direction, -disp), step(direction, disp));
    }

    /** As {@link #shift}. */
    public ShiftParms Shift(int direction, int disp) {
        return shift(direction, disp);
    }

    /** {@code MPI_Cart_sub}. */
    public CartComm sub(boolean[] remainDims) {
        return handled(() -> Sub(remainDims));
    }

    /** {@code MPI_Cart_sub}. */
    public MpjCartComm Sub(boolean[] remainDims) {
        int[] corner = getCoords(getRank());
        int[] kept = IntStream.range(0, dims.length).filter(d -> remainDims[d]).toArray();
        boolean[] keptPeriods = new boolean[kept.length];
        for (int i = 0; i < kept.length; i++) {
            corner[kept[i]] = 0;
            keptPeriods[i] = periods[kept[i]];
        }
        return derive(
                () -> getCommunicator().isplit(getRank(corner), 0),
                new MpjCartComm(IntStream.of(kept).map(d -> dims[d]).toArray(), keptPeriods));
    }

    /** {@code MPI_Cart_map}. */
    public int map(int[] newDims, boolean[] newPeriods) {
        return getRank() < places(newDims, newPeriods) ? getRank() : MPI.UNDEFINED;
    }

    /** As {@link #map}. */
    public int Map(int[] newDims, boolean[] newPeriods) {
        return map(newDims, newPeriods);
    }

    /** {@code MPI_Dims_create}. */
    public static void createDims(int nnodes, int[] sides) {
        long fixed =
                IntStream.of(sides).filter(side -> side != 0).asLongStream().reduce(1, LongMath::saturatedMultiply);
        int[] open = IntStream.range(0, sides.length).filter(d -> sides[d] == 0).toArray();
        if (nnodes < 1
                || IntStream.of(sides).anyMatch(side -> side < 0)
                || nnodes % fixed != 0
                || (open.length == 0 && fixed != nnodes)) {
            throw MPIException.of(
                    MPI.ERR_DIMS, "%d ranks cannot form a grid with the sides %s", nnodes, Arrays.toString(sides));
        }
        int[] balanced = Grid.balance((int) (nnodes / fixed), Math.max(1, open.length));
        for (int i = 0; i < open.length; i++) {
            sides[open[i]] = balanced[i];
        }
    }

    /** As {@link #createDims}. */
    public static void Dims_create(int nnodes, int[] sides) {
        createDims(nnodes, sides);
    }
}
