package dev.reprise.internal.comm;

import dev.reprise.internal.config.Config;
import dev.reprise.internal.control.Control;
import dev.reprise.internal.memory.Pool;
import dev.reprise.internal.profile.Profiler;
import dev.reprise.internal.progress.Progress;
import dev.reprise.internal.transport.Transport;
import java.util.List;

/**
 * What all work on one rank shares.
 *
 * @param transports those that may carry data
 */
public record Services(
        Config config,
        Progress progress,
        Control control,
        Waiter waiter,
        Pool pool,
        Profiler profiler,
        List<Transport> transports,
        JobLayout layout) {}
