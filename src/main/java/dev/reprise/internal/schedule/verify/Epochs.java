package dev.reprise.internal.schedule.verify;

import dev.reprise.api.Sync;
import dev.reprise.internal.schedule.Area;
import dev.reprise.internal.schedule.Step;
import dev.reprise.internal.schedule.verify.VerificationException.Flaw;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The sync mode's rules, within one replay. In PSCW, an access to a peer's memory lies between that peer's post and a
 * complete that it awaits. In passive mode, an access to its user memory or scratch follows its ready signal.
 */
final class Epochs {
    private final boolean active;
    private final Step.Role opener;
    private final int replay;
    private final int ranks;
    private final Map<Integer, List<Event>> openings = new HashMap<>();
    private final Map<Integer, List<Touch>> uncompleted = new LinkedHashMap<>();

    private record Touch(Event event, AreaRange extent) {}

    Epochs(Sync sync, int ranks, int replay) {
        this.ranks = ranks;
        this.active = sync == Sync.PSCW;
        this.opener = active ? Step.Role.POST : Step.Role.READY;
        this.replay = replay;
    }

    /** A wait has been ended by a raise. */
    void observed(Event await, Counter.Raise raise) {
        if (raise.replay() != replay) {
            return;
        }
        if (raise.role() == opener) {
            openings.computeIfAbsent(pair(await.rank(), raise.event().rank()), _ -> new ArrayList<>())
                    .add(await);
        } else if (raise.role() == Step.Role.COMPLETE) {
            List<Touch> touches = uncompleted.get(pair(raise.event().rank(), await.rank()));
            if (touches != null) {
                touches.removeIf(touch -> touch.event.precedes(raise.event()));
            }
        }
    }

    void accessed(AreaRange extent, Event event) {
        Area area = extent.area();
        if (area.owner() == event.rank() || (!active && (area.kind() == Area.Kind.PORT || area.isShared()))) {
            return;
        }
        int pair = pair(event.rank(), area.owner());
        if (!isOpen(pair, event)) {
            throw new VerificationException(
                    Flaw.OUTSIDE_EPOCH,
                    "%s touches %s before it has awaited that rank's %s of this replay",
                    event,
                    extent,
                    opener);
        }
        if (active) {
            uncompleted.computeIfAbsent(pair, _ -> new ArrayList<>()).add(new Touch(event, extent));
        }
    }

    /** All ranks have ended the replay. */
    void checkAllClosed() {
        for (List<Touch> touches : uncompleted.values()) {
            if (!touches.isEmpty()) {
                throw new VerificationException(
                        Flaw.OUTSIDE_EPOCH,
                        "%s touches %s, and that rank awaits no COMPLETE that follows it in this replay",
                        touches.getFirst().event,
                        touches.getFirst().extent);
            }
        }
    }

    private int pair(int origin, int target) {
        return origin * ranks + target;
    }

    private boolean isOpen(int pair, Event event) {
        for (Event opening : openings.getOrDefault(pair, List.of())) {
            if (opening.precedes(event)) {
                return true;
            }
        }
        return false;
    }
}
