package dev.reprise.internal.bootstrap;

import com.google.common.primitives.Ints;
import dev.reprise.internal.wire.Log;
import dev.reprise.internal.wire.WireReader;
import dev.reprise.internal.wire.WireWriter;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Where newcomers wait at the {@link RendezvousServer}. It passes messages between each of them and the {@link Usher}
 * of the job's leader. It holds nothing that they cannot tell it again, so the job does not depend on its process.
 *
 * <p>A message to or from the leader is a newcomer's number and some bytes. A newcomer's first message is its
 * application, and an empty one says that it has gone. Under the number {@link #SELF} the leader shows that it lives,
 * and the lobby answers.
 */
final class Lobby {
    static final long SELF = 0;
    static final Outcome ALREADY_STARTED = Outcome.refused("the job has already started, and takes no newcomer unless"
            + " both it and the newcomer call Reprise.runElastic");

    /** Under {@link #SELF}, to the leader of the younger of two jobs that claim this rendezvous. */
    private static final byte[] OUTRANKED = {1};

    private static final int MOST_NEWCOMERS = 4096;

    /** After that a newcomer is sent off, since the job may have ended, and it may be needed to found the next. */
    private static final Duration WAIT_FOR_LEADER = Duration.ofSeconds(1);

    private final JoinRegistry registry;
    private final Map<Long, Newcomer> newcomers = new HashMap<>();
    private @Nullable MessageStream leader;
    private long leadersFounding;
    private long lastNumber = SELF;

    private record Newcomer(MessageStream stream, Deadline deadline) {}

    Lobby(JoinRegistry registry) {
        this.registry = registry;
    }

    static byte[] message(long number, byte[] content) {
        return new WireWriter().putLong(number).putBytes(content).toBytes();
    }

    /** The leader's first bytes, and what it sends under {@link #SELF} when they change. */
    static byte[] roster(long foundedAt, Collection<Integer> ranks) {
        return new WireWriter()
                .putLong(foundedAt)
                .putLongs(ranks.stream().mapToLong(rank -> rank).toArray())
                .toBytes();
    }

    boolean hasLeader() {
        return leader != null;
    }

    void enter(MessageStream stream, Hello hello, byte[] part) throws IOException {
        if (hello.rank() == Hello.LEADER) {
            long foundedAt = new WireReader(part).getLong();
            if (leader != null && foundedAt > leadersFounding) {
                dismiss(stream, message(SELF, OUTRANKED));
                return;
            }
            if (leader != null && foundedAt < leadersFounding) {
                tellLeader(SELF, OUTRANKED);
                var _ = serve();
            }
            setMembers(part);
            leadersFounding = foundedAt;
            close(); // What an earlier leader has promised is void, so all apply again.
            leader = stream;
        } else if (newcomers.size() == MOST_NEWCOMERS) {
            dismiss(
                    stream,
                    Outcome.refused(MOST_NEWCOMERS + " newcomers wait for the job already, which is the limit")
                            .bytes());
        } else {
            newcomers.put(++lastNumber, new Newcomer(stream, Deadline.after(WAIT_FOR_LEADER)));
            tellLeader(lastNumber, part);
        }
    }

    /** Passes on what has come. Returns whether the sockets have taken all of it. */
    boolean serve() {
        try {
            hearLeader();
            boolean flushed = serveNewcomers();
            return (leader == null || leader.flush()) && flushed;
        } catch (IOException | IllegalArgumentException e) {
            Log.get().log(System.Logger.Level.DEBUG, "the job's leader has left the rendezvous", e);
            var _ = serveNewcomers(); // Its last words may be for them.
            close();
            return true;
        }
    }

    /** Hangs up on everyone. */
    void close() {
        newcomers.values().forEach(newcomer -> newcomer.stream.close());
        newcomers.clear();
        if (leader != null) {
            leader.close();
            leader = null;
        }
    }

    private boolean serveNewcomers() {
        boolean flushed = true;
        for (Map.Entry<Long, Newcomer> each : Map.copyOf(newcomers).entrySet()) {
            flushed &= serve(each.getKey(), each.getValue());
        }
        return flushed;
    }

    private void hearLeader() throws IOException {
        byte[] bytes;
        while (leader != null && (bytes = leader.receive(Integer.MAX_VALUE)) != null) {
            WireReader in = new WireReader(bytes);
            long number = in.getLong();
            byte[] content = in.getBytes();
            Newcomer addressee = newcomers.get(number);
            if (addressee != null) {
                addressee.stream.send(content);
            } else if (number == SELF && content.length > 0) {
                setMembers(content);
            } else if (number == SELF) {
                tellLeader(SELF, content);
            }
        }
    }

    private boolean serve(long number, Newcomer newcomer) {
        try {
            Outcome refusal = leader == null ? refusalWithoutLeader(newcomer) : null;
            if (refusal == null) {
                byte[] bytes;
                while ((bytes = newcomer.stream.receive(RendezvousServer.MOST_BYTES_OF_A_RANK)) != null) {
                    tellLeader(number, bytes);
                }
                return newcomer.stream.flush();
            }
            dismiss(newcomer.stream, refusal.bytes());
        } catch (IOException e) {
            Log.get().log(System.Logger.Level.DEBUG, "a newcomer has left the rendezvous", e);
            newcomer.stream.close();
        }
        newcomers.remove(number);
        tellLeader(number, new byte[0]);
        return true;
    }

    private @Nullable Outcome refusalWithoutLeader(Newcomer newcomer) {
        if (registry.hasStarted() && !registry.isElastic()) {
            return ALREADY_STARTED;
        } else if (registry.hasLostAll()) {
            return Outcome.refused("all ranks of the job have ended, and its state is lost with them");
        }
        return newcomer.deadline.hasPassed() ? Outcome.NOT_NOW : null;
    }

    /** The socket has room for a short answer, since nothing long has been sent before it. */
    private static void dismiss(MessageStream stream, byte[] answer) throws IOException {
        stream.send(answer);
        stream.flush();
        stream.close();
    }

    private void tellLeader(long number, byte[] content) {
        if (leader != null) {
            leader.send(message(number, content));
        }
    }

    private void setMembers(byte[] roster) {
        WireReader in = new WireReader(roster);
        var _ = in.getLong();
        registry.setMembers(
                Arrays.stream(in.getLongs()).mapToObj(Ints::checkedCast).collect(Collectors.toSet()));
    }
}
