package dev.reprise.internal.profile;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * Follows one message, or one call on a window, from its beginning to its end. It then serves the next. Guarded by the
 * progress lock.
 */
public final class Span {
    private static final int NO_PEER = -1;

    private final int rank;
    private final @Nullable Timeline timeline;
    private @Nullable Activity activity;
    private Events.@Nullable SlowCall event;
    private boolean entered;
    private long began;
    private int peer;
    private long bytes;

    /** Where the spans of one name are recorded. */
    record Activity(Timeline.Track track, @Nullable Tally tally) {}

    Span(int rank, @Nullable Timeline timeline) {
        this.rank = rank;
        this.timeline = timeline;
    }

    /** Unless it is {@code lasting}, the span leaves no mark before its end, and so may be dropped. */
    void begin(Activity of, boolean lasting) {
        activity = of;
        peer = NO_PEER;
        bytes = 0;
        began = now(of);
        entered = lasting;
        if (entered && of.tally != null) {
            of.tally.enter(began);
        }
        if (Events.mayBeRecorded()) {
            event = event == null ? new Events.SlowCall() : event;
            event.begin();
        }
    }

    /** Notes what was moved, and the world rank at the other end. */
    public void describe(int worldRank, long byteCount) {
        peer = worldRank;
        bytes = byteCount;
    }

    public void end(int worldRank, long byteCount) {
        describe(worldRank, byteCount);
        end();
    }

    public void end() {
        Activity of = requireNonNull(activity);
        long ended = now(of);
        if (of.tally != null) {
            if (!entered) {
                of.tally.enter(began);
            }
            of.tally.leave(ended);
            of.tally.addCall();
            of.tally.addBytes(bytes);
        }
        if (timeline != null) {
            timeline.addCall(of.track, peer, bytes, began, ended);
        }
        if (event != null) {
            event.end();
            event.rank = rank;
            event.work = of.track.name();
            event.peer = peer;
            event.bytes = bytes;
            event.commit();
        }
    }

    /** JFR has a clock of its own, and reading both would take as long as a small message does. */
    private long now(Activity of) {
        return timeline == null && of.tally == null ? 0 : System.nanoTime();
    }
}
