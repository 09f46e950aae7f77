package dev.reprise.internal.values;

import static com.google.common.base.Preconditions.checkArgument;

import dev.reprise.api.Codec;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.Message;
import dev.reprise.api.MismatchException;
import dev.reprise.api.RepriseException;
import java.io.IOException;

/**
 * Sends and receives single values. A message is {@link #MAGIC}, the {@linkplain TypeCodec#nameOf name of the type} as
 * {@code writeUTF} writes it, and the value. The name is only compared and shown.
 */
public final class ValueMessages<T> {
    /** Tells a value from a buffer that was sent with the same tag. It spells "RepValue". */
    private static final long MAGIC = 0x52657056616c7565L;

    private final Communicator communicator;
    private final Codec<T> codec;

    public ValueMessages(Communicator communicator, Codec<T> codec) {
        this.communicator = communicator;
        this.codec = codec;
    }

    public void send(T value, int to, int tag) {
        Encoder out = new Encoder();
        try {
            out.writeLong(MAGIC);
            out.writeUTF(TypeCodec.nameOf(codec));
            codec.write(value, out);
        } catch (IOException | RuntimeException | StackOverflowError e) {
            throw new RepriseException("the value for rank " + to + " with tag " + tag + " was not sent: " + e, e);
        }
        communicator.send(Packed.of(out).data(), Datatype.BYTE, to, tag);
    }

    public T receive(int from, int tag) {
        checkArgument(from != Communicator.NO_RANK, "no value can be received from NO_RANK");
        Message message = communicator.receive(Datatype.BYTE, from, tag);
        Decoder in = new Decoder(message.data());
        String expected = TypeCodec.nameOf(codec);
        String sent;
        try {
            sent = in.remaining() >= Long.BYTES && in.readLong() == MAGIC ? in.readUTF() : "a plain buffer";
            if (sent.equals(expected)) {
                T value = codec.read(in);
                in.requireEnd();
                return value;
            }
        } catch (IOException | RuntimeException | StackOverflowError e) {
            throw new RepriseException(describe(message) + " cannot be read: " + e, e);
        }
        throw new MismatchException(describe(message) + " holds " + sent + ", but the receiver expects " + expected);
    }

    private static String describe(Message message) {
        return "the message from rank " + message.source() + " with tag " + message.tag();
    }
}
