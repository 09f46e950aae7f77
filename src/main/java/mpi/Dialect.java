package mpi;

import org.jspecify.annotations.Nullable;

/** Whose method a program has called, for the few cases where the two libraries do different things. */
enum Dialect {
    /** mpiJava, as MPJ Express has it. Its methods begin with a capital. */
    MPJ,
    OPEN_MPI;

    /** What a call that has failed throws. In Open MPI the communicator's handler comes first, and may end the job. */
    MPIException raise(Comm comm, RuntimeException thrown) {
        MPIException error = MPIException.from(thrown);
        if (this == OPEN_MPI && Job.isRunning()) {
            (comm.equals(MPI.COMM_NULL) ? MPI.COMM_WORLD : comm).getErrhandler().handle(error);
        }
        return error;
    }

    /** The operation that the program means, checked. Open MPI's bytes have no sign, and MPJ's are Java's. */
    Op resolve(@Nullable Op given, Datatype type) {
        Op op = Op.check(given, type);
        return this == OPEN_MPI && type.element == Element.BYTE ? op.unsigned() : op;
    }
}
