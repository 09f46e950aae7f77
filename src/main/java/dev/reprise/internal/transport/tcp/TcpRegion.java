package dev.reprise.internal.transport.tcp;

import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.transport.Registration;
import dev.reprise.internal.wire.WireWriter;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Registered memory, with the views through which channels read and write it in place. */
final class TcpRegion implements Registration {
    /** Stands for any region that has been closed. */
    static final TcpRegion GONE = new TcpRegion(0, 0, 0, region -> {});

    /** A buffer spans less than 2 GiB, so views begin every GiB, and overlap by a fragment. */
    private static final long VIEW_STRIDE = 1L << 30;

    private final long id;
    private final long address;
    private final long bytes;
    private final Consumer<TcpRegion> onClose;
    private final @Nullable ByteBuffer[] views;
    private boolean open;

    TcpRegion(long id, long address, long bytes, Consumer<TcpRegion> onClose) {
        this.id = id;
        this.address = address;
        this.bytes = bytes;
        this.onClose = onClose;
        this.views = new ByteBuffer[(int) (bytes / VIEW_STRIDE) + 1];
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

    /** A buffer whose remaining bytes are these, at most a fragment. It is good until the next call. */
    ByteBuffer view(long offset, int length) {
        int index = (int) (offset / VIEW_STRIDE);
        long base = index * VIEW_STRIDE;
        ByteBuffer view = views[index];
        if (view == null) {
            view = NativeAccess.ALL
                    .asSlice(address + base, Math.min(bytes - base, VIEW_STRIDE + Frames.FRAGMENT_BYTES))
                    .asByteBuffer();
            views[index] = view;
        }
        int position = (int) (offset - base);
        return view.limit(position + length).position(position);
    }
}
