package dev.reprise.internal.transport.ucx;

import dev.reprise.internal.progress.EventSource;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.openucx.jucx.ucp.UcpWorker;

/** Waits until a worker has something to do. UCX arms the worker itself, and does not wait if an event is pending. */
final class WorkerEvents implements EventSource {
    private final UcpWorker worker;
    private final Semaphore permits = new Semaphore(0);
    private final AtomicBoolean armed = new AtomicBoolean();

    WorkerEvents(UcpWorker worker) {
        this.worker = worker;
    }

    @Override
    public boolean arm() {
        if (!armed.getAndSet(true)) {
            permits.release();
        }
        return false;
    }

    @Override
    public void awaitEvent() {
        permits.acquireUninterruptibly();
        worker.waitForEvents();
        armed.set(false);
    }

    @Override
    public void interrupt() {

        permits.release();
        worker.signal();
    }

    @Override
    public String toString() {
        return "ucx";
    }
}
