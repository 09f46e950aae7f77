package mpi;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Hints, as keys and values. A window heeds {@code no_locks}; all others are kept and have no effect. */
public final class Info implements Freeable, Cloneable {
    private final Map<String, String> values = Collections.synchronizedMap(new LinkedHashMap<>());
    private volatile boolean freed;

    /** With no hints. */
    public Info() {}

    static Info none() {
        Info none = new Info();
        none.freed = true;
        return none;
    }

    static Info copyOf(@Nullable Info info) {
        return info == null || info.freed ? new Info() : info.dup();
    }

    /** The keys that the standard names for {@code INFO_ENV}, and those that Open MPI adds. */
    void describeEnvironment() {
        String ranks = Integer.toString(MPI.COMM_WORLD.getSize());
        StackTraceElement[] stack = Thread.currentThread().getStackTrace();
        values.putAll(Map.of(
                "command",
                stack[stack.length - 1].getClassName(),
                "maxprocs",
                ranks,
                "arch",
                System.getProperty("os.arch", ""),
                "wdir",
                System.getProperty("user.dir", ""),
                "ompi_np",
                ranks,
                "ompi_num_apps",
                "1",
                "ompi_first_rank",
                "0"));
    }

    private Map<String, String> values() {
        if (freed) {
            throw MPIException.of(MPI.ERR_INFO, "the info is null, or has been freed");
        }
        if (equals(MPI.INFO_ENV)) {
            /* Looking it up can be slow. */
            values.computeIfAbsent("host", _ -> MPI.getProcessorName());
        }
        return values;
    }

    /** {@code MPI_Info_set}. */
    public void set(String key, String value) {
        if (key.isEmpty() || key.length() > MPI.MAX_INFO_KEY) {
            throw MPIException.of(
                    MPI.ERR_INFO_KEY, "a key has 1 to %d characters, not %d", MPI.MAX_INFO_KEY, key.length());
        }
        values().put(key, value);
    }

    /** {@return a key's value, or null} */
    public @Nullable String get(String key) {
        return values().get(key);
    }

    /** {@code MPI_Info_delete}. */
    public void delete(String key) {
        if (values().remove(key) == null) {
            throw MPIException.of(MPI.ERR_INFO_NOKEY, "the info has no key '%s'", key);
        }
    }

    /** {@code MPI_Info_get_nkeys}. */
    public int size() {
        return values().size();
    }

    /** {@code MPI_Info_get_nthkey}. */
    public String getKey(int i) {
        if (i < 0 || i >= size()) {
            throw MPIException.of(MPI.ERR_ARG, "there is no key %d among %d", i, size());
        }
        return List.copyOf(values.keySet()).get(i);
    }

    /** {@code MPI_Info_dup}. */
    public Info dup() {
        Info copy = new Info();
        copy.values.putAll(values());
        return copy;
    }

    /** {@return whether it has been freed} */
    public boolean isNull() {
        return freed;
    }

    @Override
    public Info clone() {
        return dup();
    }

    @Override
    public void free() {
        freed = true;
    }
}
