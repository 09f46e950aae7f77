package dev.reprise.internal.engine;

import java.util.Comparator;
import java.util.PriorityQueue;

/** The virtual clock of a {@link Simulation}, and what is yet to happen. */
public final class Timeline {
    private final PriorityQueue<Event> events =
            new PriorityQueue<>(Comparator.comparingLong(Event::time).thenComparingLong(Event::order));
    private long now;
    private long scheduled;

    private record Event(long time, long order, Runnable action) {}

    public long now() {
        return now;
    }

    public void at(long time, Runnable action) {
        events.add(new Event(time, scheduled++, action));
    }

    boolean isEmpty() {
        return events.isEmpty();
    }

    /** Lets the next event happen. */
    public void step() {
        Event event = events.remove();
        now = event.time;
        event.action.run();
    }
}
