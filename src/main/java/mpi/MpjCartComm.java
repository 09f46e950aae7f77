package mpi;

/**
 * mpiJava's name for a {@link CartComm}. Every one is both. In the jar, and so in programs, this class is
 * {@code mpi.Cartcomm}: macOS and Windows cannot keep a file of that name beside {@code CartComm}'s.
 */
public final class MpjCartComm extends CartComm {
    MpjCartComm(int[] dims, boolean[] periods) {
        super(dims, periods);
    }
}
