package dev.reprise.internal.engine;

import dev.reprise.api.RepriseException;
import dev.reprise.internal.algorithm.Catalog;
import dev.reprise.internal.bootstrap.Launchers;
import dev.reprise.internal.bootstrap.TurnedAway;
import dev.reprise.internal.config.Config;
import dev.reprise.internal.config.Setting;
import dev.reprise.internal.config.Values;
import dev.reprise.internal.memory.Pool;
import dev.reprise.internal.msg.Messenger;
import dev.reprise.internal.net.Encryption;
import dev.reprise.internal.profile.Profiler;
import dev.reprise.internal.transport.Transport;
import dev.reprise.internal.transport.TransportContext;
import dev.reprise.internal.wire.Log;
import dev.reprise.spi.Rendezvous;
import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** A rank that has opened its transports, and becomes an {@link Engine} once it has every rank's entry. */
public final class Joining implements PendingEngine {
    private final Rendezvous rendezvous;
    private final Supplier<Arena> arenas;
    private final Messenger messenger;
    private final TransportContext context;
    private final Catalog catalog;
    private final Encryption encryption;
    private final byte[] pin;
    private Transports transports;
    private boolean over;

    /**
     * @param rendezvous tells where to listen and whom to trust, but need not carry the entries
     * @param arenas gives the owner of each allocation that names none
     */
    public Joining(
            Rendezvous rendezvous,
            int rank,
            int size,
            Config config,
            Function<TransportContext, Transports> opener,
            Supplier<Arena> arenas) {
        this.rendezvous = rendezvous;
        this.arenas = arenas;
        InetAddress address =
                config.optional(Setting.INTERFACE).map(Interfaces::addressOf).orElseGet(rendezvous::localAddress);
        Pool pool = new Pool(
                config.optional(Setting.MEMORY_LIMIT).map(Values::bytes).orElse(Long.MAX_VALUE));
        messenger = new Messenger(rank, size);
        context = new TransportContext(rank, size, config, address, pool, messenger);
        catalog = Catalog.load(config.optional(Setting.RULES).map(Path::of));
        config.optional(Setting.TRACE).map(Path::of).ifPresent(Profiler::prepare);
        encryption = Encryption.of(config);
        pin = Launchers.needsPins(rendezvous) && Launchers.maySpanHosts(rendezvous, address, config)
                ? encryption.pin()
                : new byte[0];
        transports = opener.apply(context);
    }

    /** Tells the other ranks why this one cannot start, so that they do not wait for it. */
    static void reportFailure(Rendezvous rendezvous, Config config, RuntimeException why) {
        int rank = rendezvous.rank();
        int size = rendezvous.size();
        TransportContext context = new TransportContext(
                rank, size, config, InetAddress.getLoopbackAddress(), new Pool(0), new Messenger(rank, size));
        try {
            var _ = rendezvous.allgather(PeerInfo.of(context, List.of(), new byte[0], String.valueOf(why.getMessage()))
                    .toBytes());
        } catch (RepriseException | TurnedAway echo) {
            Log.get().log(System.Logger.Level.DEBUG, "the other ranks have been told", echo);
        }
    }

    @Override
    public byte[] entry() {
        return PeerInfo.of(context, transports.all(), pin, "").toBytes();
    }

    @Override
    public Engine complete(List<byte[]> entries) {
        List<PeerInfo> peers = PeerInfo.readAll(entries, context.rank(), context.size());
        if (Launchers.needsPins(rendezvous)) {
            encryption.requirePins(peers.stream().map(PeerInfo::pin).toList());
        }
        if (PeerInfo.spanHosts(peers)) {
            encryption.spanHosts();
        }
        for (Transport transport : transports.all()) {
            transport.protect(encryption);
            transport.connect(
                    peers.stream().map(info -> info.addressOf(transport)).toList(),
                    Launchers.secretOf(rendezvous, peers.getFirst().secret()));
        }
        transports = transports.withoutSpares(context);
        Engine engine = new Engine(context, messenger, transports, catalog, peers, arenas);
        engine.start();
        over = true;
        return engine;
    }

    @Override
    public void close() {
        if (!over) {
            over = true;
            transports.close(System.nanoTime());
            context.pool().close();
        }
    }
}
