package mpi;

import dev.reprise.api.LockMode;
import dev.reprise.api.Window;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A window. Its sizes and displacement units count the elements of its buffer, and its memory is in the machine's byte
 * order, unless it is a {@code ByteBuffer} that is accessed only from others of its order, or as bytes.
 */
public final class Win implements Freeable {
    /** No window. */
    public static final int WIN_NULL = 0;

    /** As {@code MPI_Win_allocate}. */
    public static final int FLAVOR_PRIVATE = 0;

    /** As {@code MPI_Win_allocate_shared}. */
    public static final int FLAVOR_SHARED = 1;

    private final Attributes attributes = new Attributes();
    private final Intracomm comm;
    private final Window window;
    private final WinMemory memory;
    private final WinAccesses accesses;
    private final @Nullable MemorySegment own;
    private final int unitBytes;
    private volatile Info info;

    /** {@code MPI_Win_create}. */
    public Win(Buffer base, int size, int dispUnit, @Nullable Info info, Comm comm) {
        this(memoryOf(base, size), Buffers.isSwapped(base), dispUnit * Buffers.elementOf(base).bytes, info, comm);
    }

    /**
     * {@code MPI_Win_allocate} or its shared form. {@code base} gives only the size of an element: see {@link
     * #getBuffer}.
     */
    public Win(int size, int dispUnit, @Nullable Info info, Comm comm, Buffer base, int flavor) {
        this(
                MemorySegment.ofBuffer(MPI.newByteBuffer(Math.multiplyExact(size, Buffers.elementOf(base).bytes))),
                false,
                dispUnit * Buffers.elementOf(base).bytes,
                info,
                comm);
    }

    /** {@code MPI_Win_create_dynamic}. Displacements in it come from {@link #getDisplacement}. */
    public Win(@Nullable Info info, Comm comm) {
        this((MemorySegment) null, false, 1, info, comm);
    }

    private Win(@Nullable MemorySegment own, boolean swapped, int unitBytes, @Nullable Info info, Comm parent) {
        if (!(parent instanceof Intracomm members)) {
            throw MPIException.of(MPI.ERR_COMM, "a window needs an intracommunicator");
        }
        if (unitBytes <= 0) {
            throw MPIException.of(MPI.ERR_DISP, "the displacement unit must be positive");
        }
        this.own = own;
        this.unitBytes = unitBytes;
        this.info = Info.copyOf(info);
        comm = members.dup();
        window = parent.handled(() -> comm.getCommunicator().icreateWindow().await());
        memory = parent.handled(() -> new WinMemory(comm.getCommunicator(), window, own, swapped, unitBytes));
        // A window does not inherit its communicator's handler.
        comm.setErrhandler(MPI.ERRORS_ARE_FATAL);
        accesses = new WinAccesses(window, memory);
    }

    private static MemorySegment memoryOf(Buffer base, int size) {
        if (size < 0 || size > base.capacity()) {
            throw MPIException.of(MPI.ERR_SIZE, "the size %d is not in 0..%d", size, base.capacity());
        }
        if (!(base instanceof ByteBuffer) && Buffers.isSwapped(base)) {
            throw MPIException.of(MPI.ERR_BUFFER, "a window's buffer must be in the machine's byte order");
        }
        return Buffers.memoryOf(base).asSlice(0, (long) size * Buffers.elementOf(base).bytes);
    }

    private static Data operand(@Nullable Object origin, int count, Datatype type, Op op) {
        return MPI.NO_OP.equals(op) ? Data.of(null, 0, 0, MPI.BYTE) : Data.of(origin, 0, count, type);
    }

    private void call(Runnable action) {
        if (comm.isNull()) {
            throw raise(MPIException.of(MPI.ERR_WIN, "the window has been freed"));
        }
        try {
            action.run();
        } catch (IllegalStateException outOfEpoch) {
            throw raise(new MPIException(MPI.ERR_RMA_SYNC, outOfEpoch.getMessage(), outOfEpoch));
        } catch (RuntimeException e) {
            throw raise(e);
        }
    }

    private MPIException raise(RuntimeException thrown) {
        return Dialect.OPEN_MPI.raise(comm, thrown);
    }

    private void callOn(int rank, Runnable action) {
        try {
            if (comm.route(rank) == MPI.PROC_NULL) {
                return;
            }
        } catch (MPIException e) {
            throw raise(e);
        }
        call(action);
    }

    /** Runs a call after which the accesses to one rank are complete here. */
    private void completeAt(int rank, Runnable action) {
        Runnable delivery = accesses.deliveryOf(target -> target == rank);
        callOn(rank, action);
        delivery.run();
    }

