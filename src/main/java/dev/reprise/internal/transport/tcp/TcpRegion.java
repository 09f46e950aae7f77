package dev.reprise.internal.transport.tcp;

import dev.reprise.internal.transport.Registration;
import dev.reprise.internal.wire.WireWriter;
import java.util.function.Consumer;

/** Registered memory. */
final class TcpRegion implements Registration {

    /** Stands for any region that has been closed. */
    static final TcpRegion GONE = new TcpRegion(0, 0, 0, region -> {});

    private final long id;
    private final long address;
    private final long bytes;

    private final Consumer<TcpRegion> onClose;
    private boolean open;

    TcpRegion(long id, long address, long bytes, Consumer<TcpRegion> onClose) {
        this.id = id;
        this.address = address;
        this.bytes = bytes;
        this.onClose = onClose;
        this.open = id != 0;
    }

    @Override
    public byte[] key() {
        return new WireWriter().putLong(id).toBytes();
    }

    @Override
    public void close() {
        if (open) {
            open = false;
            onClose.accept(this);
        }
    }

    long id() {
        return id;
    }

    long address() {
        return address;
    }

    long bytes() {
        return bytes;
    }

    boolean isOpen() {
        return open;
    }
}
