package dev.reprise.internal.memory;

import java.io.IOException;

/** A POSIX semaphore in memory that several processes map. It takes 32 bytes. */
public record SharedSemaphore(long address) {

    /** Initialises the semaphore. Call this once, before any other process uses it. */
    public void initialise() throws IOException {
        Libc.semInit(address);
    }

    public void post() throws IOException {
        Libc.semPost(address);
    }

    public void await() throws IOException {
        Libc.semWait(address);
    }
}
