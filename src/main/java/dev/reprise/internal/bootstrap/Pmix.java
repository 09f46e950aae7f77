package dev.reprise.internal.bootstrap;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.reprise.api.DeadlineException;
import dev.reprise.api.RepriseException;
import dev.reprise.spi.Rendezvous;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * PMIx, which Open MPI's {@code mpirun} speaks, through the launcher's own library. What a rank puts goes to the
 * launcher's servers, which serve only the user who started the job.
 *
 * <pre>
 * pmix_proc_t    0: char nspace[256]   256: uint32 rank
 * pmix_value_t   0: uint16 type          8: a union of 24 bytes; a byte object is a pointer and a size
 * pmix_info_t    0: char key[512]      512: uint32 flags      520: pmix_value_t
 * </pre>
 */
final class Pmix implements Rendezvous {
    private static final int PROC_RANK = 256;
    private static final int PROC_BYTES = 260;
    private static final int VALUE_DATA = 8;
    private static final int VALUE_SIZE = 16;
    private static final int VALUE_BYTES = 32;
    private static final int INFO_VALUE = 520;
    private static final int INFO_BYTES = INFO_VALUE + VALUE_BYTES;

    private static final short TYPE_BOOL = 1;
    private static final short TYPE_INT = 6;
    private static final short TYPE_BYTE_OBJECT = 27;
    private static final byte SCOPE_GLOBAL = 3;
    private static final int RANK_WILDCARD = -2;
    private static final int ERR_TIMEOUT = -24;

    private static final Duration ROLL_CALL_LIMIT = Duration.ofSeconds(10);
    /** The one that pairs with the library's {@code malloc}, which is not the C library's under {@code LD_PRELOAD}. */
    private static final MethodHandle FREE = Native.asLibrariesSeeIt("free", FunctionDescriptor.ofVoid(ADDRESS));

    private final Arena arena = Arena.ofConfined();
    private final MemorySegment self = arena.allocate(PROC_BYTES, Integer.BYTES);
    private final SymbolLookup library;
    private final MethodHandle get;
    private final Deadline deadline;
    private final int rank;
    private final int size;
    private int gatherings;
    private boolean broken;

    Pmix(SymbolLookup library, Deadline deadline) {
        this.library = library;
        this.deadline = deadline;
        try {
            get = function("PMIx_Get", ADDRESS, ADDRESS, ADDRESS, JAVA_LONG, ADDRESS);
            check(
                    "PMIx_Init",
                    Native.call(function("PMIx_Init", ADDRESS, ADDRESS, JAVA_LONG), self, MemorySegment.NULL, 0L));
            rank = self.get(JAVA_INT, PROC_RANK);
            MemorySegment value = get(RANK_WILDCARD, "pmix.job.size", deadline)
                    .orElseThrow(() -> new RepriseException("PMIx does not know the size of the job"));
            size = value.get(JAVA_INT, VALUE_DATA);
            Native.invoke(FREE, value);
        } catch (RuntimeException e) {
            arena.close();
            throw e;
        }
    }

