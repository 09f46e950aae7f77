package dev.reprise.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.reprise.internal.wire.Log;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ProtocolException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Carries many numbered streams over the one connection between the launcher and a {@link HostAgent}. Stream 0 has the
 * messages, each a list of words.
 *
 * <pre>
 *   frame   stream:4 length:4 bytes      a length of 0 ends the stream; -1 is a credit, and -2 a heartbeat
 * </pre>
 *
 * <p>A stream may be only a few frames ahead of its reader, who gives a credit for each. So the connection is always
 * read, and output that nobody takes holds up no signal, exit or heartbeat.
 */
final class Multiplexer {
    private static final int CREDIT = -1;
    private static final int HEARTBEAT = -2;
    private static final int FRAME_BYTES = 32 << 10;
    private static final int FRAMES_AHEAD = 16;
    private static final int LONGEST_WORD = 16 << 20;
    private static final Duration BEAT = Duration.ofSeconds(1);
    private static final byte[] END = {};

    /** Completes with the cause when the connection has closed, broken or fallen silent. All streams end then. */
    final CompletableFuture<IOException> ended = new CompletableFuture<>();

    private final DataOutputStream wire;
    private final Map<Integer, BlockingQueue<byte[]>> arrivals = new HashMap<>();
    private final Map<Integer, Semaphore> credits = new ConcurrentHashMap<>();
    private final AtomicInteger silentBeats = new AtomicInteger();
    private final DataInputStream messagesIn;
    private final OutputStream messagesOut;

    Multiplexer(InputStream in, OutputStream out, Duration silenceLimit) {
        wire = new DataOutputStream(new BufferedOutputStream(out, FRAME_BYTES + 2 * Integer.BYTES));
        messagesIn = new DataInputStream(input(0));
        messagesOut = output(0);
        spawn(() -> deliver(new DataInputStream(in)));
        spawn(() -> eachBeat(() -> write(0, HEARTBEAT, END, 0)));
        // The watch has a thread of its own, since a heartbeat can block on a link that is cut. It counts beats rather
        // than time, so that a pause of this process is not taken for the other's silence.
        spawn(() -> eachBeat(() -> {
            if (silentBeats.incrementAndGet() > silenceLimit.dividedBy(BEAT)) {
                end(new SocketTimeoutException("it was silent for " + silenceLimit.toSeconds() + " s"));
            }
        }));
    }

    /** A message that is sent after the end is dropped, since {@link #ended} tells of that. */
    void send(List<String> words) {
        try {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            DataOutputStream message = new DataOutputStream(bytes);
            message.writeInt(words.size());
            for (String word : words) {
                byte[] text = word.getBytes(UTF_8);
                message.writeInt(text.length);
                message.write(text);
            }
            synchronized (messagesOut) {
                bytes.writeTo(messagesOut);
            }
        } catch (IOException e) {
            end(e);
        }
    }

    /** Waits for the next message, and throws if the connection ends first. */
    List<String> receive() throws IOException {
        List<String> words = new ArrayList<>();
        for (int left = messagesIn.readInt(); left > 0; left--) {
            words.add(new String(read(messagesIn, messagesIn.readInt(), LONGEST_WORD), UTF_8));
        }
        return words;
    }

    InputStream input(int stream) {
        BlockingQueue<byte[]> queue = queueOf(stream);
        return new InputStream() {
            private ByteArrayInputStream frame = new ByteArrayInputStream(END);
            private boolean over;

            @Override
            public int read() {
                return fill() ? frame.read() : -1;
            }

            @Override
            public int read(byte[] into, int offset, int length) {
                return length == 0 ? 0 : fill() ? frame.read(into, offset, length) : -1;
            }

            private boolean fill() {
                if (!over && frame.available() == 0) {
                    frame = new ByteArrayInputStream(Uninterruptibles.takeUninterruptibly(queue));
                    over = frame.available() == 0;
                    if (over) {
                        forget(stream);
                    } else {
                        write(stream, CREDIT, END, 0);
                    }
                }
                return !over;
            }
        };
    }

