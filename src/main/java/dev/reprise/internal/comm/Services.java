package dev.reprise.internal.comm;

import dev.reprise.internal.config.Config;
import dev.reprise.internal.control.Control;
import dev.reprise.internal.memory.Pool;
import dev.reprise.internal.msg.Send;
import dev.reprise.internal.msg.ShortPath;
import dev.reprise.internal.profile.Profiler;
import dev.reprise.internal.progress.Progress;
import dev.reprise.internal.transport.Transport;
import java.util.List;
import org.jspecify.annotations.Nullable;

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
        JobLayout layout) {
    /** Begins a send, under the lock. One that throws, for lack of memory, is half made, so the rank fails. */
    public void post(int worldRank, Send send) {
        try {
            control.messenger().post(worldRank, send);
        } catch (RuntimeException | Error e) {
            progress.breakDown(e);
            throw e;
        }
    }

    public @Nullable ShortPath shortPath(int worldRank) {
        return control.messenger().shortPath(worldRank);
    }
}