    private void completeAll(Runnable action) {
        Runnable delivery = accesses.deliveryOf(_ -> true);
        call(action);
        delivery.run();
    }

    private Request follow(int rank) {
        if (rank == MPI.PROC_NULL) {
            return new Request(null);
        }
        return Request.started(Operation.of(
                comm, Dialect.OPEN_MPI, () -> window.iflushLocal(rank), accesses.deliveryOf(target -> target == rank)));
    }

    private int[] ranksOf(Group group) {
        return Group.translateRanks(group, IntStream.range(0, group.getSize()).toArray(), getGroup());
    }

    private void checkLocks() {
        if (Boolean.parseBoolean(info.get("no_locks"))) {
            throw raise(MPIException.of(MPI.ERR_RMA_SYNC, "the window was made with no_locks"));
        }
    }

    private @Nullable Object predefined(int keyval) {
        return switch (keyval) {
            case MPI.WIN_BASE -> getBuffer();
            case MPI.WIN_SIZE -> getBuffer().capacity();
            case MPI.WIN_DISP_UNIT -> unitBytes;
            default -> null;
        };
    }

    /** {@return this rank's memory in the window} */
    public ByteBuffer getBuffer() {
        return (own == null ? MemorySegment.NULL : own).asByteBuffer().order(ByteOrder.nativeOrder());
    }

    /** {@code MPI_Win_attach}. */
    public void attach(Buffer base, int size) {
        call(() -> memory.attach(memoryOf(base, size), Buffers.isSwapped(base)));
    }

    /** {@code MPI_Win_detach}. */
    public void detach(Buffer base) {
        call(() -> memory.detach(Buffers.memoryOf(base)));
    }

    /**
     * {@return the displacement of an attached buffer, in bytes} It stands for {@code MPI_Get_address}: send it to the
     * origins.
     */
    public int getDisplacement(Buffer base) {
        return memory.displacementOf(Buffers.memoryOf(base));
    }

    /** {@code MPI_Win_get_group}. */
    public Group getGroup() {
        return comm.getGroup();
    }

    /** {@code MPI_Put}. */
    public void put(
            Object origin,
            int orgCount,
            Datatype orgType,
            int targetRank,
            int targetDisp,
            int targetCount,
            Datatype targetType) {
        callOn(
                targetRank,
                () -> accesses.put(
                        Data.of(origin, 0, orgCount, orgType),
                        new WinAccesses.Target(targetRank, targetDisp, targetCount, targetType)));
    }

