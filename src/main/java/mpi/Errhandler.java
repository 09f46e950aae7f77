package mpi;

/** Decides what {@code callErrhandler} does. An error in any other call is always an {@link MPIException}. */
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
}
