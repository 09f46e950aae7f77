package dev.reprise.internal.bootstrap;

import dev.reprise.api.DeadlineException;
import dev.reprise.api.MismatchException;
import dev.reprise.api.PeerFailedException;
import dev.reprise.api.RepriseException;
import dev.reprise.internal.wire.WireReader;
import dev.reprise.internal.wire.WireWriter;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/** The answer of the {@link RendezvousServer} to a visitor. All ranks of a gathering get the same. */
record Outcome(byte[] bytes) {
    private enum Kind {
        GATHERED,
        MISMATCH,
        LATE,
        LOST,
        REFUSED,
        NOT_NOW,
        WAIT,
        INVITED
    }

    /** The visitor is to come again, since the job or its server has changed meanwhile. */
    static final Outcome NOT_NOW =
            new Outcome(new WireWriter().putEnum(Kind.NOT_NOW).toBytes());

    /** The job is alive, and knows of the newcomer. Another answer follows. */
    static final Outcome WAIT = new Outcome(new WireWriter().putEnum(Kind.WAIT).toBytes());

    /** The newcomer is to send its bytes for that rank. Another answer follows. */
    static Outcome invited(int rank, int size) {
        return new Outcome(
                new WireWriter().putEnum(Kind.INVITED).putInt(rank).putInt(size).toBytes());
    }

    static Outcome refused(String message) {
        return new Outcome(
                new WireWriter().putEnum(Kind.REFUSED).putString(message).toBytes());
    }

    static Outcome gathered(Collection<byte[]> parts) {
        WireWriter out = new WireWriter().putEnum(Kind.GATHERED).putInt(parts.size());
        parts.forEach(out::putBytes);
        return new Outcome(out.toBytes());
    }

    static Outcome mismatch(String message) {
        return new Outcome(
                new WireWriter().putEnum(Kind.MISMATCH).putString(message).toBytes());
    }

    static Outcome late(String message) {
        return new Outcome(
                new WireWriter().putEnum(Kind.LATE).putString(message).toBytes());
    }

    static Outcome lost(int rank, String message) {
        return new Outcome(new WireWriter()
                .putEnum(Kind.LOST)
                .putInt(rank)
                .putString(message)
                .toBytes());
    }

    boolean is(Outcome other) {
        return Arrays.equals(bytes, other.bytes);
    }

    /** Returns every rank's bytes, or throws what went wrong. */
    List<byte[]> parts() {
        WireReader in = open(Kind.GATHERED);
        return Stream.generate(in::getBytes).limit(in.getInt()).toList();
    }

    /** Returns a newcomer with the rank that it is offered, or throws what went wrong. */
    JoinParams invite(JoinParams newcomer) {
        WireReader in = open(Kind.INVITED);
        return newcomer.as(in.getInt(), in.getInt(), newcomer.deadline());
    }

    private WireReader open(Kind expected) {
        WireReader in = new WireReader(bytes);
        Kind kind = in.getEnum(List.of(Kind.values()));
        if (kind == expected) {
            return in;
        }
        throw switch (kind) {
            case MISMATCH -> new MismatchException(in.getString());
            case LATE -> new DeadlineException(in.getString());
            case LOST -> new PeerFailedException(in.getInt(), in.getString());
            case REFUSED -> new RepriseException(in.getString());
            case NOT_NOW -> new TurnedAway();
            case GATHERED, WAIT, INVITED -> new RepriseException("the rendezvous said " + kind + " out of turn");
        };
    }
}
