package dev.reprise.internal.control;

/** The steps that share one {@link CallContext}. Each is used once between two ranks. */
public final class Tags {
    public static final int OPEN = 0;
    public static final int AUDIT = 1;
    public static final int SPLIT = 2;
    public static final int REACHABILITY = 3;
    public static final int HOST_BLOCKS = 4;
    public static final int DEMAND = 5;
    public static final int OFFER = 6;
    public static final int KEYS = 7;
    public static final int COMMIT = 8;
    public static final int QUIET = 9;
    public static final int RELEASED = 10;
    public static final int SUSPECTS = 11;
    public static final int SURVIVORS = 12;
    public static final int ROLL_CALL = 13;
    public static final int CLOSING = 14;

    /** This and all above it are for work that numbers its own exchanges. */
    public static final int FIRST_FREE = 16;

    private Tags() {}
}
