package dev.reprise.internal.transport.tcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.internal.kernel.Copies;
import dev.reprise.internal.memory.Block;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.memory.Pool;
import dev.reprise.internal.transport.Link;
import dev.reprise.internal.transport.Route;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.ProtocolException;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class FrameWriterTest {
    private static final int LARGE = 100_000;

    private final Pool pool = new Pool(Long.MAX_VALUE);
    private final Block block = pool.allocate(3 * LARGE);
    private final TcpRegion source = new TcpRegion(1, block.span().address(), 3 * LARGE, _ -> {});
    private final RemoteRegion target = new RemoteRegion(2);
    private final FrameWriter writer = new FrameWriter(new ChunkPool());

    @AfterEach
    void free() {
        block.release();
        pool.close();
    }

    @Test
    void aLentPayloadFollowsOneWriteThatEndsInItsLead() {
        MemoryChannel channel = new MemoryChannel(writer, 0);

        writer.reply(0, source, 0, LARGE);
        writer.write();
        writer.put(0, source, 0, target, 0, LARGE, null, 0, 0);
        writer.write();
        writer.signal(0, target, 0, 1);
        writer.put(0, source, 0, target, 0, LARGE, target, 0, 2);
        writer.write();

        int lead = Frames.LEAD_BYTES;
        int rest = LARGE - lead;
        assertThat(channel.writes).containsExactly(8 + lead, rest, 24 + lead, rest, 80 + lead, rest);
    }

    @Test
    void everyChannelGetsTheSameBytesThoughSourcesChangeOnceTheyAreFree() throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        ByteArrayOutputStream stream = new ByteArrayOutputStream();
        MemoryChannel channel = new MemoryChannel(writer, 0);
        int acknowledged = 0;
        for (int step = 0; step < 400; step++) {
            if (writer.regionLoans() == 0) {
                Route.fill(block.span(), step);
            }
            channel.bytes.reset();
            writer.put(0, source, 0, target, 0, random.nextInt(3 * LARGE) >> random.nextInt(4), null, 0, 0);
            writer.write();
            channel.bytes.writeTo(stream);
            switch (random.nextInt(4)) {
                case 0 -> writer.release(source);
                case 1 -> writer.copySomeLoan();
                case 2 -> acknowledged = stream.size();
                default -> acknowledged = random.nextInt(acknowledged, stream.size() + 1);
            }
            writer.acknowledge(acknowledged);

            int read = random.nextInt(acknowledged, stream.size() + 1);
            channel = new MemoryChannel(writer, read);
            assertThat(writer.tryResume()).isTrue();

            byte[] rest = Arrays.copyOfRange(stream.toByteArray(), read, stream.size());
            assertThat(Arrays.mismatch(channel.bytes.toByteArray(), rest))
                    .as("step %d", step)
                    .isEqualTo(-1);
        }
    }

    @Test
    void everyChannelGetsTheSameBytesThoughAnArrayChangesOnceItsLoanIsOver() throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        ByteArrayOutputStream stream = new ByteArrayOutputStream();
        MemoryChannel channel = new MemoryChannel(writer, 0);
        byte[] array = new byte[LARGE];
        int read = 0;
        for (int step = 0; step < 400; step++) {
            random.nextBytes(array);
            channel.bytes.reset();
            long loan = Link.NO_LOAN;
            for (int frames = random.nextInt(1, 5); frames > 0; frames--) {
                loan = lend(array, random.nextInt(1000), random.nextInt(1, Frames.SMALL_BYTES));
                writer.put(0, source, 0, target, 0, random.nextInt(LARGE) >> random.nextInt(12), null, 0, 0);
                writer.write();
            }
            assertThat(writer.hasNoLoanBefore(loan)).isFalse();
            channel.bytes.writeTo(stream);
            switch (random.nextInt(4)) {
                case 0 -> writer.releaseMessages();
                case 1 -> writer.forgetUpTo(read = (int) loan);
                case 2 -> writer.copySomeLoan();
                default -> writer.acknowledge(read = random.nextInt(read, stream.size() + 1));
            }
            if (writer.hasNoLoanBefore(loan)) {
                random.nextBytes(array);
            }

            read = random.nextInt(read, stream.size() + 1);
            channel = new MemoryChannel(writer, read);
            assertThat(writer.tryResume()).isTrue();

            byte[] rest = Arrays.copyOfRange(stream.toByteArray(), read, stream.size());
            assertThat(Arrays.mismatch(channel.bytes.toByteArray(), rest))
                    .as("step %d", step)
                    .isEqualTo(-1);
            writer.acknowledge(read);
        }
    }

    @Test
    void loansCountTowardsTheBoundAndShareTheirChunk() {
        MemoryChannel channel = new MemoryChannel(writer, 0);
        long first = writer.claim(0);
        writer.commit();
        byte[] array = new byte[Frames.SMALL_BYTES];
        lend(array, 0, array.length);
        assertThat(writer.claim(0) - first).isBetween(1L, 100L);
        writer.commit();

        while (writer.hasRoom(Frames.MESSAGE_BYTES)) {
            lend(array, 0, array.length);
            assertThat(channel.bytes.size()).isLessThanOrEqualTo(SendBuffer.MOST_KEPT_BYTES);
        }
        assertThat(channel.bytes.size()).isGreaterThan(SendBuffer.MOST_KEPT_BYTES * 9 / 10);
    }

    /** Sends a message of one word and some of an array. */
    private long lend(byte[] array, int offset, int bytes) {
        long frame = writer.claim(Long.BYTES + bytes);
        Copies.copy(MemorySegment.ofArray(array), offset, NativeAccess.ALL, frame + Long.BYTES, bytes);
        return writer.commitLending(MemorySegment.ofArray(array), offset, bytes);
    }

    @Test
    void whatIsKeptIsBoundedAndAnAcknowledgementMakesRoom() throws IOException {
        MemoryChannel channel = new MemoryChannel(writer, 0);
        while (writer.claim(Frames.MESSAGE_BYTES) != 0) {
            writer.commit();
            writer.write();
        }
        int kept = channel.bytes.size();
        assertThat(kept).isBetween(SendBuffer.MOST_KEPT_BYTES * 9 / 10, SendBuffer.MOST_KEPT_BYTES);

        writer.beat();
        assertThat(channel.bytes.size()).as("a beat passes all the same").isEqualTo(kept + Frames.HEADER_BYTES);

        writer.acknowledge(kept);
        assertThat(writer.hasRoom(Frames.MESSAGE_BYTES)).isTrue();
    }

    @Test
    void aPeerThatClaimsBytesThatWereNeverSentIsRefused() {
        writer.signal(0, target, 0, 1);
        MemoryChannel channel = new MemoryChannel(writer, 33);

        assertThatThrownBy(writer::tryResume)
                .isInstanceOf(ProtocolException.class)
                .hasMessageContaining("has read 33 bytes, and not 0 to 32");
        assertThat(channel.writes).isEmpty();
    }
}
