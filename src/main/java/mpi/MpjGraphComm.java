package mpi;

import org.jspecify.annotations.Nullable;

/**
 * mpiJava's name for a {@link GraphComm}. Every one is both. In the jar, and so in programs, this class is
 * {@code mpi.Graphcomm}: macOS and Windows cannot keep a file of that name beside {@code GraphComm}'s.
 */
public final class MpjGraphComm extends GraphComm {
    MpjGraphComm(@Nullable GraphParms whole, @Nullable DistGraphNeighbors own) {
        super(whole, own);
    }
}
