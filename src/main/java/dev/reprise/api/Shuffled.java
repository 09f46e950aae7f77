package dev.reprise.api;

import java.lang.foreign.MemorySegment;

/**
 * What a {@linkplain Communicator#shuffle shuffle} brought.
 *
 * @param data native memory of its own, which any thread may use, and which is freed once it is unreachable
 * @param blocks where each rank's part lies in it: packed, in rank order
 */
public record Shuffled(MemorySegment data, Blocks blocks) {}
