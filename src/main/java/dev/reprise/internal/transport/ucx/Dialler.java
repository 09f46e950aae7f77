package dev.reprise.internal.transport.ucx;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.reprise.internal.memory.NativeAccess;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Constructor;
import org.openucx.jucx.UcxException;
import org.openucx.jucx.ucp.UcpEndpoint;

/**
 * Makes one worker's endpoints through UCP's own function. UCX can report an error from inside a send of {@link
 * ActiveMessages}, and jucx's handler crashes the JVM unless a call of jucx's own led to it.
 */
final class Dialler {
    // ucp_ep_params_t
    private static final int PARAMS_BYTES = 128;
    private static final int ADDRESS_AT = 8;
    private static final int ERROR_MODE_AT = 16;
    private static final int CALLBACK_AT = 24;
    private static final int ARGUMENT_AT = 32;
    private static final long FIELDS_ADDRESS_MODE_AND_HANDLER = 7;

    /** Only this error mode reports a dead peer, and allows a forced close. */
    private static final int PEER_ERROR_MODE = 1;

    /** If it threw, the JVM would end. */
    interface Handler {
        void onError(long argument, byte status);
    }

    private final Arena arena = Arena.ofShared();
    private final long worker;
    private final long callback;

    Dialler(long worker, Handler handler) {
        this.worker = worker;
        Ucp.Callback onError = (argument, _, status, _, _) -> {
            handler.onError(argument, (byte) status);
            return 0;
        };
        callback = Ucp.pointerTo(onError, arena);
    }

    /** Begins to connect. The handler gets {@code argument} with this endpoint's error. */
    UcpEndpoint dial(byte[] address, long argument) {
        MemorySegment parameters = arena.allocate(PARAMS_BYTES, Long.BYTES);
        MemorySegment endpoint = arena.allocate(JAVA_LONG);
        parameters.set(JAVA_LONG, 0, FIELDS_ADDRESS_MODE_AND_HANDLER);
        parameters.set(
                JAVA_LONG, ADDRESS_AT, arena.allocateFrom(JAVA_BYTE, address).address());
        parameters.set(JAVA_INT, ERROR_MODE_AT, PEER_ERROR_MODE);
        parameters.set(JAVA_LONG, CALLBACK_AT, callback);
        parameters.set(JAVA_LONG, ARGUMENT_AT, argument);
        byte status = (byte)
                Ucp.callWith(UcxLibrary.function("ucp_ep_create"), worker, parameters.address(), endpoint.address());
        if (status != ActiveMessages.OK) {
            throw new UcxException(describe(status));
        }
        return wrap(endpoint.get(JAVA_LONG, 0));
    }

    /** jucx keeps this constructor for its own native code. */
    private static UcpEndpoint wrap(long endpoint) {
        try {
            Constructor<UcpEndpoint> constructor = UcpEndpoint.class.getDeclaredConstructor(long.class);
            constructor.setAccessible(true);
            return constructor.newInstance(endpoint);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this jucx cannot take over an endpoint: use org.openucx:jucx:1.18.0", e);
        }
    }

    static String describe(byte status) {
        return NativeAccess.ALL.getString(Ucp.callWith(UcxLibrary.function("ucs_status_string"), status));
    }

    /** After the worker. */
    void close() {
        arena.close();
    }
}