    @Override
    public int rank() {
        return rank;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public List<byte[]> allgather(byte[] mine) {
        broken = true;
        gatherings++;
        String key = "reprise." + gatherings;
        put(key, mine);
        fence(key);
        List<byte[]> all = IntStream.range(0, size)
                .mapToObj(other -> other == rank()
                        ? mine
                        : bytesOf(other, key, deadline)
                                .orElseThrow(() -> new RepriseException(
                                        "PMIx has nothing from rank " + other + ", which did not call Reprise.join")))
                .toList();
        broken = false;
        return all;
    }

    /** Without this, the launcher would take the process's normal exit for a crash. After a failure, it should. */
    @Override
    public void close() {
        if (arena.scope().isAlive()) {
            arena.close();
        }
        if (!broken) {
            broken = true;
            check("PMIx_Finalize", Native.call(function("PMIx_Finalize", ADDRESS, JAVA_LONG), MemorySegment.NULL, 0L));
        }
    }

    private void put(String key, byte[] bytes) {
        MemorySegment value = arena.allocate(VALUE_BYTES, Long.BYTES);
        value.set(JAVA_SHORT, 0, TYPE_BYTE_OBJECT);
        value.set(ADDRESS, VALUE_DATA, arena.allocateFrom(JAVA_BYTE, bytes));
        value.set(JAVA_LONG, VALUE_SIZE, bytes.length);
        check(
                "PMIx_Put",
                Native.call(
                        function("PMIx_Put", JAVA_BYTE, ADDRESS, ADDRESS),
                        SCOPE_GLOBAL,
                        arena.allocateFrom(key),
                        value));
        check("PMIx_Commit", Native.call(function("PMIx_Commit")));
    }

    private void fence(String key) {
        MemorySegment infos = infos(2, deadline);
        infos.setString(INFO_BYTES, "pmix.collect");
        infos.set(JAVA_SHORT, INFO_BYTES + INFO_VALUE, TYPE_BOOL);
        infos.set(JAVA_BYTE, INFO_BYTES + INFO_VALUE + VALUE_DATA, (byte) 1);
        long status = Native.call(
                function("PMIx_Fence", ADDRESS, JAVA_LONG, ADDRESS, JAVA_LONG), MemorySegment.NULL, 0L, infos, 2L);
        if (status == ERR_TIMEOUT) {
            Deadline rollCall = Deadline.after(ROLL_CALL_LIMIT);
            BitSet absent = new BitSet();
            for (int other = 0; other < size && !rollCall.hasPassed(); other++) {
                absent.set(
                        other,
                        other != rank()
                                && bytesOf(other, key, Deadline.after(Duration.ZERO))
                                        .isEmpty());
            }
            throw new DeadlineException(
                    absent.isEmpty() ? JoinRegistry.absenceOfSome(size) : JoinRegistry.absence(size, absent::get));
        }
        check("PMIx_Fence", status);
    }

    private Optional<byte[]> bytesOf(int owner, String key, Deadline limit) {
        return get(owner, key, limit).map(value -> {
            MemorySegment data = value.get(ADDRESS, VALUE_DATA);
            byte[] bytes = data.reinterpret(value.get(JAVA_LONG, VALUE_SIZE)).toArray(JAVA_BYTE);
            Native.invoke(FREE, data);
            Native.invoke(FREE, value);
            return bytes;
        });
    }

    /** The value is the caller's to free. */
    private Optional<MemorySegment> get(int owner, String key, Deadline limit) {
        MemorySegment proc = arena.allocate(PROC_BYTES, Integer.BYTES).copyFrom(self);
        proc.set(JAVA_INT, PROC_RANK, owner);
        MemorySegment result = arena.allocate(ADDRESS);
        long status = Native.call(get, proc, arena.allocateFrom(key), infos(1, limit), 1L, result);
        return status == 0 ? Optional.of(result.get(ADDRESS, 0).reinterpret(VALUE_BYTES)) : Optional.empty();
    }

    /** An array whose first entry is the time limit, in whole seconds and at least one. */
    private MemorySegment infos(int count, Deadline limit) {
        MemorySegment infos = arena.allocate((long) count * INFO_BYTES, Long.BYTES);
        infos.setString(0, "pmix.timeout");
        infos.set(JAVA_SHORT, INFO_VALUE, TYPE_INT);
        infos.set(JAVA_INT, INFO_VALUE + VALUE_DATA, Math.ceilDiv(limit.millisLeft(), 1000));
        return infos;
    }

    private MethodHandle function(String name, MemoryLayout... parameters) {
        return Native.function(library, name, FunctionDescriptor.of(JAVA_INT, parameters));
    }

    private void check(String call, long status) {
        if (status != 0) {
            MethodHandle describe =
                    Native.function(library, "PMIx_Error_string", FunctionDescriptor.of(ADDRESS, JAVA_INT));
            throw new RepriseException(
                    "cannot join through PMIx: " + call + " gave " + Native.text(describe, (int) status));
        }
    }
}
