package mpi;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The name and the attributes of a communicator, a datatype or a window. */
final class Attributes {
    private static final int FIRST_OWN_KEY = 16;
    private static final AtomicInteger NEXT_KEY = new AtomicInteger(FIRST_OWN_KEY);

    volatile String name = "";
    private final Map<Integer, Object> values = new ConcurrentHashMap<>();

    static int createKey() {
        return NEXT_KEY.getAndIncrement();
    }

    static boolean isPredefined(int key) {
        return key >= 0 && key < FIRST_OWN_KEY;
    }

    /** Throws unless the program has made the key. */
    static void checkOwn(int key) {
        if (key < FIRST_OWN_KEY || key >= NEXT_KEY.get()) {
            throw MPIException.of(MPI.ERR_KEYVAL, "%d is not a key that can be used here", key);
        }
    }

    void set(int key, Object value) {
        checkOwn(key);
        values.put(key, value);
    }

    @Nullable
    Object get(int key) {
        if (!isPredefined(key)) {
            checkOwn(key);
        }
        return values.get(key);
    }

    void delete(int key) {
        checkOwn(key);
        values.remove(key);
    }

    void copyTo(Attributes duplicate) {
        duplicate.values.putAll(values);
    }
}
