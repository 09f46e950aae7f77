package dev.reprise.internal.net;

import dev.reprise.internal.progress.Boundary;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/** A connection in the clear. The JDK's code for a socket is long, so it lies behind a {@link Boundary}. */
@SuppressWarnings({"FieldCanBeFinal", "NonFinalStaticField"})
record PlainChannel(SocketChannel socket) implements Duplex {

    private static MethodHandle read =
            Boundary.handle(MethodHandles.lookup(), SocketChannel.class, "read", int.class, ByteBuffer.class);
    private static MethodHandle write =
            Boundary.handle(MethodHandles.lookup(), SocketChannel.class, "write", int.class, ByteBuffer.class);

    @Override
    public int read(ByteBuffer into) throws IOException {
        return transfer(read, into);
    }

    @Override
    public int write(ByteBuffer from) throws IOException {
        return transfer(write, from);
    }

    private int transfer(MethodHandle call, ByteBuffer bytes) throws IOException {
        try {
            return (int) call.invokeExact(socket, bytes);
        } catch (IOException e) {
            throw e;
        } catch (Throwable thrown) {
            throw Boundary.unchecked(thrown);
        }
    }
}
