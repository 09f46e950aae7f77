package dev.reprise.internal.schedule.verify;

/** Something that reads or writes memory. */
sealed interface Access permits Event, RemoteWrite {
    /** Whether this is over, in every run, by the time of an event. */
    boolean precedes(Event event);
}
