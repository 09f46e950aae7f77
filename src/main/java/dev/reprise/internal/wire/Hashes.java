package dev.reprise.internal.wire;

/** A fast 64-bit hash that is the same on every rank. It guards against accidents, not attacks. */
public final class Hashes {
    private Hashes() {}

    /** Folds one more value into a hash, with the finaliser of SplitMix64. */
    public static long mix(long hash, long value) {
        long z = (Long.rotateLeft(hash, 23) ^ value) + hash + 0x9E3779B97F4A7C15L;
        z = (z ^ (z >>> 30)) * 0xBF58476D1CE4E5B9L;
        z = (z ^ (z >>> 27)) * 0x94D049BB133111EBL;
        return z ^ (z >>> 31);
    }

    /** What a sender adds to a balance and its receiver takes off, so that the sum is 0 if all pairs agree. */
    public static long ofTransfer(int source, int destination, long bytes) {
        return bytes == 0 ? 0 : mix((long) source << 32 | destination, bytes * 0x9E3779B97F4A7C15L);
    }
}
