package dev.reprise.internal.schedule.verify;

import com.google.errorprone.annotations.FormatMethod;
import java.util.Locale;

/** A schedule is wrong. The message names the ranks, steps and bytes. */
public final class VerificationException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    /** What kind of rule a schedule breaks. */
    public enum Flaw {
        /** It does not follow the model, or the ranks' shapes do not fit together. */
        MALFORMED,
        /** A step reaches beyond its area. */
        OUT_OF_BOUNDS,
        /** A step touches memory that it may not. */
        FORBIDDEN_ACCESS,
        /** Two accesses to one byte, one of them a write, may come in either order. */
        RACE,
        /** A counter may fall, or may tell of data that has not landed. */
        BAD_COUNTER,
        /** A peer's memory is accessed without the permission that the sync mode calls for. */
        OUTSIDE_EPOCH,
        /** A wait never ends. */
        DEADLOCK,
        /** The collective's promise is not kept. */
        WRONG_RESULT,
        /** All ranks get the right parts, bracketed alike, but some with left and right operands swapped. */
        OPERAND_ORDER
    }

    private final Flaw flaw;

    @FormatMethod
    VerificationException(Flaw flaw, String format, Object... arguments) {
        super(flaw.name().toLowerCase(Locale.ROOT).replace('_', ' ') + ": "
                + String.format(Locale.ROOT, format, arguments));
        this.flaw = flaw;
    }

    public Flaw flaw() {
        return flaw;
    }
}
