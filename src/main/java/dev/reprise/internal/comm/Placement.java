package dev.reprise.internal.comm;

import dev.reprise.spi.Topology;

/** Who maps whom in a communicator, as its members agreed when they first made a window. */
public record Placement(Topology topology) {}
