package dev.reprise.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.api.RankProgram;
import dev.reprise.api.Settings;
import dev.reprise.internal.config.Config;
import dev.reprise.internal.engine.LocalJob;
import dev.reprise.internal.engine.Transports;
import dev.reprise.internal.transport.Transport;
import dev.reprise.internal.transport.TransportContext;
import dev.reprise.internal.transport.shm.ShmTransport;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Runs ranks as threads, over any link. */
public final class Job {
    private final int ranks;
    private Link link = Link.SHM;
    private long seed = 1;
    private Settings settings = Settings.defaults();
    private final Map<Integer, Map<String, String>> settingsOfRank = new HashMap<>();
    private Function<TransportContext, ? extends Transport> custom;

    private Job(int ranks) {
        this.ranks = ranks;
    }

    public static Job of(int ranks) {
        return new Job(ranks);
    }

    /** A missing link skips the test here, since a test that expects {@link #run} to throw would catch the skip. */
    public Job over(Link carrier) {
        if (carrier == Link.UCX) {
            Ucx.assumeAvailable();
        }
        link = carrier;
        return this;
    }

    public Job seed(long value) {
        seed = value;
        return this;
    }

    public Job with(String name, String value) {
        settings = settings.with(name, value);
        return this;
    }

    /** A setting for one rank alone. */
    public Job with(int rank, String name, String value) {
        settingsOfRank.computeIfAbsent(rank, _ -> new HashMap<>()).put(name, value);
        return this;
    }

    /** Puts all data on a transport of the test's own. Control goes by shm. */
    public Job through(Function<TransportContext, ? extends Transport> transport) {
        custom = transport;
        return this;
    }

    public void run(RankProgram program) {
        if (custom == null && link == Link.CHAOS) {
            ChaosNetwork network = new ChaosNetwork(seed);
            LocalJob.run(ranks, this::config, context -> beside(context, network.open(context)), program);
            assertThat(network.violations())
                    .as("breaches of the transport contract")
                    .isEmpty();
        } else if (custom == null) {
            LocalJob.run(ranks, this::config, Transports::open, program);
        } else {
            LocalJob.run(ranks, this::config, context -> beside(context, custom.apply(context)), program);
        }
    }

    private static Transports beside(TransportContext context, Transport data) {
        return new Transports(List.of(data), List.of(new ShmTransport(context)));
    }

    private Config config(int rank) {
        Settings own = Settings.defaults().with("transports", link.transports());
        if (link == Link.MIXED) {
            own = own.with("host", "host-" + rank / 2);
        }
        for (Map<String, String> overrides : List.of(settings.asMap(), settingsOfRank.getOrDefault(rank, Map.of()))) {
            for (Map.Entry<String, String> setting : overrides.entrySet()) {
                own = own.with(setting.getKey(), setting.getValue());
            }
        }
        return Config.of(own);
    }
}
