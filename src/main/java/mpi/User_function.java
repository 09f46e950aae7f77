package mpi;

/** A program's own reduction, in mpiJava's dialect. It may run on any thread, and must not communicate. */
public abstract class User_function {
    /** For subclasses. */
    public User_function() {}

    /** Sets each item of {@code inoutvec} to that of {@code invec} combined with it. */
    public abstract void Call(
            Object invec, int inoffset, Object inoutvec, int inoutoffset, int count, Datatype datatype);
}
