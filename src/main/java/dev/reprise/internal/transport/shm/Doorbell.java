package dev.reprise.internal.transport.shm;

import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.memory.SharedSemaphore;
import dev.reprise.internal.progress.EventSource;
import java.io.IOException;
import java.io.UncheckedIOException;

/**
 * Wakes a sleeping rank. The owner sets a word before it sleeps. Each peer checks that word after storing something for
 * the owner, and the first to find it set posts the semaphore.
 */
final class Doorbell implements EventSource {

    private final long armed;
    private final SharedSemaphore semaphore;

    Doorbell(long address) {
        armed = address;
        semaphore = new SharedSemaphore(address + Long.BYTES);
    }

    /** Called by the owner. It posts once, so that the native call is linked now and not during a later transfer. */
    void initialise() throws IOException {
        semaphore.initialise();
        semaphore.post();
    }

    /** Wakes the owner if it sleeps. A peer calls this after each store that the owner may be waiting for. */
    void ring() {
        // Acquire: pairs with the exchange in arm.
        if (NativeAccess.getAcquire(armed) != 0) {
            disarmAndPost();
        }
    }

    private void disarmAndPost() {
        if (NativeAccess.getAndSet(armed, 0) != 0) {
            interrupt();
        }
    }

    @Override
    public boolean arm() {
        // Release, and a fence before the owner's next poll: pairs with the acquire in ring.
        return NativeAccess.getAndSet(armed, 1) == 0;
    }

    @Override
    public void awaitEvent() {
        try {
            semaphore.await();
        } catch (IOException e) {
            throw new UncheckedIOException("shm cannot wait for a wake-up", e);
        }
    }

    @Override
    public void interrupt() {
        try {
            semaphore.post();
        } catch (IOException e) {
            throw new UncheckedIOException("shm cannot wake a rank", e);
        }
    }

    @Override
    public String toString() {
        return "shm";
    }
}
