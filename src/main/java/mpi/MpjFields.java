package mpi;

/**
 * The fields of {@link MPI} that MPJ Express declares with another type than Open MPI. The JVM finds a field by name
 * and type, so a class that was compiled against MPJ Express finds these, and the compiler those that hide them.
 */
interface MpjFields {
    Comm COMM_SELF = MPI.COMM_SELF;
}
