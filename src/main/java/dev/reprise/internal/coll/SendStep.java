package dev.reprise.internal.coll;

import dev.reprise.internal.msg.Send;
import dev.reprise.internal.schedule.MessageSchedule.Post;
import dev.reprise.internal.wire.Failure;
import org.jspecify.annotations.Nullable;

/** Posts a message. A small one is in its frame, and over, before that returns. */
final class SendStep extends Send implements Step {
    final int peer;
    private final ScheduleRunner runner;
    private final int worldRank;
    private final Post post;
    final Place place;

    SendStep(ScheduleRunner runner, Post post, Place place) {
        super(place.buffer);
        this.runner = runner;
        this.post = post;
        this.place = place;
        peer = post.peer();
        worldRank = runner.group.worldRank(peer);
        runner.describe(this, runner.group.rank());
    }

    @Override
    public boolean perform() {
        tag = runner.number();
        balance = runner.balance(post.share());
        offset = place.offset;
        bytes = place.bytes;
        eager = post.eager();
        runner.onBegun();
        runner.services.post(worldRank, this);
        return true;
    }

    @Override
    protected void onEnd(@Nullable Failure failure) {
        // Any failure but an error of this rank's own is a consequence, and its cause comes by the call's context.
        runner.onEnded(failure != null, failure != null && failure.thrown() != null ? failure : null);
    }

    @Override
    public void stop(Failure cause) {
        abort(cause);
    }
}
