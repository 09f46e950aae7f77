package dev.reprise.internal.wire;

import dev.reprise.api.CancelledException;
import dev.reprise.api.MismatchException;
import dev.reprise.api.PeerFailedException;
import dev.reprise.api.RepriseException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Why some work cannot finish. It travels between ranks, so that each reports the first cause and not its consequences.
 *
 * @param rank the world rank at which it arose, or which failed
 * @param thrown what was thrown, known only on the rank where that happened
 */
public record Failure(
        Kind kind, int rank, String message, @Nullable Throwable thrown) {
    private static final List<Kind> KINDS = List.of(Kind.values());

    /** Which exception it becomes. */
    public enum Kind {
        MISMATCH,
        CANCELLED,
        PEER_FAILED,
        ILLEGAL_ARGUMENT,
        ERROR,

        /** This rank is leaving in good order. To its own work that is a cancellation. */
        LEAVING,

        /** The same as its peers hear it: those that still need the rank have lost a member. */
        LEFT
    }

    public static Failure leaving(int rank) {
        return new Failure(Kind.LEAVING, rank, "rank " + rank + " closed Reprise", null);
    }

    public static Failure cancelled(int rank, String deed) {
        return new Failure(Kind.CANCELLED, rank, "rank " + rank + " " + deed, null);
    }

    public static Failure peerFailed(int rank, String why) {
        return new Failure(Kind.PEER_FAILED, rank, "rank " + rank + " failed: " + why, null);
    }

    /** A rank's own arguments were refused, so it never made the call that its peers made. */
    public static Failure refused(int rank, RuntimeException refusal) {
        return new Failure(
                Kind.MISMATCH, rank, "the call was refused on rank " + rank + ": " + refusal.getMessage(), null);
    }

    /** What was thrown while a rank advanced the setup of some work. */
    public static Failure inSetup(int rank, Throwable thrown) {
        String message = String.valueOf(thrown.getMessage());
        return switch (thrown) {
            case MismatchException _ -> new Failure(Kind.MISMATCH, rank, message, null);
            case PeerFailedException peer -> new Failure(Kind.PEER_FAILED, peer.rank(), message, null);
            case IllegalArgumentException _ -> new Failure(Kind.ILLEGAL_ARGUMENT, rank, message, thrown);
            default -> error(rank, thrown);
        };
    }

    public static Failure error(int rank, Throwable thrown) {
        String what = thrown instanceof RepriseException ? thrown.getMessage() : thrown.toString();
        return new Failure(Kind.ERROR, rank, "on rank " + rank + ", " + what, thrown);
    }

    public static Failure read(WireReader in) {
        return new Failure(in.getEnum(KINDS), in.getInt(), in.getString(), null);
    }

    public WireWriter write(WireWriter out) {
        return out.putEnum(kind == Kind.LEAVING ? Kind.LEFT : kind).putInt(rank).putString(message);
    }

    /** A new exception each time, so that its stack is the caller's. {@code work} names what failed. */
    public RuntimeException toException(String work) {
        String text = work + ": " + message;
        RuntimeException exception = switch (kind) {
            case MISMATCH -> new MismatchException(text);
            case CANCELLED, LEAVING -> new CancelledException(rank, text);
            case PEER_FAILED, LEFT -> new PeerFailedException(rank, text);
            case ILLEGAL_ARGUMENT -> new IllegalArgumentException(text);
            case ERROR -> new RepriseException(text);
        };
        if (thrown != null) {
            exception.initCause(thrown);
        }
        return exception;
    }
}
