package dev.reprise.internal.bootstrap;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.net.HostAndPort;
import com.google.common.primitives.Bytes;
import dev.reprise.internal.config.Config;
import dev.reprise.internal.config.Setting;
import dev.reprise.internal.config.Values;
import dev.reprise.internal.net.Encryption;
import dev.reprise.spi.Rendezvous;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds out who started this process, and how to meet the other ranks there. */
public final class Launchers {
    /** Marks the address of a server that {@code reprise run} keeps, so that rank 0 opens none. */
    static final String KEPT_BY_LAUNCHER = "run@";

    private static final int LAST_PORT = 65535;

    // Whoever sees a handshake can test guesses of the token, as fast as their computers allow.
    private static final int SHORTEST_TOKEN = 16;
    private static final int FEWEST_TOKEN_SYMBOLS = 4;
    private static final String HOW_TO_MAKE_A_TOKEN = "give every rank the same random secret, in a file that "
            + Setting.TOKEN_FILE.variable() + " names: 'openssl rand -hex 32' prints one";

    private static final List<String> RANK_VARIABLES = List.of("PMI_RANK", "OMPI_COMM_WORLD_RANK", "SLURM_PROCID");
    private static final List<String> SIZE_VARIABLES =
            List.of("PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS");

    /** Kubernetes gives this variable to each pod of an Indexed Job. */
    private static final String POD_INDEX = "JOB_COMPLETION_INDEX";

    /** Counts of ranks, in the job or on the host, from launchers that may offer no way to meet. */
    private static final List<String> OTHER_COUNTS =
            List.of("MPI_LOCALNRANKS", "MV2_COMM_WORLD_SIZE", "PALS_LOCAL_SIZE", "FLUX_JOB_SIZE", "JSM_NAMESPACE_SIZE");

    private static final List<String> OTHER_RANKS = List.of("PMI_ID", "PMI_RANK", "PALS_RANKID", "ALPS_APP_PE");

    private final Config config;
    private final Map<String, String> environment;
    private final Deadline deadline;

    private Launchers(Config config, Map<String, String> environment) {
        this.config = config;
        this.environment = environment;
        deadline = Deadline.after(config.duration(Setting.JOIN_TIMEOUT));
    }

    /** The rendezvous of this process's launcher, or a world of one if it has none. */
    public static Rendezvous detect(Config config) {
        return detect(config, System.getenv());
    }

    /**
     * The way into an elastic job, unless this process has a launcher that cannot bring newcomers.
     *
     * @param state describes the checkpoint, in a few hundred characters at most
     */
    public static Optional<Entrance> entrance(Config config, String state) {
        Launchers launchers = new Launchers(config, System.getenv());
        return config.optional(Setting.RENDEZVOUS).map(text -> {
            JoinParams params = launchers.params(text, launchers.hasRank(), state);
            return new Entrance(
                    new RendezvousClient(params, serverAt(text), text.startsWith(KEPT_BY_LAUNCHER)), params, config);
        });
    }

    /**
     * Keeps rank 0's server open after the join, to tell a process that is started by hand that it is too late. Returns
     * what closes it.
     */
    public static Runnable keepServer(Rendezvous rendezvous, Config config) {
        return rendezvous instanceof RendezvousClient client && config.isGiven(Setting.RENDEZVOUS)
                ? client.keepServer()
                : () -> {};
    }

    /**
     * The job's secret, given what rank 0 has drawn. Inside a host our rendezvous is not encrypted, so its token goes
     * in too.
     */
    public static byte[] secretOf(Rendezvous rendezvous, byte[] drawn) {
        return rendezvous instanceof RendezvousClient client ? Bytes.concat(drawn, client.token()) : drawn;
    }

    /** Whether the job's whole secret passes through someone else's hands, so that it cannot vouch for a rank's key. */
    public static boolean needsPins(Rendezvous rendezvous) {
        return !(rendezvous instanceof RendezvousClient);
    }

