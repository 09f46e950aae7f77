package dev.reprise.internal.datatype;

/** A copy or a reduction among {@link PackedBuffer}s. The result may be exactly an operand. */
@FunctionalInterface
public interface PackedMove {
    /**
     * Does a part of the move, given by its position in each buffer. A copy has no right operand.
     *
     * @param sumAt the part's position within what one fold covers at a time, such as a fragment
     */
    void apply(long leftAt, long rightAt, long outAt, long sumAt, long bytes);
}
