package dev.reprise.internal.control;

import dev.reprise.internal.transport.MessageHandler;
import dev.reprise.internal.wire.WireReader;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** What the transports have delivered. It is handled after they have returned, so that handlers may call them. */
public final class Mail implements MessageHandler {
    private final Queue<Item> items = new ArrayDeque<>();

    sealed interface Item {}

    record ControlMessage(int peer, WireReader content) implements Item {}

    record ActiveMessage(int peer, WireReader content) implements Item {}

    record Loss(int peer, boolean established, String why) implements Item {}

    @Override
    public void onControl(int peer, byte[] message) {
        items.add(new ControlMessage(peer, new WireReader(message)));
    }

    @Override
    public void onActiveMessage(int peer, byte[] message) {
        items.add(new ActiveMessage(peer, new WireReader(message)));
    }

    @Override
    public void onLost(int peer, boolean established, String why) {
        items.add(new Loss(peer, established, why));
    }

    @Nullable
    Item next() {
        return items.poll();
    }
}
