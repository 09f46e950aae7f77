package dev.reprise.internal.exposure;

/**
 * What selection needs to know of the buffers: one rank's, or all ranks' together.
 *
 * @param allocated whether all come from the pool
 * @param inPlace whether any rank works in place
 */
public record BufferTraits(boolean allocated, boolean inPlace, long largestBlockBytes) {
    BufferTraits and(BufferTraits other) {
        return new BufferTraits(
                allocated && other.allocated,
                inPlace || other.inPlace,
                Math.max(largestBlockBytes, other.largestBlockBytes));
    }
}
