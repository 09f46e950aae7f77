package dev.reprise.internal.transport.tcp;

import static dev.reprise.internal.transport.Route.fill;
import static dev.reprise.internal.transport.Route.read;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import dev.reprise.internal.memory.Block;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.memory.Pool;
import dev.reprise.internal.memory.Span;
import dev.reprise.internal.transport.Route;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ByteChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Feeds the decoder what the encoder wrote: whole, in pieces, and damaged. */
@Timeout(120)
class FrameReaderTest {
    private static final int BYTES = 256;
    private static final int GUARD = 1024;

    private final Pool pool = new Pool(Long.MAX_VALUE);
    private final Block block = pool.allocate(3 * GUARD + 2 * BYTES);
    private final Regions regions = new Regions(region -> {});

    // source, guard, sink, guard, closed, guard
    private final Span source = block.span().slice(0, BYTES);
    private final Span sink = block.span().slice(BYTES + GUARD, BYTES);
    private final TcpRegion from = regions.register(source);
    private final TcpRegion counters = regions.register(sink.slice(0, Long.BYTES));
    private final TcpRegion data = regions.register(sink.slice(Long.BYTES, BYTES - Long.BYTES));
    private final TcpRegion closed = regions.register(block.span().slice(2 * (BYTES + GUARD), BYTES));
    private final byte[] sent = fill(source, 1);
    private final List<String> heard = new ArrayList<>();
    private FrameReader reader;

    @AfterEach
    void free() {
        block.release();
        pool.close();
    }

    @Test
    void aStreamMeansTheSameHoweverItIsCut() throws IOException {
        byte[] stream = everyKindOfFrame();
        for (int seed = 0; seed < 50; seed++) {
            NativeAccess.zero(sink.address(), BYTES);
            heard.clear();

            assertThat(decode(stream, seed)).isInstanceOf(EOFException.class);

            assertThat(heard)
                    .containsExactly("wants ack", "get 7+50", "get late", "reply", "reply", "ack 3 at 70", "message 9");
            assertThat(NativeAccess.get(counters.address())).isEqualTo(6);
            assertThat(read(sink.slice(Long.BYTES, 200))).isEqualTo(Arrays.copyOf(sent, 200));
            assertNothingElseWasWritten();
        }
    }

    @Test
    void damagedFramesAreRefusedOrHarmlessButNeverLeaveTheRegions() throws IOException {
        byte[] stream = everyKindOfFrame();
        int refused = 0;
        for (int seed = 0; seed < 2000; seed++) {
            IOException end = decode(damage(stream, new SplittableRandom(seed)), seed);

            assertThat(end)
                    .as("seed %d", seed)
                    .isInstanceOfAny(EOFException.class, FrameReader.HungUpException.class, ProtocolException.class);
            refused += end instanceof ProtocolException ? 1 : 0;
            assertNothingElseWasWritten();
        }
        assertThat(refused).isBetween(1000, 1999);
    }

    @ParameterizedTest
    @CsvSource({
        "-1, 8, 8 bytes at offset -1 of a region of 248",
        "241, 8, 8 bytes at offset 241 of a region of 248",
        "9223372036854775807, 8, at offset 9223372036854775807"
    })
    void aPutOutOfBoundsIsRefusedBeforeItWrites(long offset, int bytes, String message) throws IOException {
        byte[] stream = encode(writer -> writer.put(0, from, 0, remote(data), offset, bytes, null, 0, 0));

        assertThat(decode(stream, 0)).isInstanceOf(ProtocolException.class).hasMessageContaining(message);
        assertThat(read(sink)).containsOnly(0);
    }

    @Test
    void aMisalignedSignalIsRefused() throws IOException {
        assertThat(decode(encode(writer -> writer.signal(0, remote(data), 4, 1)), 0))
                .hasMessageContaining("misaligned offset 4");
    }

