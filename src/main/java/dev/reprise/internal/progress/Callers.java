package dev.reprise.internal.progress;

/** What is known of the program's threads that call on one rank. Written under the lock, unless a method says not. */
public final class Callers {
    /** Each of a caller's polls renews it. */
    private boolean polling;

    private boolean called;
    private boolean beganWork;

    /** The id of the thread that called last, or 0. */
    private long last;

    private boolean several;

    /** Whether all calls so far have come from one thread. */
    public boolean areOneThread() {
        return !several;
    }

    /** The program may call from a thread that has not been seen yet. */
    public void expectAnother() {
        several = true;
    }

    void onCall() {
        called = true;
        long caller = Thread.currentThread().threadId();
        if (caller != last) {
            several |= last != 0;
            last = caller;
        }
    }

    void onWorkBegun() {
        beganWork = true;
    }

    void setPolling(boolean willPollAgain) {
        polling = willPollAgain;
    }

    /** Whether one is inside a wait, and so does all the work. */
    boolean arePolling() {
        return polling;
    }

    /** Whether one has been inside since the last time. Asked without the lock: a lost hint costs only a tick. */
    boolean takeCalled() {
        boolean was = called;
        called = false;
        return was;
    }

    /** As {@link #takeCalled}, for a call that began some work. */
    boolean takeBeganWork() {
        boolean was = beganWork;
        beganWork = false;
        return was;
    }
}
