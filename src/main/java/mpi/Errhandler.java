package mpi;

/** Decides whether an error in Open MPI's dialect ends the job or is thrown. In mpiJava's it is always thrown. */
public final class Errhandler {
    private final boolean fatal;

    Errhandler(boolean fatal) {
        this.fatal = fatal;
    }

    void call(int errorCode) {
        if (fatal) {
            Job.abort(errorCode, "called a fatal error handler");
        }
    }

    /** Returns only if the error is to be thrown. */
    void handle(MPIException error) {
        if (fatal) {
            Job.fail(error, "met this error under MPI.ERRORS_ARE_FATAL (ERRORS_RETURN throws it), and ends the job");
        }
    }
}
