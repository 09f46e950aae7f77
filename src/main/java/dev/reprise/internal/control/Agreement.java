package dev.reprise.internal.control;

import dev.reprise.internal.wire.WireReader;
import dev.reprise.internal.wire.WireWriter;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Merges all members' votes, in rank order and O(log p) rounds, and gives each the result. It never waits. */
public final class Agreement<V extends Vote<V>> {
    private final CallContext channel;
    private final int tag;
    private final Function<WireReader, V> reader;
    private final Hypercube hypercube;
    private V value;

    /** The dimension of the hypercube that is being crossed; -1 before the first. */
    private int dimension = -1;

    private boolean decided;

    public Agreement(CallContext channel, int tag, V mine, Function<WireReader, V> reader) {
        this.channel = channel;
        this.tag = tag;
        this.reader = reader;
        this.hypercube = channel.group().hypercube();
        this.value = mine;
        if (hypercube.host != Hypercube.NOBODY) {
            tell(hypercube.host);
        } else if (hypercube.guest == Hypercube.NOBODY) {
            enterNextDimension();
        }
    }

    /** The result, or null while a message is missing. */
    public @Nullable V poll() {
        while (!decided) {
            int peer = awaited();
            WireReader message = channel.take(peer, tag);
            if (message == null) {
                return null;
            }
            V theirs = reader.apply(message);
            if (peer == hypercube.host) {
                value = theirs;
                decided = true;
            } else {
                value = peer < channel.group().rank() ? theirs.merge(value) : value.merge(theirs);
                enterNextDimension();
            }
        }
        return value;
    }

    private int awaited() {
        if (dimension >= 0) {
            return hypercube.partners[dimension];
        }
        return hypercube.host == Hypercube.NOBODY ? hypercube.guest : hypercube.host;
    }

    private void enterNextDimension() {
        decided = ++dimension == hypercube.partners.length;
        int next = decided ? hypercube.guest : hypercube.partners[dimension];
        if (next != Hypercube.NOBODY) {
            tell(next);
        }
    }

    private void tell(int peer) {
        WireWriter message = channel.message(tag);
        value.write(message);
        channel.send(peer, message);
    }
}