    private byte[] everyKindOfFrame() throws IOException {
        closed.close();
        return encode(writer -> {
            writer.put(0, from, 0, remote(data), 0, 100, null, 0, 0);
            writer.bare(Frames.BEAT, 0, 0);
            writer.put(Frames.ACKED, from, 100, remote(data), 100, 60, remote(counters), 0, 5);
            writer.signal(0, remote(counters), 0, 6);
            writer.put(0, from, 0, remote(closed), 0, 30, remote(counters), 0, 7);
            writer.get(remote(data), 7, 50);
            writer.get(remote(closed), 7, 50);
            writer.reply(0, from, 160, 40);
            writer.bare(Frames.GONE, 0, 0);
            writer.ack(3, 70);
            NativeAccess.zero(writer.claim(9), 9);
            writer.commit();
        });
    }

    private static byte[] damage(byte[] stream, SplittableRandom random) {
        byte[] bytes = stream.clone();
        long[] extremes = {-1, 0, Long.MAX_VALUE, Long.MIN_VALUE, Integer.MAX_VALUE, BYTES, BYTES - 7, -8};
        for (int wounds = 1 + random.nextInt(4); wounds > 0 && bytes.length > Long.BYTES; wounds--) {
            int at = random.nextInt(bytes.length - Long.BYTES);
            switch (random.nextInt(5)) {
                case 0 -> bytes[at] ^= (byte) (1 << random.nextInt(8));
                case 1 -> bytes[at] = (byte) random.nextInt();
                case 2 ->
                    ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).putLong(at & -4, extremes[random.nextInt(8)]);
                case 3 -> bytes = Arrays.copyOf(bytes, at);
                default ->
                    bytes = Bytes.concat(Arrays.copyOf(bytes, at), Arrays.copyOfRange(bytes, at + 1, bytes.length));
            }
        }
        return bytes;
    }

    private void assertNothingElseWasWritten() {
        byte[] expected = Arrays.copyOf(sent, (int) block.bytes());
        System.arraycopy(read(sink), 0, expected, BYTES + GUARD, BYTES);
        Route.assertHolds(block.span(), expected);
    }

    private static RemoteRegion remote(TcpRegion region) {
        return new RemoteRegion(region.id());
    }

    private static byte[] encode(Consumer<FrameWriter> frames) {
        FrameWriter writer = new FrameWriter(new ChunkPool());
        frames.accept(writer);
        MemoryChannel channel = new MemoryChannel(writer, 0);
        writer.write();
        return channel.bytes.toByteArray();
    }

    /** Gives the exception that ends the stream. */
    private IOException decode(byte[] stream, long seed) {
        reader = new FrameReader(regions, new Notes());
        reader.attach(new ChannelIo(new Trickle(ByteBuffer.wrap(stream), new SplittableRandom(seed))));
        try {
            while (true) {
                reader.poll();
            }
        } catch (IOException e) {
            return e;
        }
    }

    private record Trickle(ByteBuffer stream, SplittableRandom random) implements ByteChannel {
        @Override
        public int write(ByteBuffer from) {
            throw new UnsupportedOperationException();
        }

        @Override
        public int read(ByteBuffer into) {
            if (!stream.hasRemaining()) {
                return -1;
            }
            int bytes = Ints.min(random.nextInt(1 << random.nextInt(10)), stream.remaining(), into.remaining());
            into.put(stream.slice(stream.position(), bytes));
            stream.position(stream.position() + bytes);
            return bytes;
        }

        @Override
        public boolean isOpen() {
            return true;
        }

        @Override
        public void close() {}
    }

    private final class Notes implements FrameReader.Listener {
        @Override
        public void onAckWanted() {
            heard.add("wants ack");
        }

        @Override
        public void onAck(int frames, long position) {
            heard.add("ack " + frames + " at " + position);
        }

        @Override
        public void onGet(TcpRegion region, long offset, int bytes) {
            assertThat(!region.isOpen() || (offset >= 0 && offset + bytes <= region.bytes()))
                    .isTrue();
            heard.add(region.isOpen() ? "get " + offset + "+" + bytes : "get late");
        }

        @Override
        public void onReplyBegun(int bytes) throws ProtocolException {
            if (bytes != 40) {
                throw new ProtocolException("a reply of another length");
            }
            reader.readInto(data, 160);
        }

        @Override
        public void onReplyEnded() {
            heard.add("reply");
        }

        @Override
        public void onMessage(long address, int length) {
            heard.add("message " + length);
        }
    }
}
