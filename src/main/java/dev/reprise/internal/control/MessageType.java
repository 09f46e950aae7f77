package dev.reprise.internal.control;

import dev.reprise.internal.wire.WireWriter;
import java.util.List;

/** The first byte of a control message. */
enum MessageType {
    /** Opens the way to a neighbour, so that its loss will be noticed. */
    HELLO,
    /** The sender leaves the job; its cause follows. */
    GOODBYE,
    /** Some rank has failed; whether it is known to have exited, and the cause, follow. */
    FAILED,
    /** Context, the first creation that the sender will not make, how many recoveries it has made, cause. */
    CLOSED,
    /** Context, creation, tag, content. */
    STEP,
    /** Context, creation, whether the receiver is to let go of memory, how many replays still finish, cause. */
    ENDED,
    /** Inquiry, context, creation, replay. */
    QUESTION,
    /** Inquiry, text. */
    ANSWER,
    /** Round, context, creation. Asks whether the receiver is blocked until the sender makes some call. */
    PROBE,
    /** Round, wait, context, creation, replay, label. Says that it may be. */
    BLOCKED,
    /** The sender is about to print the profile, and lacks the receiver's figures. */
    PROFILE_WANTED,
    /** The sender's figures for the profile. */
    PROFILE,
    /** The sender has those figures. */
    PROFILE_TAKEN;

    static final List<MessageType> ALL = List.of(values());

    WireWriter begin() {
        return new WireWriter().putEnum(this);
    }
}
