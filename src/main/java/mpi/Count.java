package mpi;

import org.jspecify.annotations.Nullable;

/** A count of 64 bits. */
public final class Count implements Comparable<Count> {
    private long count;

    /** With a value. */
    public Count(long count) {
        this.count = count;
    }

    /** {@return the value} */
    public long getCount() {
        return count;
    }

    /** Changes the value. */
    public void setCount(long count) {
        this.count = count;
    }

    @Override
    public int compareTo(Count other) {
        return Long.compare(count, other.count);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Count that && count == that.count;
    }

    @Override
    public int hashCode() {
        return Long.hashCode(count);
    }
}
