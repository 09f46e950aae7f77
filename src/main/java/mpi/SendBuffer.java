package mpi;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The room for buffered sends. Only its size counts: a message that must wait is copied elsewhere. */
final class SendBuffer {
    /** Open MPI sends small messages at once, so its programs get by with no buffer. */
    private static final long UNATTACHED_BYTES = 64 << 10;

    private static final Map<dev.reprise.api.Request<?>, Long> WAITING = new LinkedHashMap<>();
    private static byte @Nullable [] array;
    private static long capacity = UNATTACHED_BYTES;
    private static long used;

    private SendBuffer() {}

    static synchronized void attach(byte @Nullable [] given, long bytes) {
        array = given;
        capacity = bytes;
    }

    @CanIgnoreReturnValue
    static byte @Nullable [] detach() {
        List<dev.reprise.api.Request<?>> waiting;
        byte[] was;
        synchronized (SendBuffer.class) {
            waiting = List.copyOf(WAITING.keySet());
            was = array;
            WAITING.clear();
            used = 0;
            attach(null, UNATTACHED_BYTES);
        }
        waiting.forEach(send -> MPIException.translate(send::await));
        return was;
    }

    /** Begins a send of a copy, if there is room. */
    @CanIgnoreReturnValue
    static synchronized dev.reprise.api.Request<?> send(long bytes, Supplier<dev.reprise.api.Request<?>> begin) {
        if (used + bytes > capacity) {
            WAITING.keySet().removeIf(dev.reprise.api.Request::test);
            used = WAITING.values().stream().mapToLong(Long::longValue).sum();
        }

        if (used + bytes > capacity) {
            throw MPIException.of(
                    MPI.ERR_BUFFER,
                    "a buffered send needs %d bytes, and the buffer has %d of %d free",
                    bytes,
                    capacity - used,
                    capacity);
        }
        dev.reprise.api.Request<?> send = begin.get();
        if (!send.test()) {
            WAITING.put(send, bytes);
            used += bytes;
        }
        return send;
    }
}