    /** Copies a source into a stream on a new thread, which closes the stream and then ends when the source does. */
    Thread sendAll(InputStream source, int stream) {
        return spawn(() -> copy(source, output(stream)));
    }

    /** The reverse of {@link #sendAll}. */
    void receiveAll(int stream, OutputStream sink) {
        spawn(() -> copy(input(stream), sink));
    }

    /**
     * Joins a socket to both directions of a stream, and returns when that has ended. When either end closes its
     * socket, the other's is closed too. A socket that fails ends its own stream and nothing else.
     */
    void bridge(Callable<Socket> opener, int stream) {
        InputStream source = input(stream);
        try (Socket socket = opener.call()) {
            socket.setTcpNoDelay(true);
            OutputStream sink = socket.getOutputStream();
            sendAll(socket.getInputStream(), stream);
            copy(source, sink);
        } catch (Exception e) {
            Log.get().log(System.Logger.Level.WARNING, "a connection to the rendezvous was closed: " + e);
            write(stream, 0, END, 0);
        }
        copy(source, OutputStream.nullOutputStream()); // If the socket broke first, the sender still wants credit.
    }

    static Thread spawn(Runnable task) {
        return Thread.ofPlatform().daemon().name("reprise-ssh").start(task);
    }

    private OutputStream output(int stream) {
        Semaphore credit = new Semaphore(FRAMES_AHEAD);
        credits.put(stream, credit);
        return new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                for (int done = 0; done < length; done += FRAME_BYTES) {
                    if (ended.isDone()) {
                        throw new IOException("the connection has ended", ended.join());
                    }
                    credit.acquireUninterruptibly();
                    Multiplexer.this.write(stream, Math.min(FRAME_BYTES, length - done), bytes, offset + done);
                }
            }

            @Override
            public void close() {
                credits.remove(stream);
                Multiplexer.this.write(stream, 0, END, 0);
            }
        };
    }

    private static void copy(InputStream source, OutputStream sink) {
        byte[] buffer = new byte[FRAME_BYTES];
        try (sink) {
            for (int count = source.read(buffer); count >= 0; count = source.read(buffer)) {
                sink.write(buffer, 0, count);
                sink.flush();
            }
        } catch (IOException e) {
            // This is how a pipe or socket tells that its far end has gone. Closing the sink has passed that on.
        }
    }

    private void write(int stream, int length, byte[] bytes, int offset) {
        try {
            synchronized (wire) {
                wire.writeInt(stream);
                wire.writeInt(length);
                wire.write(bytes, offset, Math.max(0, length));
                wire.flush();
            }
        } catch (IOException e) {
            // The connection has closed. What arrived before that is still to be read, and the reader then ends it.
        }
    }

    private void deliver(DataInputStream in) {
        try {
            while (true) {
                int stream = in.readInt();
                int length = in.readInt();
                silentBeats.set(0);
                if (length == CREDIT) {
                    credits.getOrDefault(stream, new Semaphore(0)).release();
                } else if (length != HEARTBEAT) {
                    queueOf(stream).add(read(in, length, FRAME_BYTES));
                }
            }
        } catch (IOException e) {
            end(e);
        }
    }

    private static byte[] read(DataInputStream in, int length, int limit) throws IOException {
        if (length < 0 || length > limit) {
            throw new ProtocolException("something other than Reprise wrote to the connection");
        }
        byte[] bytes = new byte[length];
        in.readFully(bytes);
        return bytes;
    }

    private void eachBeat(Runnable action) {
        while (!ended.isDone()) {
            Uninterruptibles.sleepUninterruptibly(BEAT);
            action.run();
        }
    }

    private synchronized BlockingQueue<byte[]> queueOf(int stream) {
        return arrivals.computeIfAbsent(
                stream, _ -> new LinkedBlockingQueue<>(ended.isDone() ? List.of(END) : List.of()));
    }

    private synchronized void forget(int stream) {
        arrivals.remove(stream);
    }

    private synchronized void end(IOException cause) {
        if (ended.complete(cause)) {
            arrivals.values().forEach(queue -> queue.add(END));
            credits.values().forEach(Semaphore::release);
        }
    }
}
