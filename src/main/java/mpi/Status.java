package mpi;

import com.google.errorprone.annotations.CanIgnoreReturnValue;

/** What a receive or a probe found. */
public final class Status implements Freeable {
    /** The sender. */
    public int source = MPI.ANY_SOURCE;

    /** The tag. */
    public int tag = MPI.ANY_TAG;

    /** Which request of an array this is the status of. */
    public int index = MPI.UNDEFINED;

    /** After a receive in mpiJava's dialect, the number of items. Otherwise it is {@code UNDEFINED}. */
    public int count = MPI.UNDEFINED;

    /** Likewise, the number of values. */
    public int numEls = MPI.UNDEFINED;

    /** Likewise, their size. */
    public int countInBytes = MPI.UNDEFINED;

    /** After a receive, an object counts as 1. */
    private long bytes;

    /** Whether no receive has given the message a type yet. */
    private boolean probed;

    boolean cancelled;

    /** Of no message. */
    public Status() {}

    Status(int source, int tag, long bytes) {
        this.source = source;
        this.tag = tag;
        this.bytes = bytes;
    }

    @CanIgnoreReturnValue
    Status ofProbe() {
        probed = true;
        return this;
    }

    /** Fills the fields that only MPJ Express has. */
    @CanIgnoreReturnValue
    Status counting(Datatype type) {
        count = itemsOf(type);
        numEls = type.element == null ? MPI.UNDEFINED : narrow(bytes / type.element.bytes);
        countInBytes = narrow(bytes);
        return this;
    }

    private long sizeAs(Datatype type) {
        return probed && type.element == Element.OBJECT ? ObjectMessages.objectsIn(bytes) : bytes;
    }

    private int itemsOf(Datatype type) {
        long all = sizeAs(type);
        return type.size() == 0 ? 0 : all % type.size() == 0 ? narrow(all / type.size()) : MPI.UNDEFINED;
    }

    /** {@code MPI_Get_count}. */
    public int getCount(Datatype type) {
        return itemsOf(Datatype.check(type));
    }

    /** As {@link #getCount}. */
    public int Get_count(Datatype type) {
        return getCount(type);
    }

    /** {@code MPI_Get_elements}. */
    public int getElements(Datatype type) {
        return narrow(getElementsX(type).getCount());
    }

    /** As {@link #getElements}. */
    public int Get_elements(Datatype type) {
        return getElements(type);
    }

    /** {@code MPI_Get_elements_x}. */
    public Count getElementsX(Datatype type) {
        if (Datatype.check(type).size() == 0) {
            return new Count(0);
        }
        long whole = 0;
        long partial = 0;
        long rest = sizeAs(type) % type.size();
        for (Layout.Run run : type.layout.runs()) {
            long taken = Math.min(rest, run.bytes());
            if (taken % run.element().bytes != 0) {
                return new Count(MPI.UNDEFINED);
            }
            whole += run.bytes() / run.element().bytes;
            partial += taken / run.element().bytes;
            rest -= taken;
        }
        return new Count(sizeAs(type) / type.size() * whole + partial);
    }

    /** {@code MPI_Status_set_elements}. */
    public void setElements(Datatype type, int count) {
        setElementsX(type, new Count(count));
    }

    /** {@code MPI_Status_set_elements_x}. */
    public void setElementsX(Datatype type, Count count) {
        bytes = 0;
        probed = false;
        long each = Datatype.check(type).layout.runs().stream()
                .mapToLong(run -> run.bytes() / run.element().bytes)
                .sum();
        long rest = each == 0 ? 0 : count.getCount() % each;
        for (Layout.Run run : type.layout.runs()) {
            long taken = Math.min(rest, run.bytes() / run.element().bytes);
            bytes += count.getCount() / each * run.bytes() + taken * run.element().bytes;
            rest -= taken;
        }
    }

    /** {@code MPI_Test_cancelled}. */
    public boolean isCancelled() {
        return cancelled;
    }

    /** As {@link #isCancelled}. */
    public boolean Test_cancelled() {
        return isCancelled();
    }

    /** {@code MPI_Status_set_cancelled}. */
    public void setCancelled(boolean flag) {
        cancelled = flag;
    }

    /** {@return the sender} */
    public int getSource() {
        return source;
    }

    /** {@return the tag} */
    public int getTag() {
        return tag;
    }

    /** {@return which request of an array this is the status of} */
    public int getIndex() {
        return index;
    }

    /** {@return {@code SUCCESS}, since an error is an exception} */
    public int getError() {
        return MPI.SUCCESS;
    }

    @Override
    public void free() {
        bytes = 0;
    }

    private static int narrow(long count) {
        return count > Integer.MAX_VALUE ? MPI.UNDEFINED : (int) count;
    }
}
