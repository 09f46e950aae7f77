package dev.reprise.internal.transport.ucx;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.reprise.internal.memory.NativeAccess;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import org.openucx.jucx.UcxException;
import org.openucx.jucx.ucp.UcpEndpoint;

/**
 * Makes one worker's endpoints through UCP's own function. UCX can report an error from inside a send of {@link
 * ActiveMessages}, and jucx's handler crashes the JVM unless a call of jucx's own led to it.
 */
@SuppressWarnings("restricted")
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

    private static final MethodHandle CREATE =
            UcxLibrary.function("ucp_ep_create", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG));
    private static final MethodHandle DESCRIBE =
            UcxLibrary.function("ucs_status_string", FunctionDescriptor.of(JAVA_LONG, JAVA_INT));
    private static final FunctionDescriptor CALLBACK = FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG, JAVA_BYTE);

    /** If it threw, the JVM would end. */
    interface Handler {
        void onError(long argument, long endpoint, byte status);
    }

    private final Arena arena = Arena.ofShared();
    private final long worker;
    private final long callback;

    Dialler(long worker, Handler handler) {
        this.worker = worker;
        try {
            MethodHandle target = MethodHandles.lookup()
                    .findVirtual(Handler.class, "onError", CALLBACK.toMethodType())
                    .bindTo(handler);
            callback = Linker.nativeLinker().upcallStub(target, CALLBACK, arena).address();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("a handler does not fit UCX's callback", e);
        }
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
        byte status;
        try {
            status = (byte) (int) CREATE.invokeExact(worker, parameters.address(), endpoint.address());
        } catch (Throwable thrown) {
            throw ActiveMessages.unchecked(thrown);
        }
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
        try {
            return NativeAccess.ALL.getString((long) DESCRIBE.invokeExact((int) status));
        } catch (Throwable thrown) {
            throw ActiveMessages.unchecked(thrown);
        }
    }

    /** After the worker. */
    void close() {
        arena.close();
    }
}
