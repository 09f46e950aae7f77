package mpi;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The name and the attributes of a communicator, a datatype or a window. */
abstract class Attributes {
    private static final int FIRST_OWN_KEY = 16;
    private static final AtomicInteger NEXT_KEY = new AtomicInteger(FIRST_OWN_KEY);

    private final Map<Integer, Object> values = new ConcurrentHashMap<>();
    private volatile String name = "";

    Attributes() {}

    /** {@return a new key for attributes} A duplicate has the same values as its original. */
    public static int createKeyval() {
        return NEXT_KEY.getAndIncrement();
    }

    /** Frees a key. Values that it has stay. */
    public static void freeKeyval(int keyval) {
        checkKey(keyval, FIRST_OWN_KEY);
    }

    /** Sets an attribute. */
    public final void setAttr(int keyval, Object value) {
        checkKey(keyval, FIRST_OWN_KEY);
        values.put(keyval, value);
    }

    /** {@return an attribute, or null if it is not set} */
    public final @Nullable Object getAttr(int keyval) {
        checkKey(keyval, 0);
        return keyval < FIRST_OWN_KEY ? predefined(keyval) : values.get(keyval);
    }

    /** Removes an attribute. */
    public final void deleteAttr(int keyval) {
        checkKey(keyval, FIRST_OWN_KEY);
        values.remove(keyval);
    }

    /** Sets the name. */
    public final void setName(String name) {
        this.name = name;
    }

    /** {@return the name} */
    public final String getName() {
        return name;
    }

    @Nullable
    Object predefined(int keyval) {
        return null;
    }

    final void copyAttributesTo(Attributes duplicate) {
        duplicate.values.putAll(values);
    }

    private static void checkKey(int keyval, int lowest) {
        if (keyval < lowest || keyval >= NEXT_KEY.get()) {
            throw MPIException.of(MPI.ERR_KEYVAL, "%d is not a key that can be used here", keyval);
        }
    }
}
