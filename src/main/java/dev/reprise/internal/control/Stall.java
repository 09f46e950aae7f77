package dev.reprise.internal.control;

/**
 * Where some work stands.
 *
 * @param number of its call, or {@link Context#MESSAGES}
 * @param replay counted from 1; 0 if it is not in a replay
 * @param where to follow "rank 2 waits in "
 * @param awaited the members that it waits for
 * @param needsCalls whether it may need a call of theirs, and not only their progress or their lock
 */
public record Stall(Context context, long number, long replay, String where, int[] awaited, boolean needsCalls) {
    public Stall(CallContext channel, long replay, String where, int[] awaited, boolean needsCalls) {
        this(channel.context(), channel.number(), replay, where, awaited, needsCalls);
    }

    /** Work that waits for the control message that it last asked for. */
    public static Stall forMessage(CallContext channel, String where) {
        return new Stall(channel, 0, where, channel.awaited(), true);
    }

    /** Work that has ended, and waits for some members to let go of it. */
    public static Stall draining(CallContext channel, long replay, int[] holdouts) {
        return new Stall(channel, replay, "the draining of its transfers", holdouts, false);
    }
}
