package dev.reprise.internal.kernel;

import com.google.common.base.Throwables;
import dev.reprise.api.Op;
import dev.reprise.internal.memory.NativeAccess;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.UndeclaredThrowableException;

/** A program's own operation. Its code sees just the bytes that it combines, and cannot write through its inputs. */
record UserKernel(Op.Combiner combiner) implements Kernel {
    @Override
    public void combine(long left, long right, long out, long bytes) {
        combine(NativeAccess.ALL, left, NativeAccess.ALL, right, NativeAccess.ALL, out, bytes);
    }

    @Override
    public void combine(
            MemorySegment left,
            long leftOffset,
            MemorySegment right,
            long rightOffset,
            MemorySegment out,
            long outOffset,
            long bytes) {
        if (bytes == 0) {
            return;
        }
        try {
            combiner.combine(
                    left.asSlice(leftOffset, bytes).asReadOnly(),
                    right.asSlice(rightOffset, bytes).asReadOnly(),
                    out.asSlice(outOffset, bytes));
        } catch (Throwable thrown) {
            // Scala and Kotlin may throw a checked exception, which no caller expects.
            Throwables.throwIfUnchecked(thrown);
            throw new UndeclaredThrowableException(thrown, thrown.toString());
        }
    }
}
