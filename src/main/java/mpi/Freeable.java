package mpi;

/** Something that a program can free. */
public interface Freeable {
    /** Frees it. */
    void free();
}
