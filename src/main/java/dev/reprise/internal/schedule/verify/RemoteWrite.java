package dev.reprise.internal.schedule.verify;

import java.util.ArrayList;
import java.util.List;

/** The write of a put. It is known to be over only through a wait that has seen the put's own signal. */
final class RemoteWrite implements Access {
    private final Event put;
    private final List<Event> witnesses = new ArrayList<>(1);

    RemoteWrite(Event put) {
        this.put = put;
    }

    void witnessedBy(Event await) {
        witnesses.add(await);
    }

    @Override
    public boolean precedes(Event event) {
        for (Event witness : witnesses) {
            if (witness.precedes(event)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public String toString() {
        return "the landing of " + put;
    }
}
