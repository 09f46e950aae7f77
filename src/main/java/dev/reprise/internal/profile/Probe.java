package dev.reprise.internal.profile;

import dev.reprise.api.Collective;
import org.jspecify.annotations.Nullable;

/** Follows one plan. Each of its phases and steps lasts from the end of the one before, so that waiting shows. */
public final class Probe {
    private final int rank;
    private final Timeline.Track track;
    private final @Nullable Timeline timeline;
    private final @Nullable Tally tally;
    private long mark = System.nanoTime();
    private long replay;
    private long replayBegan;
    private Events.@Nullable SetupPhase phaseEvent;
    private Events.@Nullable SlowReplay replayEvent;

    Probe(int rank, Timeline.Track track, @Nullable Timeline timeline, @Nullable Tally tally) {
        this.rank = rank;
        this.track = track;
        this.timeline = timeline;
        this.tally = tally;
    }

    public void beginPhase() {
        if (Events.mayBeRecorded()) {
            phaseEvent = new Events.SetupPhase();
            phaseEvent.begin();
        }
    }

    public void endPhase(String phase) {
        endStep(phase);
        if (phaseEvent != null) {
            phaseEvent.rank = rank;
            phaseEvent.work = track.name();
            phaseEvent.phase = phase;
            phaseEvent.commit();
            phaseEvent = null;
        }
    }

    public void beginReplay(long number) {
        replay = number;
        mark = System.nanoTime();
        replayBegan = mark;
        if (tally != null) {
            tally.addCall();
            tally.enter(mark);
        }
        if (Events.mayBeRecorded()) {
            // One event serves every replay, so that recording allocates nothing either.
            replayEvent = replayEvent == null ? new Events.SlowReplay() : replayEvent;
            replayEvent.begin();
        }
    }

    /** Counts the bytes of the replay that has begun. */
    public void addBytes(Collective collective) {
        if (tally != null) {
            tally.addBytes(Volume.of(collective));
        }
    }

    public void endStep(String step) {
        if (timeline != null) {
            long now = System.nanoTime();
            timeline.add(track, step, replay, mark, now);
            mark = now;
        }
    }

    /** {@code name} tells how it ended. */
    public void endReplay(String name) {
        if (tally != null) {
            tally.leave(System.nanoTime());
        }
        if (timeline != null) {
            timeline.add(track, name, replay, replayBegan, System.nanoTime());
        }
        if (replayEvent != null) {
            replayEvent.end();
            replayEvent.rank = rank;
            replayEvent.work = track.name();
            replayEvent.replay = replay;
            replayEvent.commit();
        }
    }

    static void recordFailure(int rank, String work, String cause) {
        Events.Failed event = new Events.Failed();
        event.rank = rank;
        event.work = work;
        event.cause = cause;
        event.commit();
    }
}
