package mpi;

/** mpiJava's name for a {@link CartComm}. Every one is both. */
public final class Cartcomm extends CartComm {
    Cartcomm(int[] dims, boolean[] periods) {
        super(dims, periods);
    }
}
