package dev.reprise.internal.control;

import dev.reprise.internal.wire.WireReader;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Sends bytes to some members and collects bytes from some. It never waits. */
public final class PeerExchange {
    private final CallContext channel;
    private final int tag;
    private final int[] sources;
    private final Map<Integer, byte[]> received = new HashMap<>();

    public PeerExchange(CallContext channel, int tag, int[] destinations, IntFunction<byte[]> content, int[] sources) {
        this.channel = channel;
        this.tag = tag;
        this.sources = sources;
        for (int peer : destinations) {
            channel.send(peer, channel.message(tag).putBytes(content.apply(peer)));
        }
    }

    /** Each source's bytes, or null while some are missing. */
    public @Nullable Map<Integer, byte[]> poll() {
        while (received.size() < sources.length) {
            int peer = sources[received.size()];
            WireReader message = channel.take(peer, tag);
            if (message == null) {
                return null;
            }
            received.put(peer, message.getBytes());
        }
        return received;
    }
}
