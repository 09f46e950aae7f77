package dev.reprise.internal.control;

import dev.reprise.internal.msg.Envelope;
import dev.reprise.internal.msg.Messenger;
import dev.reprise.internal.wire.Failure;

/** Work on a communicator that sends messages and has no {@link CallContext} of its own. All runs under the lock. */
public interface Participant {
    /** A message for it. It is called from inside a transport, as a {@link Messenger.Listener} is. */
    void onEnvelope(Envelope envelope);

    /** A member has left, has failed, or has closed the communicator. */
    void onMemberChanged(int worldRank);

    /** The communicator is closing. */
    void onScopeClosed(Failure cause);

    /** Called some times a second. */
    void onTick();

    /** Whether the user's buffers are the user's again. */
    boolean isQuiet();

    /** The collectives. Their calls take numbers, and open a context only when something is amiss. */
    interface Calls extends Participant {
        /** A peer has named a call. If that is under way, it must {@linkplain Context#openLate open} its context. */
        void onNamed(long number);
    }

    /** The sends and receives. */
    interface Messages extends Participant {
        /** For a peer's stall report, to follow "rank 2 ". */
        String status();

        /** Whether a peer that waits for a message will get none until the program calls again. */
        boolean lacksCall();
    }
}
