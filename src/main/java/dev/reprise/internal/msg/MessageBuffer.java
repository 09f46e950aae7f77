package dev.reprise.internal.msg;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.api.Datatype;
import dev.reprise.api.View;
import dev.reprise.internal.datatype.MapCopier;
import dev.reprise.internal.datatype.Typemap;
import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.kernel.Copies;
import dev.reprise.internal.memory.Block;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.memory.Pool;
import dev.reprise.internal.types.MemoryTypes;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The memory that a message is sent from or received into. Accesses go through its segment, with the usual checks,
 * unless {@link #pin} finds that it came from {@code allocate}; then they go by address. One object is reused for many
 * calls.
 */
public final class MessageBuffer {
    private static final Thread STRANGER = Thread.ofPlatform()
            .name("reprise-unstarted")
            .inheritInheritableThreadLocals(false)
            .unstarted(() -> {});

    private final Pool pool;
    private MemorySegment memory = MemorySegment.NULL;
    private long base;

    private boolean confined;
    private boolean lookedUp;

    /** Packs or unpacks a view that is not contiguous, and is null otherwise. With it, offsets count packed bytes. */
    private @Nullable MapCopier copier;

    private @Nullable Block block;

    public MessageBuffer(Pool pool) {
        this.pool = pool;
    }

    /** Throws if a segment cannot serve as a buffer of that type. */
    public static void check(String name, MemorySegment memory, Datatype type, boolean written) {
        if (memory.byteSize() == 0) {
            return;
        }
        checkState(memory.scope().isAlive(), "the %s buffer's arena is closed", name);
        checkArgument(!written || !memory.isReadOnly(), "the %s buffer is read-only, and must be writable", name);
        MemoryTypes.check(name, memory, type);
    }

    /** Points this buffer at {@linkplain #check checked} memory. The buffer must be new or released. */
    public void set(MemorySegment segment) {
        memory = segment;
        confined = isConfined(segment);
        if (confined) {
            pin();
        }
    }

    public static boolean isConfined(MemorySegment segment) {
        return !segment.isAccessibleBy(STRANGER) && segment.byteSize() > 0;
    }

    /** Points this buffer at a view, which is either only read or only written. */
    public void set(View view, Typemap map, boolean written) {
        if (map.isContiguous()) {
            set(view.memory().asSlice(map.offset(), map.bytes()));
        } else {
            set(view.memory(), written ? MapCopier.unpacking(map) : MapCopier.packing(map));
        }
    }

    /** Points this buffer at a view whose copier already exists. */
    public void set(MemorySegment segment, @Nullable MapCopier viewCopier) {
        set(segment);
        copier = viewCopier;
    }

    /** Points this buffer at another view of a pinned buffer's memory. That buffer must be released last. */
    public void share(MessageBuffer pinned, @Nullable MapCopier viewCopier) {
        memory = pinned.memory;
        base = pinned.base;
        confined = pinned.confined;
        lookedUp = true;
        copier = viewCopier;
    }

    /** Points this buffer at a block, and takes over the caller's reference to it. */
    public void set(Block own) {
        block = own;
        lookedUp = true;
        memory = NativeAccess.ALL;
        base = own.address();
        confined = false;
    }

    /**
     * Returns the block that holds the memory, or null if it did not come from {@code allocate}. The block is retained
     * until {@link #release}, so that any thread and any peer can reach it.
     */
    @CanIgnoreReturnValue
    public @Nullable Block pin() {
        if (!lookedUp) {
            lookedUp = true;
            long address = memory.address();
            Block found = pool.hold(memory);
            if (found != null) {
                set(found);
                base = address;
            }
        }
        return block;
    }

    /** Pins the memory, but returns its block only if the data is contiguous and so can be moved in one piece. */
    @Nullable
    Block pinContiguous() {
        Block held = pin();
        return copier == null ? held : null;
    }

    /** The segment in which the memory begins at {@link #base}. */
    public MemorySegment segment() {
        return memory;
    }

    public long base() {
        return base;
    }

    public boolean isContiguous() {
        return copier == null;
    }

    /** Whether it is in one piece that any thread may read until {@link #release}, whatever its arena does. */
    boolean isLendable() {
        return copier == null && (block != null || !memory.isNative());
    }

    public boolean isConfined() {
        return confined;
    }

    /** Whether the calling thread may access the memory. */
    public boolean isAccessible() {
        return !confined || memory.isAccessibleBy(Thread.currentThread());
    }

    /** Throws unless the calling thread may access the memory. */
    public void checkThread(String work) {
        if (!isAccessible()) {
            throw new IllegalStateException(work + ": a buffer is confined to a thread other than '"
                    + Thread.currentThread().getName() + "', and only that one may drive it");
        }
    }

    @Boundary
    public void read(long offset, long address, long bytes) {
        if (copier == null) {
            Copies.copy(memory, base + offset, NativeAccess.ALL, address, bytes);
        } else {
            copier.copy(memory, base, NativeAccess.ALL, address - offset, offset, bytes);
        }
    }

    @Boundary
    public void write(long offset, long address, long bytes) {
        if (copier == null) {
            Copies.copy(NativeAccess.ALL, address, memory, base + offset, bytes);
        } else {
            copier.copy(NativeAccess.ALL, address - offset, memory, base, offset, bytes);
        }
    }

    /** Drops every reference to the user's memory, so that this object can be reused. */
    public void release() {
        if (block != null) {
            block.release();
            block = null;
        }
        memory = MemorySegment.NULL;
        base = 0;
        confined = false;
        lookedUp = false;
        copier = null;
    }
}
