package dev.reprise.internal.elastic;

import dev.reprise.api.Checkpoint;
import dev.reprise.api.Settings;
import dev.reprise.internal.bootstrap.RendezvousServer;
import dev.reprise.internal.config.Config;
import dev.reprise.internal.config.Setting;
import dev.reprise.internal.wire.Log;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * The whole job waits while a newcomer joins, and in a new JVM most of that time goes into loading and linking code. So
 * a newcomer first runs a small job of its own, on loopback, which holds up nobody.
 */
final class WarmUp {
    /** Enough to take the path of a large message. */
    private static final int STATE_BYTES = 1 << 20;

    private WarmUp() {}

    static void run(Config real) {
        try (RendezvousServer server = RendezvousServer.onLoopback(2)) {
            Settings settings = Settings.defaults()
                    .with(Setting.TOKEN.key(), server.token())
                    .with(Setting.ENCRYPTION.key(), real.text(Setting.ENCRYPTION));
            Executor ownThread = Thread.ofPlatform().daemon().name("reprise-warm-up")::start;
            CompletableFuture<Void> partner = CompletableFuture.runAsync(() -> play(server, 0, settings), ownThread);
            // A process that names its host will need tcp and TLS, and so it does here, since its partner names none.
            play(server, 1, settings.with(Setting.HOST.key(), real.text(Setting.HOST)));
            partner.join();
        } catch (IOException | RuntimeException e) {
            if (!Thread.currentThread().isInterrupted()) {
                Log.get().log(System.Logger.Level.WARNING, "this process could not warm up, and joins as it is", e);
            }
        }
    }

    private static void play(RendezvousServer server, int rank, Settings settings) {
        Checkpoint state = Checkpoint.create().own(MemorySegment.ofArray(new byte[STATE_BYTES]));
        ElasticRank.run(state, Config.of(settings, Map.of(), server.environment(rank)), _ -> state.commit());
    }
}
