package dev.reprise.internal.transport.tcp;

import dev.reprise.internal.memory.Span;
import dev.reprise.internal.transport.Registrations;
import java.net.ProtocolException;
import java.util.function.Consumer;

/** The regions that peers may access. */
final class Regions {
    private final Registrations<TcpRegion> open = new Registrations<>();
    private final Consumer<TcpRegion> onClose;

    Regions(Consumer<TcpRegion> onClose) {
        this.onClose = onClose;
    }

    TcpRegion register(Span memory) {
        return open.add(id -> new TcpRegion(id, memory.address(), memory.bytes(), this::forget));
    }

    /** The region that holds the bytes that a peer named, or {@link TcpRegion#GONE} if it has been closed. */
    TcpRegion find(long id, long offset, int length) throws ProtocolException {
        TcpRegion region = open.find(id);
        if (region == null && !open.mayHaveIssued(id)) {
            throw new ProtocolException("a frame for region " + Long.toHexString(id) + ", which was never registered");
        }
        if (region != null && (offset < 0 || offset > region.bytes() - length)) {
            throw new ProtocolException(
                    "a frame for " + length + " bytes at offset " + offset + " of a region of " + region.bytes());
        }
        return region == null ? TcpRegion.GONE : region;
    }

    int count() {
        return open.count();
    }

    private void forget(TcpRegion region) {
        open.remove(region.id());
        onClose.accept(region);
    }
}
