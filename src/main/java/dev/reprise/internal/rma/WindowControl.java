package dev.reprise.internal.rma;

import dev.reprise.internal.control.CallContext;
import dev.reprise.internal.control.Tags;
import dev.reprise.internal.wire.WireReader;
import dev.reprise.internal.wire.WireWriter;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A window's rare and ordered messages, which go by the control plane. */
final class WindowControl {
    private static final List<Kind> KINDS = List.of(Kind.values());

    /** Tags are used in turn, and none stays unread for so long. */
    private static final int TAGS = 1 << 24;

    private final CallContext channel;
    private final long[] sent;
    private final long[] taken;

    enum Kind {
        /** The sender is detaching a region, whose id follows. */
        DETACHING,
        /** The sender will not touch that region again. */
        FORGOTTEN,
        /** The sender waits for a call of the receiver's, and wants to hear if that closes. */
        WATCHING,
        /** All of the sender's operations have landed, and it makes no more. It still serves. */
        CLOSING,
        /** As above, and it wants to stop serving. */
        LEAVING,
        /** The sender will not touch the rank that is leaving again. */
        FAREWELL
    }

    interface Handler {
        void onNotice(int peer, Kind kind, WireReader content);
    }

    WindowControl(CallContext channel) {
        this.channel = channel;
        sent = new long[channel.group().size()];
        taken = new long[sent.length];
    }

    /** Exchanges have the odd tags, and notices the even ones. */
    static int tagOfExchange(long number) {
        return tagOf(number) + 1;
    }

    void send(int peer, Kind kind, Consumer<WireWriter> content) {
        WireWriter message = channel.message(tagOf(sent[peer]++)).putEnum(kind);
        content.accept(message);
        channel.send(peer, message);
    }

    void sendToAll(Kind kind, Consumer<WireWriter> content) {
        for (int peer : channel.group().others()) {
            send(peer, kind, content);
        }
    }

    void deliver(Handler handler) {
        for (int peer = 0; peer < taken.length; peer++) {
            for (WireReader notice = next(peer); notice != null; notice = next(peer)) {
                taken[peer]++;
                handler.onNotice(peer, notice.getEnum(KINDS), notice);
            }
        }
    }

    private @Nullable WireReader next(int peer) {
        return channel.takeIfSent(peer, tagOf(taken[peer]));
    }

    private static int tagOf(long number) {
        return Tags.FIRST_FREE + 2 * (int) (number % TAGS);
    }
}
