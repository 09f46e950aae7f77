package mpi;

/** A version of the MPI standard. */
public final class Version {
    private final int version;
    private final int subVersion;

    Version(int version, int subVersion) {
        this.version = version;
        this.subVersion = subVersion;
    }

    /** {@return the major number} */
    public int getVersion() {
        return version;
    }

    /** {@return the minor number} */
    public int getSubVersion() {
        return subVersion;
    }
}
