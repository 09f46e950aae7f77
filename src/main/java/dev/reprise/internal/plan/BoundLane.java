package dev.reprise.internal.plan;

import com.google.common.collect.Iterables;
import dev.reprise.internal.schedule.Lane;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A lane and its actions, before they get a {@link Cursor}. */
record BoundLane(Lane lane, List<Action> actions) {
    /**
     * Joins each two neighbouring lanes of an exchange that copy opposite faces. Columns share their cache lines, so
     * one pass over both makes a halo a third faster. The pair waits for both before it copies either. Once all ranks
     * have started, that cannot deadlock: both pack or both unpack, and each fragment's unpacking waits only for its
     * packing, and that for earlier fragments.
     */
    static List<BoundLane> pairFaces(List<BoundLane> round) {
        List<BoundLane> paired = new ArrayList<>();
        BoundLane single = null;
        for (BoundLane next : round) {
            BoundLane both = single == null ? null : single.pairWith(next);
            if (both == null) {
                paired.add(next);
            } else {
                paired.set(paired.size() - 1, both);
            }
            single = both == null ? next : null;
        }
        return paired;
    }

    private @Nullable BoundLane pairWith(BoundLane twin) {
        int own = indexOfCopy();
        int other = twin.indexOfCopy();
        if (own < 0
                || other < 0
                || lane.bytes() != twin.lane.bytes()
                || lane.fragmentBytes() != twin.lane.fragmentBytes()) {
            return null;
        }
        Action copy = ((Action.MapCopy) actions.get(own)).pairWith((Action.MapCopy) twin.actions.get(other));
        if (copy == null) {
            return null;
        }
        List<Action> both = new ArrayList<>(actions.subList(0, own));
        both.addAll(twin.actions.subList(0, other));
        both.add(copy);
        both.addAll(actions.subList(own + 1, actions.size()));
        both.addAll(twin.actions.subList(other + 1, twin.actions.size()));
        return new BoundLane(lane, both);
    }

    private int indexOfCopy() {
        return Iterables.indexOf(actions, Action.MapCopy.class::isInstance);
    }
}
