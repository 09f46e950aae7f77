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
 * Memory that messages are sent from or received into. It is reached with checks, until it is {@linkplain #pin pinned}
 * and turns out to be allocated. One object serves many calls in turn.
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

    /** For a view that is not contiguous. Offsets are then positions in its order. */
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

    /** Takes memory that has been {@linkplain #check checked}. Only while it is empty, or has been released. */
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

    /** The same for a view, which is either read or written. */
    public void set(View view, Typemap map, boolean written) {
        if (map.isContiguous()) {
            set(view.memory().asSlice(map.offset(), map.bytes()));
        } else {
            set(view.memory(), written ? MapCopier.unpacking(map) : MapCopier.packing(map));
        }
    }

    /** The same with a view's copier that has been made before. */
    public void set(MemorySegment segment, @Nullable MapCopier viewCopier) {
        set(segment);
        copier = viewCopier;
    }

    /** Another view of the memory of a buffer that has been pinned, and is released no sooner than this one. */
    public void share(MessageBuffer pinned, @Nullable MapCopier viewCopier) {
        memory = pinned.memory;
        base = pinned.base;
        confined = pinned.confined;
        lookedUp = true;
        copier = viewCopier;
    }

    /** Takes over a holder's share of a block. */
    public void set(Block own) {
        block = own;
        lookedUp = true;
        memory = NativeAccess.ALL;
        base = own.address();
        confined = false;
    }

    /** Holds the block that the memory lies in, if it is allocated, so that any thread and any peer can reach it. */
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

    /** As {@link #pin}, for memory that is to be moved whole. */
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

    public boolean isConfined() {
        return confined;
    }

    /** Whether the calling thread may touch it. */
    public boolean isAccessible() {
        return !confined || memory.isAccessibleBy(Thread.currentThread());
    }

    /** Throws unless it {@link #isAccessible}. */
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

    /** Keeps nothing of the user's. */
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
