package dev.reprise.api;

import java.lang.foreign.MemorySegment;

/**
 * A message of a length that its receiver did not have to know.
 *
 * @param source the sender's rank in the communicator
 * @param tag the tag that it gave
 * @param data native memory of its own, which any thread may use, and which is freed once it is unreachable
 */
public record Message(int source, int tag, MemorySegment data) {}
