package dev.reprise.internal.progress;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;

/**
 * The threads of a rank that sleep until a peer acts. A sleeper enlists, polls once more, and parks. For each source
 * a thread blocks in the kernel and unparks them all, so a sleeper may be virtual, and can be interrupted.
 */
final class Sleepers {
    /**
     * A sender looks for sleepers with no fence after its store, since that would slow every small message. So it may
     * miss one that is just arming, which may miss the store as well. A poll this long after arming sees the store.
     */
    private static final long SETTLE_NANOS = 50_000;

    /** After a wake-up for nothing it sleeps this long unarmed, or a busy peer would pay for one at each store. */
    private static final long FALSE_WAKE_PAUSE_NANOS = 100_000;

    private final ProgressLock lock;
    private final List<EventSource> sources;
    private final Consumer<Throwable> onFault;
    private final List<Thread> watchers = new ArrayList<>();
    private final List<Thread> enlisted = new ArrayList<>();
    private volatile boolean anyEnlisted;
    private volatile long wakeUps;
    private volatile long armedAt = System.nanoTime();
    private volatile boolean running = true;

    Sleepers(ProgressLock lock, List<EventSource> sources, Consumer<Throwable> onFault) {
        this.lock = lock;
        this.sources = sources;
        this.onFault = onFault;
    }

    /**
     * Sleeps until a peer acts, between two polls. It is entered with the progress lock, and gives that up.
     *
     * @param poll takes the argument, and returns 0 if nothing moved
     * @return the result of the last poll
     */
    <T> int sleep(ToIntFunction<T> poll, T argument, long now, long nanos) {
        long ticket;
        try {
            ticket = enlist();
        } finally {
            lock.unlock();
        }
        try {
            int work = poll.applyAsInt(argument);
            if (work != 0) {
                return work;
            }
            park(ticket, now, nanos - (System.nanoTime() - now)); // Handover counts on when the sleep ends.
        } finally {
            delist();
        }
        int work = poll.applyAsInt(argument);
        if (work == 0 && wasWoken(ticket)) {
            IdleStrategy.park(Math.min(nanos, FALSE_WAKE_PAUSE_NANOS));
        }
        return work;
    }

    /** Returns the ticket for {@link #park}. */
    private synchronized long enlist() {
        enlisted.add(Thread.currentThread());
        anyEnlisted = true;
        for (int i = 0; i < sources.size() && running; i++) {
            if (i == watchers.size()) {
                watchers.add(watch(sources.get(i)));
            }
            if (sources.get(i).arm()) {
                armedAt = System.nanoTime();
            }
        }
        return wakeUps;
    }

    /**
     * Parks, unless there has been a wake-up since the ticket. The last poll began no earlier than {@code polledAt}.
     */
    private void park(long ticket, long polledAt, long nanos) {
        if (!wasWoken(ticket)) {
            IdleStrategy.park(polledAt - armedAt < SETTLE_NANOS ? Math.min(nanos, SETTLE_NANOS) : nanos);
        }
    }

    private boolean wasWoken(long ticket) {
        return wakeUps != ticket;
    }

    private synchronized void delist() {
        enlisted.remove(Thread.currentThread());
        anyEnlisted = !enlisted.isEmpty();
    }

    /** For what this rank has done itself. Called under the progress lock, which orders it with {@link #enlist}. */
    void wakeIfAny() {
        if (anyEnlisted) {
            wakeAll();
        }
    }

    /** Before the sources close. */
    void stop() {
        synchronized (this) {
            running = false;
        }
        sources.forEach(EventSource::interrupt);
        watchers.forEach(Uninterruptibles::joinUninterruptibly);
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // The monitor orders the writers.
    private synchronized void wakeAll() {
        wakeUps++;
        for (int i = 0; i < enlisted.size(); i++) {
            if (!enlisted.get(i).equals(Thread.currentThread())) {
                LockSupport.unpark(enlisted.get(i));
            }
        }
    }

    private Thread watch(EventSource source) {
        return Thread.ofPlatform()
                .name("reprise-wake-" + source)
                .daemon()
                .uncaughtExceptionHandler((_, escaped) -> onFault.accept(escaped))
                .start(() -> {
                    while (running) {
                        source.awaitEvent();
                        wakeAll();
                        IdleStrategy.yieldCore(); // A sleeper on this core goes first.
                    }
                });
    }
}
