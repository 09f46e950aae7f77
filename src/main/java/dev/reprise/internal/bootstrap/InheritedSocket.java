package dev.reprise.internal.bootstrap;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.reprise.internal.memory.Libc;
import dev.reprise.internal.memory.Platform;
import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.SocketTimeoutException;
import java.nio.charset.StandardCharsets;

/** Lines of text on a socket that this process was born with. Java has no class that adopts a bare descriptor. */
final class InheritedSocket implements Pmi.Lines {
    private static final int READ_BYTES = 4096;

    private final int descriptor;
    private final StringBuilder unread = new StringBuilder();

    InheritedSocket(int descriptor) {
        this.descriptor = descriptor;
    }

    @Override
    public void write(String line) throws IOException {
        if (!Platform.NATIVE_ACCESS) {
            throw new IOException(Platform.HOW_TO_GRANT);
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment rest = arena.allocateFrom(JAVA_BYTE, (line + "\n").getBytes(StandardCharsets.ISO_8859_1));
            while (rest.byteSize() > 0) {
                rest = rest.asSlice(Libc.send(descriptor, rest));
            }
        }
    }

    @Override
    public String read(Deadline deadline) throws IOException {
        while (unread.indexOf("\n") < 0) {
            if (Libc.awaitInput(descriptor, deadline.millisLeft())) {
                receive();
            } else if (deadline.hasPassed()) {
                throw new SocketTimeoutException("the process manager does not answer");
            }
        }
        String line = unread.substring(0, unread.indexOf("\n"));
        unread.delete(0, line.length() + 1);
        return line;
    }

    private void receive() throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment buffer = arena.allocate(READ_BYTES);
            long count = Libc.receive(descriptor, buffer);
            if (count == 0) {
                throw new EOFException("the process manager has hung up");
            }
            unread.append(new String(buffer.asSlice(0, count).toArray(JAVA_BYTE), StandardCharsets.ISO_8859_1));
        }
    }
}
