package dev.reprise.internal.coll;

import dev.reprise.api.Collective;
import dev.reprise.internal.memory.Pool;
import dev.reprise.internal.msg.MessageBuffer;
import dev.reprise.internal.schedule.MessageSchedule.Move;
import dev.reprise.internal.schedule.MessageSchedule.Ref;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The memory of one call, and the moves within it. One object serves calls of one {@link CompiledCall} in turn. */
abstract class CallBuffers {

    /** Those that the program gives. */
    final MessageBuffer[] given;

    /** For the messages that have no data. */
    final Place nothing;

    CallBuffers(Pool pool, int count) {
        given = Stream.generate(() -> new MessageBuffer(pool)).limit(count).toArray(MessageBuffer[]::new);
        nothing = new Place(new MessageBuffer(pool), 0, 0);
    }

    abstract Place placeOf(Ref ref);

    abstract Mover moverOf(Move move);

    /** The local work that follows the schedule, if there is any. */
    @Nullable
    Mover finish() {
        return null;
    }

    /** Takes a call's buffers, and moves the places there. Returns whether any of them is confined. */
    abstract boolean set(Collective call);

    /** Gets what the call needs beyond those, once its turn has come. */
    void makeScratch() {}

    /** Holds allocated memory, so that it outlasts its arena. */
    final void pin() {
        for (MessageBuffer buffer : given) {
            buffer.pin();
        }
    }

    final boolean isAccessible() {
        boolean accessible = true;
        for (MessageBuffer buffer : given) {
            accessible &= buffer.isAccessible();
        }
        return accessible;
    }

    final void checkThread(String work) {
        for (MessageBuffer buffer : given) {
            buffer.checkThread(work);
        }
    }

    /** Keeps nothing of the user's. */
    abstract void release();
}
