package dev.reprise.api;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.internal.types.MemoryTypes;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;

/**
 * One-sided access to memory that the members of a communicator attach, with the meaning of MPI's dynamic windows.
 * Ranks are those of the communicator. Not for outside implementation.
 *
 * <p>Memory is accessed inside an <em>epoch</em>: from {@link #start} to {@link #complete}, or under a lock. An access
 * returns at once and borrows its buffers until a flush or the end of the epoch.
 *
 * <p>Each call that may wait has a form that begins with {@code i} and does not. Cancelling one of those requests, or
 * interrupting a wait, {@linkplain #cancel cancels the window}.
 */
public interface Window extends AutoCloseable {
    /**
     * {@return the region through which members reach some memory of this rank's} It holds the type of its array, or
     * the one that it was allocated as, and otherwise bytes. Never waits for a peer.
     *
     * @param memory writable, not confined to a thread, and not overlapping a region of this window
     */
    default Region attach(MemorySegment memory) {
        return attach(memory, MemoryTypes.of(memory));
    }

    /**
     * {@return a region that holds a given type} Accesses must have that type, and cover whole elements.
     *
     * @param memory as for {@link #attach(MemorySegment)}
     * @param type one that fits the memory; {@code BYTE} admits any access at any offset
     */
    Region attach(MemorySegment memory, Datatype type);

    /**
     * Takes a region out of the window. Afterwards no member touches the memory, and each that tries gets an exception.
     * The other members need make no call for that.
     *
     * @param region one of this rank's
     */
    default void detach(Region region) {
        idetach(region).await();
    }

    /**
     * {@return a {@link #detach} under way}
     *
     * @param region one of this rank's
     */
    Request<Void> idetach(Region region);

    /**
     * {@return the region that a member described}
     *
     * @param bytes from {@link Region#toBytes}
     */
    Region region(byte[] bytes);

    /**
     * {@return one region of each member, by rank} All members call this, the same number of times.
     *
     * @param mine one of this rank's; it may be empty
     */
    Request<List<Region>> iexchange(Region mine);

    /**
     * Writes to a region.
     *
     * @param source all of the bytes to write
     * @param target where to
     * @param byteOffset where in the region
     */
    void put(MemorySegment source, Region target, long byteOffset);

    /**
     * Writes a view's elements to a region, packed in their order. They are copied before this returns.
     *
     * @param source what to write
     * @param target where to
     * @param byteOffset where in the region
     */
    void put(View source, Region target, long byteOffset);

    /**
     * Reads consecutive bytes of a region into a view's elements, as {@link #get(MemorySegment, Region, long)} does.
     *
     * @param destination where they go
     * @param target where from
     * @param byteOffset where in the region
     */
    void get(View destination, Region target, long byteOffset);

    /**
     * Waits until every member has called this, and all their accesses so far have landed. It then opens an epoch on
     * every member, until the next fence. One that has had no access also ends with any other epoch, or a close.
     */
    default void fence() {
        ifence().await();
    }

    /** {@return a {@link #fence} under way} */
    Request<Void> ifence();

    /**
     * Writes to a region, and signals to its owner once the data is whole. It waits for nothing, and borrows the source
     * until the owner has seen the signal, or until a local flush.
     *
     * @param source all of the bytes to write; it may be empty
     * @param target where to
     * @param byteOffset where in the region
     */
    void putSignal(MemorySegment source, Region target, long byteOffset);

    /**
     * {@return the completions of a put} With {@link Notify#REMOTE} it signals as {@link #putSignal} does.
     *
     * @param source all of the bytes to write
     * @param target where to
     * @param byteOffset where in the region
     * @param wanted the completions to report
     */
    @CanIgnoreReturnValue
    Delivery iput(MemorySegment source, Region target, long byteOffset, Notify... wanted);

    /**
     * Waits for the next signal from a member, and takes it. Signals come in the order of their puts.
     *
     * @param origin the member
     */
    default void awaitSignal(int origin) {
        iawaitSignal(origin).await();
    }

    /**
     * {@return an {@link #awaitSignal} under way}
     *
     * @param origin the member
     */
    Request<Void> iawaitSignal(int origin);

    /**
     * {@return whether the next signal from a member has come} If so, it is taken.
     *
     * @param origin the member
     */
    boolean testSignal(int origin);

    /**
     * Reads from a region.
     *
     * @param destination filled by the next flush, or by the end of the epoch
     * @param target where from
     * @param byteOffset where in the region
     */
    void get(MemorySegment destination, Region target, long byteOffset);

    /**
     * Combines elements into a region, each atomically.
     *
     * @param source the right operands
     * @param target holds the left operands, and takes the results
     * @param byteOffset where in the region; the elements must be aligned
     * @param type the type of the elements
     * @param op a built-in operation
     */
    void accumulate(MemorySegment source, Region target, long byteOffset, Datatype type, Op op);

    /**
     * Like {@link #accumulate}, and fetches what each element was before.
     *
     * @param source the right operands; if it is empty, the elements are only read, each atomically
     * @param result filled by the next flush, or by the end of the epoch
     * @param target holds the left operands, and takes the results
     * @param byteOffset where in the region; the elements must be aligned
     * @param type the type of the elements
     * @param op a built-in operation
     */
    void getAccumulate(
            MemorySegment source, MemorySegment result, Region target, long byteOffset, Datatype type, Op op);

    /**
     * {@return what one integer was, before a value was atomically combined into it}
     *
     * @param value the right operand
     * @param target holds the integer
     * @param byteOffset where in the region; it must be aligned
     * @param type an integer type
     * @param op a built-in operation
     */
    @CanIgnoreReturnValue
    default long fetchAndOp(long value, Region target, long byteOffset, Datatype type, Op op) {
        return ifetchAndOp(value, target, byteOffset, type, op).await();
    }