    /** What a rank that listens at {@code address} can tell before the exchange, which may be the only one. */
    public static boolean maySpanHosts(Rendezvous rendezvous, InetAddress address, Config config) {
        boolean outward = rendezvous instanceof AddressResolvingRendezvous manager
                ? manager.spansHosts()
                : !address.isLoopbackAddress();
        return rendezvous.size() > 1 && (outward || config.isGiven(Setting.HOST));
    }

    static Rendezvous detect(Config config, Map<String, String> environment) {
        return new Launchers(config, environment).choose();
    }

    /** Launchers nest, so the innermost comes first: torchrun is often started by srun, never the other way round. */
    private Rendezvous choose() {
        Optional<String> address = config.optional(Setting.RENDEZVOUS);
        if (address.isPresent()) {
            return meetAt(address.get());
        }
        if (config.optional(Setting.RANK).isEmpty()
                && config.optional(Setting.SIZE).isEmpty()) {
            if (has("TORCHELASTIC_RUN_ID")) {
                return torch();
            }
            // Open MPI closes the descriptors of an outer launcher, so on a tie its own variable decides.
            List<String> managers = has("OMPI_COMM_WORLD_RANK")
                    ? List.of("PMIX_RANK", "PMI_FD", "PMI_PORT")
                    : List.of("PMI_FD", "PMI_PORT", "PMIX_RANK");
            Optional<String> manager = Lineage.innermost(managers, environment);
            if (manager.isPresent()) {
                return AddressResolvingRendezvous.of(connect(manager.get()));
            }
        }
        if (has("MASTER_ADDR") && find(Setting.SIZE, SIZE_VARIABLES).isPresent()) {
            return torch();
        }
        return alone();
    }

    private Rendezvous connect(String variable) {
        return switch (variable) {
            case "PMI_FD" -> new Pmi(number("PMI_FD"), number("PMI_RANK"), number("PMI_SIZE"), deadline);
            case "PMI_PORT" ->
                Pmi.atPort(address(variable, environment.getOrDefault(variable, "")), number("PMI_ID"), deadline);
            default -> new Pmix(PmixLibrary.load(), deadline);
        };
    }

    /** Several processes that each believed itself the whole job would give wrong results without a word. */
    private Rendezvous alone() {
        String advice =
                "but has no way to find the others: set %s, use 'srun --mpi=pmi2' under Slurm, or set %s=1 to run alone"
                        .formatted(Setting.RENDEZVOUS.variable(), Setting.SIZE.variable());
        Optional<Integer> size = find(Setting.SIZE, SIZE_VARIABLES);
        checkArgument(size.orElse(1) == 1, "this process is one of %s, %s", size.orElse(1), advice);
        if (size.isEmpty()) {
            Stream.concat(
                            OTHER_COUNTS.stream().filter(name -> has(name) && number(name) > 1),
                            OTHER_RANKS.stream().filter(name -> has(name) && number(name) > 0))
                    .forEach(name -> {
                        throw new IllegalArgumentException(
                                "this process is one of several (%s is %s), %s".formatted(name, number(name), advice));
                    });
        }
        if (config.optional(Setting.RANK).isPresent()) {
            rank(1);
        }
        return new SingletonRendezvous();
    }

    private Rendezvous meetAt(String text) {
        boolean kept = text.startsWith(KEPT_BY_LAUNCHER);
        HostAndPort address = serverAt(text);
        if (!hasRank() && config.secret(Setting.TOKEN).isPresent()) {
            new RendezvousClient(params(text, false, ""), address, kept).requireNoJob();
        }
        return RendezvousClient.at(params(text, true, ""), address, kept);
    }

    private static HostAndPort serverAt(String text) {
        return address(
                Setting.RENDEZVOUS.variable(),
                text.substring(text.startsWith(KEPT_BY_LAUNCHER) ? KEPT_BY_LAUNCHER.length() : 0));
    }