    /** {@code MPI_Rput}. */
    public Request rPut(
            Object origin,
            int orgCount,
            Datatype orgType,
            int targetRank,
            int targetDisp,
            int targetCount,
            Datatype targetType) {
        put(origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
        return follow(targetRank);
    }

    /** {@code MPI_Get}. */
    public void get(
            Object origin,
            int orgCount,
            Datatype orgType,
            int targetRank,
            int targetDisp,
            int targetCount,
            Datatype targetType) {
        callOn(
                targetRank,
                () -> accesses.get(
                        Data.of(origin, 0, orgCount, orgType),
                        new WinAccesses.Target(targetRank, targetDisp, targetCount, targetType)));
    }

    /** {@code MPI_Rget}. */
    public Request rGet(
            Object origin,
            int orgCount,
            Datatype orgType,
            int targetRank,
            int targetDisp,
            int targetCount,
            Datatype targetType) {
        get(origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
        return follow(targetRank);
    }

    /** {@code MPI_Accumulate}. */
    public void accumulate(
            Object origin,
            int orgCount,
            Datatype orgType,
            int targetRank,
            int targetDisp,
            int targetCount,
            Datatype targetType,
            Op op) {
        callOn(
                targetRank,
                () -> accesses.accumulate(
                        Data.of(origin, 0, orgCount, orgType),
                        null,
                        new WinAccesses.Target(targetRank, targetDisp, targetCount, targetType),
                        op));
    }

    /** {@code MPI_Raccumulate}. */
    public Request rAccumulate(
            Object origin,
            int orgCount,
            Datatype orgType,
            int targetRank,
            int targetDisp,
            int targetCount,
            Datatype targetType,
            Op op) {
        accumulate(origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType, op);
        return follow(targetRank);
    }

    /** {@code MPI_Get_accumulate}. */
    public void getAccumulate(
            @Nullable Object origin,
            int orgCount,
            Datatype orgType,
            Object result,
            int resCount,
            Datatype resType,
            int targetRank,
            int targetDisp,
            int targetCount,
            Datatype targetType,
            Op op) {
        callOn(
                targetRank,
                () -> accesses.accumulate(
                        operand(origin, orgCount, orgType, op),
                        Data.of(result, 0, resCount, resType),
                        new WinAccesses.Target(targetRank, targetDisp, targetCount, targetType),
                        op));
    }

    /** {@code MPI_Rget_accumulate}. */
    public Request rGetAccumulate(
            @Nullable Object origin,
            int orgCount,
            Datatype orgType,
            Object result,
            int resCount,
            Datatype resType,
            int targetRank,
            int targetDisp,
            int targetCount,
            Datatype targetType,
            Op op) {
        getAccumulate(
                origin,
                orgCount,
                orgType,
                result,
                resCount,
                resType,
                targetRank,
                targetDisp,
                targetCount,
                targetType,
                op);
        return follow(targetRank);
    }

    /** {@code MPI_Fetch_and_op}. */
    public void fetchAndOp(
            @Nullable Object origin, Object result, Datatype type, int targetRank, int targetDisp, Op op) {
        getAccumulate(origin, 1, type, result, 1, type, targetRank, targetDisp, 1, type, op);
    }

    /** {@code MPI_Compare_and_swap}. */
    public void compareAndSwap(
            Object origin, Object compare, Object result, Datatype type, int targetRank, int targetDisp) {
        callOn(
                targetRank,
                () -> accesses.compareAndSwap(
                        Data.of(origin, 0, 1, type),
                        Data.of(compare, 0, 1, type),
                        Data.of(result, 0, 1, type),
                        new WinAccesses.Target(targetRank, targetDisp, 1, type)));
    }

    /** {@code MPI_Win_fence}. */
    public void fence(int assertion) {
        completeAll(window::fence);
    }

    /** {@code MPI_Win_start}. */
    public void start(Group group, int assertion) {
        call(() -> window.start(ranksOf(group)));
    }

    /** {@code MPI_Win_complete}. */
    public void complete() {
        completeAll(window::complete);
    }

    /** {@code MPI_Win_post}. */
    public void post(Group group, int assertion) {
        call(() -> window.post(ranksOf(group)));
    }

    /** {@code MPI_Win_wait}. */
    public void waitFor() {
        call(window::await);
    }

    /** {@code MPI_Win_test}. */
    public boolean test() {
        return comm.handled(window::test);
    }

    /** {@code MPI_Win_lock}. */
    public void lock(int lockType, int rank, int assertion) {
        checkLocks();
        if (lockType != MPI.LOCK_SHARED && lockType != MPI.LOCK_EXCLUSIVE) {
            throw raise(MPIException.of(MPI.ERR_LOCKTYPE, "%d is no type of lock", lockType));
        }
        callOn(rank, () -> window.lock(rank, lockType == MPI.LOCK_SHARED ? LockMode.SHARED : LockMode.EXCLUSIVE));
    }

    /** {@code MPI_Win_unlock}. */
    public void unlock(int rank) {
        completeAt(rank, () -> window.unlock(rank));
    }

    /** {@code MPI_Win_lock_all}. */
    public void lockAll(int assertion) {
        checkLocks();
        call(window::lockAll);
    }

    /** {@code MPI_Win_unlock_all}. */
    public void unlockAll() {
        completeAll(window::unlockAll);
    }

    /** {@code MPI_Win_flush}. */
    public void flush(int rank) {
        completeAt(rank, () -> window.flush(rank));
    }

    /** {@code MPI_Win_flush_all}. */
    public void flushAll() {
        completeAll(window::flushAll);
    }

    /** {@code MPI_Win_flush_local}. */
    public void flushLocal(int rank) {
        completeAt(rank, () -> window.flushLocal(rank));
    }

    /** {@code MPI_Win_flush_local_all}. */
    public void flushLocalAll() {
        completeAll(window::flushLocalAll);
    }

    /** {@code MPI_Win_sync}. */
    public void sync() {
        VarHandle.fullFence();
    }

    /** {@code MPI_Win_set_errhandler}. */
    public void setErrhandler(Errhandler handler) {
        comm.setErrhandler(handler);
    }

    /** {@code MPI_Win_get_errhandler}. */
    public Errhandler getErrhandler() {
        return comm.getErrhandler();
    }

    /** {@code MPI_Win_call_errhandler}. */
    public void callErrhandler(int errorCode) {
        comm.callErrhandler(errorCode);
    }

    /** {@return a new key for attributes} A duplicate has the same values as its original. */
    public static int createKeyval() {
        return Attributes.createKey();
    }

    /** Frees a key. Values that it has stay. */
    public static void freeKeyval(int keyval) {
        Attributes.checkOwn(keyval);
    }

    /** Sets an attribute. */
    public void setAttr(int keyval, Object value) {
        attributes.set(keyval, value);
    }

    /** {@return an attribute, or null if it is not set} */
    public @Nullable Object getAttr(int keyval) {
        return Attributes.isPredefined(keyval) ? predefined(keyval) : attributes.get(keyval);
    }

    /** Removes an attribute. */
    public void deleteAttr(int keyval) {
        attributes.delete(keyval);
    }

    /** Sets the name. */
    public void setName(String name) {
        attributes.name = name;
    }

    /** {@return the name} */
    public String getName() {
        return attributes.name;
    }

    /** {@code MPI_Win_get_info}. */
    public Info getInfo() {
        return info.dup();
    }

    /** {@code MPI_Win_set_info}. */
    public void setInfo(Info hints) {
        info = Info.copyOf(hints);
    }

    @Override
    public void free() {
        call(window::close);
        comm.free();
    }

    // Open MPI declares these calls for buffers alone, and classes that were compiled against it link by that.

    /** {@code MPI_Put}. */
    public void put(
            Buffer origin,
            int orgCount,
            Datatype orgType,
            int targetRank,
            int targetDisp,
            int targetCount,
            Datatype targetType) {
        put((Object) origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
    }

    /** {@code MPI_Rput}. */
    public Request rPut(
            Buffer origin,
            int orgCount,
            Datatype orgType,
            int targetRank,
            int targetDisp,
            int targetCount,
            Datatype targetType) {
        return rPut((Object) origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
    }

    /** {@code MPI_Get}. */
    public void get(
            Buffer origin,
            int orgCount,
            Datatype orgType,
            int targetRank,
            int targetDisp,
            int targetCount,
            Datatype targetType) {
        get((Object) origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
    }

    /** {@code MPI_Rget}. */
    public Request rGet(
            Buffer origin,
            int orgCount,
            Datatype orgType,
            int targetRank,
            int targetDisp,
            int targetCount,
            Datatype targetType) {
        return rGet((Object) origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
    }

    /** {@code MPI_Accumulate}. */
    public void accumulate(
            Buffer origin,
            int orgCount,
            Datatype orgType,
            int targetRank,
            int targetDisp,
            int targetCount,
            Datatype targetType,
            Op op) {
        accumulate((Object) origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType, op);
    }

    /** {@code MPI_Raccumulate}. */
    public Request rAccumulate(
            Buffer origin,
            int orgCount,
            Datatype orgType,
            int targetRank,
            int targetDisp,
            int targetCount,
            Datatype targetType,
            Op op) {
        return rAccumulate((Object) origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType, op);
    }

    /** {@code MPI_Get_accumulate}. */
    public void getAccumulate(
            @Nullable Buffer origin,
            int orgCount,
            Datatype orgType,
            Buffer result,
            int resCount,
            Datatype resType,
            int targetRank,
            int targetDisp,
            int targetCount,
            Datatype targetType,
            Op op) {
        getAccumulate(
                (Object) origin,
                orgCount,
                orgType,
                (Object) result,
                resCount,
                resType,
                targetRank,
                targetDisp,
                targetCount,
                targetType,
                op);
    }

    /** {@code MPI_Rget_accumulate}. */
    public Request rGetAccumulate(
            @Nullable Buffer origin,
            int orgCount,
            Datatype orgType,
            Buffer result,
            int resCount,
            Datatype resType,
            int targetRank,
            int targetDisp,
            int targetCount,
            Datatype targetType,
            Op op) {
        return rGetAccumulate(
                (Object) origin,
                orgCount,
                orgType,
                (Object) result,
                resCount,
                resType,
                targetRank,
                targetDisp,
                targetCount,
                targetType,
                op);
    }

    /** {@code MPI_Fetch_and_op}. */
    public void fetchAndOp(
            @Nullable Buffer origin, Buffer result, Datatype type, int targetRank, int targetDisp, Op op) {
        fetchAndOp((Object) origin, (Object) result, type, targetRank, targetDisp, op);
    }

    /** {@code MPI_Compare_and_swap}. */
    public void compareAndSwap(
            Buffer origin, Buffer compare, Buffer result, Datatype type, int targetRank, int targetDisp) {
        compareAndSwap((Object) origin, (Object) compare, (Object) result, type, targetRank, targetDisp);
    }
}
