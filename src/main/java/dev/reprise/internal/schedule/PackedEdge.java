package dev.reprise.internal.schedule;

/**
 * A send or a receive of an exchange that is not empty, at its place in the packed buffer.
 *
 * @param reachable whether its peer is to read it where it lies
 */
public record PackedEdge(int peer, long offset, long bytes, boolean reachable) {}