    /**
     * {@return a {@link #fetchAndOp} under way}
     *
     * @param value the right operand
     * @param target holds the integer
     * @param byteOffset where in the region; it must be aligned
     * @param type an integer type
     * @param op a built-in operation
     */
    Request<Long> ifetchAndOp(long value, Region target, long byteOffset, Datatype type, Op op);

    /**
     * {@return what one integer was} If that is the expected value, it is atomically replaced.
     *
     * @param expected what it must be
     * @param value what it then becomes
     * @param target holds the integer
     * @param byteOffset where in the region; it must be aligned
     * @param type an integer type
     */
    @CanIgnoreReturnValue
    default long compareAndSwap(long expected, long value, Region target, long byteOffset, Datatype type) {
        return icompareAndSwap(expected, value, target, byteOffset, type).await();
    }

    /**
     * {@return a {@link #compareAndSwap} under way}
     *
     * @param expected what the integer must be
     * @param value what it then becomes
     * @param target holds the integer
     * @param byteOffset where in the region; it must be aligned
     * @param type an integer type
     */
    Request<Long> icompareAndSwap(long expected, long value, Region target, long byteOffset, Datatype type);

    /**
     * Says whether this rank's later atomic accesses to overlapping bytes must apply in the order of the calls.
     *
     * @param ordered true at first; false saves a round trip for each overlap
     */
    void orderAccumulates(boolean ordered);

    /**
     * Exposes this rank's regions to some members, until {@link #await}. Never waits.
     *
     * @param origins the members, each of which names this rank in a {@link #start}
     */
    void post(int... origins);

    /**
     * Opens an epoch of access to some members, once each has posted to this rank.
     *
     * @param targets the members
     */
    default void start(int... targets) {
        istart(targets).await();
    }

    /**
     * {@return a {@link #start} under way}
     *
     * @param targets the members
     */
    Request<Void> istart(int... targets);

    /** Finishes the accesses since {@link #start}, and tells their targets. */
    default void complete() {
        icomplete().await();
    }

    /** {@return a {@link #complete} under way} */
    Request<Void> icomplete();

    /** Waits until each member named in {@link #post} has completed, and ends the exposure. */
    default void await() {
        iawait().await();
    }

    /** {@return an {@link #await} under way} */
    Request<Void> iawait();

    /** {@return whether each member named in {@link #post} has completed} If so, the exposure ends. */
    boolean test();

    /**
     * Opens an epoch of access to one member, which need make no call. Locks are granted in the order of their arrival.
     *
     * @param rank the member; it may be this rank
     * @param mode whom to keep out
     */
    default void lock(int rank, LockMode mode) {
        ilock(rank, mode).await();
    }

    /**
     * {@return a {@link #lock} under way}
     *
     * @param rank the member
     * @param mode whom to keep out
     */
    Request<Void> ilock(int rank, LockMode mode);

    /**
     * Flushes, and gives up a lock.
     *
     * @param rank the member
     */
    default void unlock(int rank) {
        iunlock(rank).await();
    }

    /**
     * {@return an {@link #unlock} under way}
     *
     * @param rank the member
     */
    Request<Void> iunlock(int rank);

    /** Takes a shared lock on every member, in the order of their ranks. */
    default void lockAll() {
        ilockAll().await();
    }

    /** {@return a {@link #lockAll} under way} */
    Request<Void> ilockAll();

    /** Flushes, and gives up the locks of {@link #lockAll}. */
    default void unlockAll() {
        iunlockAll().await();
    }

    /** {@return an {@link #unlockAll} under way} */
    Request<Void> iunlockAll();

    /**
     * Waits until the accesses so far to a member have taken effect there.
     *
     * @param rank a member that this rank has locked
     */
    void flush(int rank);

    /**
     * {@return a {@link #flush} under way}
     *
     * @param rank a member that this rank has locked
     */
    Request<Void> iflush(int rank);

    /** Flushes every member that this rank has locked. */
    default void flushAll() {
        iflushAll().await();
    }

    /** {@return a {@link #flushAll} under way} */
    Request<Void> iflushAll();

    /**
     * Waits until the accesses so far to a member are done with this rank's buffers.
     * @param rank a member that this rank has locked, or any between two fences
     */
    default void flushLocal(int rank) {
        iflushLocal(rank).await();
    }

    /**
     * {@return a {@link #flushLocal} under way}
     *
     * @param rank a member that this rank has locked
     */
    Request<Void> iflushLocal(int rank);

    /** Flushes, locally, every member that this rank has locked. */
    default void flushLocalAll() {
        iflushLocalAll().await();
    }

    /** {@return a {@link #flushLocalAll} under way} */
    Request<Void> iflushLocalAll();

    /** {@return this rank's counts of operations, bytes, flushes and ordering waits on this window, by name} */
    Map<String, Long> counters();

    /**
     * Ends the window on every member, whatever each is doing.
     *
     * @return done when neither this rank nor a peer touches this rank's memory for it again
     */
    @CanIgnoreReturnValue
    Request<Void> cancel();

    /**
     * Waits until every member has closed the window, and serves their accesses meanwhile. It throws if the window has
     * failed and no call has said so yet. With an epoch open or a request pending, it cancels the window instead.
     *
     * <p>A peer may be blocked until this rank makes some other call, as when an exception leaves a {@code try} block
     * early. If each of the two has only ever called Reprise from one thread, that is a deadlock: within a few seconds
     * the window fails on every member with {@link MismatchException}.
     */
    @Override
    void close();

    /** {@return a {@link #close} under way, which does not look for a deadlock} */
    Request<Void> iclose();
}
