package mpi;

/** A call that is made once and started many times. */
public final class Prequest extends Request {
    Prequest(Operation operation) {
        super(operation);
        try {
            operation.persist();
        } catch (RuntimeException e) {
            release();
            throw operation.raise(e);
        }
    }

    @Override
    void retire() {
        active = false;
    }

    /** {@code MPI_Start}. */
    public void start() {
        if (operation == null || active) {
            MPIException error = MPIException.of(
                    MPI.ERR_REQUEST, "the request %s", active ? "is active: wait for it first" : "has been freed");
            throw operation == null ? error : operation.raise(error);
        }
        begin();
    }

    /** As {@link #start}. */
    public void Start() {
        start();
    }

    /** {@code MPI_Startall}. */
    public static void startAll(Prequest[] requests) {
        for (Prequest request : requests) {
            request.start();
        }
    }

    /** As {@link #startAll}. */
    public static void Startall(Prequest[] requests) {
        startAll(requests);
    }
}
