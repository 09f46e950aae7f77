package dev.reprise.internal.transport.ucx;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.reprise.api.RepriseException;
import dev.reprise.internal.jit.Boundary;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * One worker's active messages, through UCP's own functions. By way of jucx, each would cost some microseconds of JNI
 * calls, and an object at both ends. The offsets are those of {@code ucp.h}, whose structs only ever grow.
 */
final class ActiveMessages {

    /** A {@code ucs_status_t}. Any that is negative is an error. */
    static final int OK = 0;

    static final int IN_PROGRESS = 1;

    private static final int LAST_ERROR = -100;
    private static final int CHANNEL = 0;

    // ucp_request_param_t
    private static final int REQUEST_PARAM_BYTES = 128;
    private static final int FLAGS_AT = 4;
    private static final int MEMORY_HANDLE_AT = 64;
    private static final int FIELDS_FLAGS_AND_MEMORY_TYPE = 1 << 4 | 1 << 6;
    private static final int FIELD_MEMORY_HANDLE = 1 << 8;
    private static final int SEND_EAGER = 2;

    // ucp_am_handler_param_t
    private static final int HANDLER_PARAM_BYTES = 32;
    private static final int ID_AT = 8;
    private static final int HANDLER_FLAGS_AT = 12;
    private static final int CALLBACK_AT = 16;
    private static final long FIELDS_ID_FLAGS_AND_CALLBACK = 7;
    private static final int WHOLE_MESSAGES = 1;

    private static final MemorySegment SEND = UcxLibrary.function("ucp_am_send_nbx");
    private static final MemorySegment CHECK = UcxLibrary.function("ucp_request_check_status");
    private static final MemorySegment FREE = UcxLibrary.function("ucp_request_free");

    /** Takes a message, whose memory is UCX's again when it returns. If it threw, the JVM would end. */
    interface Handler {
        void onMessage(long header, long headerBytes, long payload, long payloadBytes);
    }

    private final Arena arena = Arena.ofShared();

    /** The memory type stays 0, which is the host's. */
    private final MemorySegment parameters = arena.allocate(REQUEST_PARAM_BYTES, Long.BYTES);

    private long lastMemoryHandle;

    ActiveMessages(long worker, Handler handler) {
        describeMemory(0);
        parameters.set(JAVA_INT, FLAGS_AT, SEND_EAGER);

        MemorySegment wanted = arena.allocate(HANDLER_PARAM_BYTES, Long.BYTES);
        wanted.set(JAVA_LONG, 0, FIELDS_ID_FLAGS_AND_CALLBACK);
        wanted.set(JAVA_INT, ID_AT, CHANNEL);
        wanted.set(JAVA_INT, HANDLER_FLAGS_AT, WHOLE_MESSAGES);
        Ucp.Callback callback = (_, header, headerBytes, payload, payloadBytes) -> {
            handler.onMessage(header, headerBytes, payload, payloadBytes);
            return OK;
        };
        wanted.set(JAVA_LONG, CALLBACK_AT, Ucp.pointerTo(callback, arena));
        byte status =
                (byte) Ucp.callWith(UcxLibrary.function("ucp_worker_set_am_recv_handler"), worker, wanted.address());
        if (status != OK) {
            throw new RepriseException("UCX takes no active messages: status " + status);
        }
    }

    /**
     * Returns a request for {@link #status}.
     *
     * @param memoryHandle of the payload's slab, or 0
     */
    long send(long endpoint, long header, long payload, long bytes, long memoryHandle) {
        if (memoryHandle != lastMemoryHandle) {
            describeMemory(memoryHandle);
        }
        return Ucp.call(SEND, endpoint, CHANNEL, header, Header.BYTES, payload, bytes, parameters.address());
    }

    @Boundary
    private void describeMemory(long memoryHandle) {
        parameters.set(JAVA_INT, 0, FIELDS_FLAGS_AND_MEMORY_TYPE | (memoryHandle == 0 ? 0 : FIELD_MEMORY_HANDLE));
        parameters.set(JAVA_LONG, MEMORY_HANDLE_AT, memoryHandle);
        lastMemoryHandle = memoryHandle;
    }

    /** A send that ended at once has its status in place of a request. The type has one byte. */
    static int status(long request) {
        return (byte) (isStatus(request) ? request : Ucp.call(CHECK, request, 0, 0, 0, 0, 0, 0));
    }

    /** Each request needs this once, before the worker closes. */
    static void free(long request) {
        if (!isStatus(request)) {
            Ucp.call(FREE, request, 0, 0, 0, 0, 0, 0);
        }
    }

    /** After the worker. */
    void close() {
        arena.close();
    }

    private static boolean isStatus(long request) {
        return request <= OK && request >= LAST_ERROR;
    }
}
