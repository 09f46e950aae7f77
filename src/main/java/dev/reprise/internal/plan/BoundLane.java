package dev.reprise.internal.plan;

import com.google.common.collect.Iterables;
import dev.reprise.internal.schedule.Lane;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A lane and its actions, before they get a {@link Cursor}. */
record BoundLane(Lane lane, List<Action> actions) {
    /**
     * Joins each two neighbouring lanes of an exchange that copy opposite faces, or that can share a packet. The pair
     * waits for both before it copies either. Once all ranks have started, that cannot deadlock: both pack or both
     * unpack, and each fragment's unpacking waits only for its packing, and that for earlier fragments.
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
        Action.Put put = putToPeerOf(twin);
        if (copy == null && put == null) {
            return null;
        }
        List<Action> both = new ArrayList<>(actions.subList(0, own));
        both.addAll(twin.actions.subList(0, other));
        both.addAll(copy == null ? List.of(actions.get(own), twin.actions.get(other)) : List.of(copy));
        both.addAll(actions.subList(own + 1, actions.size()));
        both.addAll(twin.actions.subList(other + 1, twin.actions.size()));
        if (put != null) {
            // No wait may come between the two puts.
            both.remove(put);
            both.addAll(both.size() - 1, List.of(new Action.Cork(put.endpoint), put));
        }
        return new BoundLane(lane, both);
    }

    /** Its last action, if both lanes end in puts that can share a packet. */
    private Action.@Nullable Put putToPeerOf(BoundLane twin) {
        return actions.getLast() instanceof Action.Put put
                        && twin.actions.getLast() instanceof Action.Put other
                        && put.peer() == other.peer()
                        && lane.fragmentBytes() <= put.endpoint.mostCorkedBytes()
                ? put
                : null;
    }

    private int indexOfCopy() {
        return Iterables.indexOf(actions, Action.MapCopy.class::isInstance);
    }
}
