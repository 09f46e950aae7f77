package dev.reprise.internal.rma;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.api.LockMode;
import dev.reprise.internal.memory.NativeAccess;
import java.lang.invoke.VarHandle;
import java.util.OptionalInt;

/**
 * The words through which members synchronise with one rank. Those that map it use them by address. For the others a
 * transport raises the counters, and the rank's own progress works the lock and the latch.
 *
 * <pre>
 *  0     the lock: next ticket | readers' turn | writers' turn | who entered last
 *  128   the latch, held while one piece of an atomic access is applied
 *  256   for each member, 128 bytes that only it writes: posts | completes | 14 slots for signals
 * </pre>
 *
 * Signal n goes to slot n mod 14. With a single counter, a signal that overtook another would vouch for its data too.
 */
record SyncBlock(long address) {
    static final int SIGNAL_SLOTS = 14;

    private static final long NEXT_TICKET = 0;
    private static final long READERS_TURN = 8;
    private static final long WRITERS_TURN = 16;
    private static final long LAST_HOLDER = 24;
    private static final long LATCH = NativeAccess.LINE_PAIR;
    private static final long PORTS = 2L * NativeAccess.LINE_PAIR;
    private static final int LATCH_ATTEMPTS = 32;
    private static final VarHandle WORD = JAVA_LONG.varHandle();

    static long bytes(int members) {
        return posts(members);
    }

    static long posts(int writer) {
        return PORTS + (long) writer * NativeAccess.LINE_PAIR;
    }

    static long completes(int writer) {
        return posts(writer) + Long.BYTES;
    }

    static long signalSlot(int writer, long signal) {
        return posts(writer) + (2 + signal % SIGNAL_SLOTS) * Long.BYTES;
    }

    void raise(long counter, long value) {
        // Release: pairs with the acquire in hasReached.
        NativeAccess.setRelease(address + counter, value);
    }

    boolean hasReached(long counter, long value) {
        // Acquire: pairs with the release in raise, or in the transport that carried the signal.
        return NativeAccess.getAcquire(address + counter) >= value;
    }

    /** Joins the queue for the lock. Tickets are served in order, neighbouring shared ones together. */
    long takeTicket() {
        return increment(NEXT_TICKET);
    }

    /**
     * Takes the lock if it is the ticket's turn. Not to be called again once it has. {@code wake} is for those who
     * wait.
     */
    boolean tryEnter(long ticket, LockMode mode, int holder, Runnable wake) {
        // Acquire: pairs with the increments in leave, and with the one below.
        if (NativeAccess.getAcquire(address + (mode == LockMode.SHARED ? READERS_TURN : WRITERS_TURN)) != ticket) {
            return false;
        }
        NativeAccess.set(address + LAST_HOLDER, holder);
        if (mode == LockMode.SHARED) {
            increment(READERS_TURN);
            wakeQueue(wake);
        }
        return true;
    }

    void leave(LockMode mode, Runnable wake) {
        if (mode == LockMode.EXCLUSIVE) {
            increment(READERS_TURN);
        }
        increment(WRITERS_TURN);
        wakeQueue(wake);
    }

    /** The readers' turn has passed every ticket unless one waits, or a writer holds the lock. */
    private void wakeQueue(Runnable wake) {
        // Acquire: pairs with the increment in takeTicket, which comes before its taker sleeps.
        if (NativeAccess.getAcquire(address + NEXT_TICKET) != NativeAccess.get(address + READERS_TURN)) {
            wake.run();
        }
    }

    /** The member that entered last, while the lock is in use. Only for reports. */
    OptionalInt lastHolder() {
        boolean free = NativeAccess.get(address + NEXT_TICKET) == NativeAccess.get(address + WRITERS_TURN);
        return free ? OptionalInt.empty() : OptionalInt.of((int) NativeAccess.get(address + LAST_HOLDER));
    }

    /** Gives up soon: the holder may be descheduled, or dead, and the caller has the progress lock. */
    boolean tryLatch() {
        for (int attempt = 0; attempt < LATCH_ATTEMPTS; attempt++) {
            // Acquire: pairs with the release in unlatch.
            if (WORD.compareAndSet(NativeAccess.ALL, address + LATCH, 0L, 1L)) {
                return true;
            }
            Thread.onSpinWait();
        }
        return false;
    }

    /** A hint, which orders nothing. */
    boolean isLatched() {
        return (long) WORD.getOpaque(NativeAccess.ALL, address + LATCH) != 0;
    }

    void unlatch() {
        // Release: pairs with the acquire in tryLatch.
        NativeAccess.setRelease(address + LATCH, 0);
    }

    @CanIgnoreReturnValue
    private long increment(long word) {
        return (long) WORD.getAndAdd(NativeAccess.ALL, address + word, 1L);
    }
}
