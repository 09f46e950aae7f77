package dev.reprise.internal.transport;

import dev.reprise.internal.config.Config;
import dev.reprise.internal.memory.Pool;
import java.net.InetAddress;

/**
 * What a transport is opened with.
 *
 * @param address the one address that a network transport may listen on
 */
public record TransportContext(
        int rank, int size, Config config, InetAddress address, Pool pool, MessageHandler handler) {}
