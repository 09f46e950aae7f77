package dev.reprise.internal.schedule.verify;

import dev.reprise.internal.schedule.Step;
import dev.reprise.internal.schedule.verify.VerificationException.Flaw;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One counter, with every value that it has had. */
final class Counter {
    private final AreaRange place;
    private final Event firstUse;
    private final long ticksPerReplay;
    private final List<Raise> raises = new ArrayList<>();
    private final List<Runnable> waiters = new ArrayList<>(1);

    /**
     * A signal, or that of a put.
     *
     * @param landing the data that it tells of
     */
    record Raise(
            long value,
            Event event,
            Step.Role role,
            int replay,
            @Nullable RemoteWrite landing) {}

    Counter(AreaRange place, Event firstUse, long ticksPerReplay) {
        this.place = place;
        this.firstUse = firstUse;
        this.ticksPerReplay = ticksPerReplay;
    }

    AreaRange place() {
        return place;
    }

    Event firstUse() {
        return firstUse;
    }

    long value() {
        return raises.isEmpty() ? 0 : raises.getLast().value;
    }

    /** Lanes that tick at different rates drift apart, which might show only after more replays than are run here. */
    void checkRate(Event user, long usersTicksPerReplay) {
        if (usersTicksPerReplay != ticksPerReplay) {
            throw new VerificationException(
                    Flaw.BAD_COUNTER,
                    "%s ticks %d times a replay and %s ticks %d times, but they share the counter in %s",
                    user,
                    usersTicksPerReplay,
                    firstUse,
                    ticksPerReplay,
                    place);
        }
    }

    /**
     * Any later raise may end a wait in place of the first that suffices. So each must tell all that those before it
     * tell, which is what lets {@link #firstReaching} stand for them all.
     */
    void raise(Raise raise) {
        if (!raises.isEmpty()) {
            Raise last = raises.getLast();
            if (raise.value < last.value || !last.event.precedes(raise.event)) {
                throw new VerificationException(
                        Flaw.BAD_COUNTER,
                        "%s and %s do not raise the counter in %s one after the other",
                        last.event,
                        raise.event,
                        place);
            }
            if (last.landing != null && !last.landing.precedes(raise.event)) {
                throw new VerificationException(
                        Flaw.BAD_COUNTER,
                        "%s may overtake %s, and raise the counter in %s before that data is whole",
                        raise.event,
                        last.landing,
                        place);
            }
        }
        raises.add(raise);
        waiters.forEach(Runnable::run);
        waiters.clear();
    }

    /** The earliest raise that ends a wait for a value, which the counter has reached. */
    Raise firstReaching(long needed) {
        int index = raises.size() - 1;
        while (index > 0 && raises.get(index - 1).value >= needed) {
            index--;
        }
        return raises.get(index);
    }

    void onNextRaise(Runnable wake) {
        waiters.add(wake);
    }
}
