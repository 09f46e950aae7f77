package dev.reprise.internal.bootstrap;

import com.google.common.base.Splitter;
import com.google.common.net.HostAndPort;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.api.DeadlineException;
import dev.reprise.api.RepriseException;
import dev.reprise.internal.config.Values;
import dev.reprise.spi.Rendezvous;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/**
 * The PMI-1 wire protocol of MPICH's {@code mpiexec} and Slurm's {@code srun --mpi=pmi2}: lines of {@code key=value}
 * words, one reply to each request. Ranks put their bytes into the job's key-value store, pass a barrier, and get the
 * others'. Only the job's own processes have a socket to that store.
 */
final class Pmi implements Rendezvous {
    /** Slurm reads a request into 1,024 bytes, whatever it gives as the longest value. */
    private static final int LONGEST_PIECE = 700;

    /** Ends a rank's last piece. It is no digit of Base64. */
    private static final String END = ".";

    private static final Duration REPLY_LIMIT = Duration.ofSeconds(60);

    /** The process manager's end of the conversation. */
    interface Lines {
        void write(String line) throws IOException;

        /** Throws {@link SocketTimeoutException} at the deadline. */
        String read(Deadline deadline) throws IOException;
    }

    private final Lines lines;
    private final int rank;
    private final int size;
    private final Deadline deadline;
    private final String store;
    private final int pieceLength;
    private int gatherings;
    private boolean broken;

    Pmi(int descriptor, int rank, int size, Deadline deadline) {
        this(new InheritedSocket(descriptor), rank, size, deadline);
    }

    Pmi(Lines lines, int rank, int size, Deadline deadline) {
        this.lines = lines;
        this.rank = rank;
        this.size = size;
        this.deadline = deadline;
        try {
            call("init pmi_version=1 pmi_subversion=1");
            pieceLength = Math.clamp(Values.natural(call("get_maxes").field("vallen_max")) - 1, 1, LONGEST_PIECE);
            store = call("get_my_kvsname").field("kvsname");
            // A name is seen at once, unlike a put, so it can show who is missing. Not every manager keeps names.
            ask("publish_name service=" + presence(rank) + " port=here");
        } catch (IOException e) {
            throw new RepriseException(
                    "rank " + rank
                            + " cannot use PMI_FD, which serves one join by the process that the launcher started: "
                            + e.getMessage(),
                    e);
        }
    }

    @Override
    public int rank() {
        return rank;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public List<byte[]> allgather(byte[] mine) {
        broken = true;
        gatherings++;
        try {
            int piece = 0;
            for (String value : Splitter.fixedLength(pieceLength)
                    .split(Base64.getUrlEncoder().withoutPadding().encodeToString(mine) + END)) {
                call("put kvsname=" + store + " key=" + key(rank, piece++) + " value=" + value);
            }
            barrier();
            List<byte[]> all = new ArrayList<>();
            for (int other = 0; other < size; other++) {
                all.add(other == rank ? mine : get(other));
            }
            broken = false;
            return all;
        } catch (IOException e) {
            throw new RepriseException("rank " + rank + " cannot join through PMI: " + e.getMessage(), e);
        }
    }

    /** The manager answers a process's id with the job's size, its rank and a debug level, a line each. */
    static Pmi atPort(HostAndPort address, int id, Deadline deadline) {
        try {
            Lines lines = new PmiPort(address, deadline);
            lines.write("cmd=initack pmiid=" + id);
            new Reply(lines.read(deadline)).check("initack");
            Reply facts = new Reply(lines.read(deadline) + " " + lines.read(deadline) + " " + lines.read(deadline));
            return new Pmi(lines, Values.natural(facts.field("rank")), Values.natural(facts.field("size")), deadline);
        } catch (IOException e) {
            throw new RepriseException("cannot join through PMI_PORT " + address + ": " + e.getMessage(), e);
        }
    }

    /** Without this, the manager would take the process's normal exit for a crash. After a failure, it should. */
    @Override
    public void close() {
        if (!broken) {
            broken = true;
            try {
                call("finalize");
            } catch (IOException e) {
                throw new RepriseException("rank " + rank + " cannot take leave of PMI: " + e.getMessage(), e);
            }
        }
    }

    private void barrier() throws IOException {
        lines.write("cmd=barrier_in");
        try {
            new Reply(lines.read(deadline)).check("barrier_in");
        } catch (SocketTimeoutException e) {
            BitSet present = new BitSet();
            for (int other = 0; other < size; other++) {
                present.set(
                        other,
                        ask("lookup_name service=" + presence(other)).line().contains("port=here"));
            }
            boolean known = present.get(rank) && present.cardinality() < size;
            throw new DeadlineException(
                    known
                            ? JoinRegistry.absence(size, other -> !present.get(other))
                            : JoinRegistry.absenceOfSome(size));
        }
    }

    private byte[] get(int other) throws IOException {
        StringBuilder text = new StringBuilder();
        for (int piece = 0; text.indexOf(END) < 0; piece++) {
            text.append(
                    call("get kvsname=" + store + " key=" + key(other, piece)).field("value"));
        }
        return Base64.getUrlDecoder().decode(text.substring(0, text.length() - END.length()));
    }

    private String key(int owner, int piece) {
        return "reprise-" + gatherings + "-" + owner + "-" + piece;
    }

    private String presence(int owner) {
        return "reprise-" + store + "-" + owner;
    }

    @CanIgnoreReturnValue
    private Reply call(String request) throws IOException {
        Reply reply = ask(request);
        reply.check(Splitter.on(' ').splitToList(request).getFirst()); // The rest may hold the job's secret.
        return reply;
    }

    @CanIgnoreReturnValue
    private Reply ask(String request) throws IOException {
        lines.write("cmd=" + request);
        Reply reply;
        do {
            reply = new Reply(lines.read(Deadline.after(REPLY_LIMIT)));
        } while (reply.field("cmd").equals("barrier_out")); // The end of a barrier that this rank has given up on.
        return reply;
    }

    private record Reply(String line) {
        String field(String name) throws ProtocolException {
            return find(name).orElseThrow(() -> new ProtocolException("a reply has no '" + name + "'"));
        }

        void check(String command) throws ProtocolException {
            String code = find("rc").orElse("0");
            if (!code.equals("0")) {
                throw new ProtocolException("'" + command + "' failed with code " + code
                        + find("msg").map(message -> " (" + message + ")").orElse(""));
            }
        }

        private Optional<String> find(String name) {
            return Splitter.on(' ')
                    .splitToStream(line)
                    .filter(word -> word.startsWith(name + "="))
                    .map(word -> word.substring(name.length() + 1))
                    .findFirst();
        }
    }
}
