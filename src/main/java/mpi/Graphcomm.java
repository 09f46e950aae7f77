package mpi;

import org.jspecify.annotations.Nullable;

/** mpiJava's name for a {@link GraphComm}. Every one is both. */
public final class Graphcomm extends GraphComm {
    Graphcomm(@Nullable GraphParms whole, @Nullable DistGraphNeighbors own) {
        super(whole, own);
    }
}