    private Rendezvous torch() {
        int size = require(Setting.SIZE, SIZE_VARIABLES);
        if (size == 1) {
            return new SingletonRendezvous();
        }
        int port = number("MASTER_PORT");
        boolean oneHost = has("LOCAL_WORLD_SIZE") && number("LOCAL_WORLD_SIZE") == size;
        if (oneHost && has("TORCHELASTIC_RUN_ID")) {
            String job = Stream.of("TORCHELASTIC_RUN_ID", "TORCHELASTIC_RESTART_COUNT", "MASTER_ADDR", "MASTER_PORT")
                            .map(environment::get)
                            .toList()
                    + Addresses.networkIdentity();
            return RendezvousClient.atFile(rank(size), size, AddressFile.of(job), deadline);
        }
        if ("True".equalsIgnoreCase(environment.get("TORCHELASTIC_USE_AGENT_STORE"))) {
            port += port < LAST_PORT ? 1 : -1; // torchrun's own store holds that one.
        }
        String host = oneHost
                ? "localhost"
                : environment.getOrDefault("MASTER_ADDR", "").strip();
        String bracketed = host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host;
        return RendezvousClient.at(
                params("", true, ""), address("MASTER_ADDR and MASTER_PORT", bracketed + ":" + port), false);
    }

    /** A rank that names its host cannot know yet whether rank 0 names the same, so it takes the two to differ. */
    private Encryption encryption() {
        Encryption encryption = Encryption.of(config);
        if (config.isGiven(Setting.HOST)) {
            encryption.spanHosts();
        }
        return encryption;
    }

    private boolean hasRank() {
        return find(Setting.RANK, RANK_VARIABLES).isPresent() || has(POD_INDEX);
    }

    private JoinParams params(String rendezvous, boolean ranked, String state) {
        Encryption encryption = rendezvous.startsWith(KEPT_BY_LAUNCHER) ? Encryption.none() : encryption();
        int size = ranked ? require(Setting.SIZE, SIZE_VARIABLES) : 0;
        int rank = ranked ? rank(size) : Hello.NEWCOMER;
        String token = config.secret(Setting.TOKEN)
                .orElseThrow(() -> new IllegalArgumentException("the job has no token; " + HOW_TO_MAKE_A_TOKEN));
        checkArgument(
                token.length() >= SHORTEST_TOKEN && token.chars().distinct().count() >= FEWEST_TOKEN_SYMBOLS,
                "the token could be guessed: it needs at least %s characters, %s of them different; %s",
                SHORTEST_TOKEN,
                FEWEST_TOKEN_SYMBOLS,
                HOW_TO_MAKE_A_TOKEN);
        return new JoinParams(rank, size, token, encryption, deadline, state);
    }

    private int rank(int size) {
        // A pod's index comes last, since another launcher may start several ranks inside that pod.
        int rank = has(POD_INDEX)
                ? find(Setting.RANK, RANK_VARIABLES).orElseGet(() -> number(POD_INDEX))
                : require(Setting.RANK, RANK_VARIABLES);
        checkArgument(
                rank < size, "this process has rank %s, but a job of size %s has ranks below %s", rank, size, size);
        return rank;
    }

    private int require(Setting setting, List<String> otherNames) {
        return find(setting, otherNames)
                .orElseThrow(() -> new IllegalArgumentException(setting.variable() + " is not set"));
    }

    /** The setting, else the variable that users and torchrun set, else the innermost launcher's. */
    private Optional<Integer> find(Setting setting, List<String> otherNames) {
        return config.optional(setting)
                .map(Values::natural)
                .or(() -> Optional.of(setting == Setting.RANK ? "RANK" : "WORLD_SIZE")
                        .filter(this::has)
                        .or(() -> Lineage.innermost(otherNames, environment))
                        .map(this::number));
    }

    private boolean has(String variable) {
        return !environment.getOrDefault(variable, "").isBlank();
    }

    private int number(String variable) {
        checkArgument(has(variable), "%s is not set", variable);
        try {
            return Values.natural(environment.getOrDefault(variable, ""));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(variable + ": " + e.getMessage(), e);
        }
    }

    private static HostAndPort address(String source, String text) {
        try {
            HostAndPort address = HostAndPort.fromString(text);
            checkArgument(!address.getHost().isEmpty() && address.getPortOrDefault(0) > 0);
            return address;
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    source + ": '" + text + "' is not a host and port such as node0:29400", e);
        }
    }
}
