package dev.reprise.internal.bootstrap;

/** The rendezvous cannot take this process now, or not in this role. It should come again. */
public final class TurnedAway extends RuntimeException {
    private static final long serialVersionUID = 1;

    TurnedAway() {
        super("the rendezvous could not take this process");
    }
}
