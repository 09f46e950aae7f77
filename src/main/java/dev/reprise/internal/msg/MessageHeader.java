package dev.reprise.internal.msg;

import dev.reprise.api.Datatype;
import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.memory.NativeAccess;

/** The fields by which a message is matched. The sender fills them in. */
public class MessageHeader {
    private static final Datatype[] TYPES = Datatype.values();

    public long context;

    /** The sender's rank in that context. */
    public int source;

    /** Whether the message belongs to a collective. Those need no credit, because the number of calls bounds them. */
    public boolean collective;

    public Datatype type = Datatype.BYTE;

    /** The user's tag, or the number of a collective call. */
    public long tag;

    /** The hash of a collective call's signature, by which ranks notice that they made different calls. */
    public long hash;

    /** The sender's share of a sum that is 0 if all ranks' counts agree. */
    public long balance;

    public long bytes;

    @Boundary
    final void write(long frame, int frameType) {
        NativeAccess.set(frame, word(frameType));
        NativeAccess.set(frame + Frame.WORD, context);
        NativeAccess.set(frame + 2 * Frame.WORD, tag);
        NativeAccess.set(frame + 3 * Frame.WORD, hash);
        NativeAccess.set(frame + 4 * Frame.WORD, balance);
    }

    /** Returns 0 if a frame holds an eager message with this header. The length and the balance are not compared. */
    final long differenceFrom(long frame) {
        return (NativeAccess.get(frame) ^ word(Frame.EAGER))
                | (NativeAccess.get(frame + Frame.WORD) ^ context)
                | (NativeAccess.get(frame + 2 * Frame.WORD) ^ tag)
                | (NativeAccess.get(frame + 3 * Frame.WORD) ^ hash);
    }

    static long balanceOf(long frame) {
        return NativeAccess.get(frame + 4 * Frame.WORD);
    }

    private long word(int frameType) {
        return Frame.word(frameType, type.ordinal() << 1 | (collective ? 1 : 0), source);
    }

    final void read(long frame, long word) {
        collective = (Frame.detail(word) & 1) != 0;

        type = TYPES[Frame.detail(word) >>> 1];
        source = Frame.argument(word);
        context = Frame.get(frame, 1);
        tag = Frame.get(frame, 2);
        hash = Frame.get(frame, 3);
        balance = Frame.get(frame, 4);
    }
}
