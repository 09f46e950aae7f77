package dev.reprise.internal.bootstrap;

import dev.reprise.api.DeadlineException;
import dev.reprise.api.MismatchException;
import dev.reprise.api.PeerFailedException;
import dev.reprise.internal.wire.WireReader;
import dev.reprise.internal.wire.WireWriter;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/** How a gathering at the {@link RendezvousServer} ended. Every rank gets the same. */
record Outcome(byte[] bytes) {
    private enum Kind {
        GATHERED,
        MISMATCH,
        LATE,
        LOST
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

    /** Returns every rank's bytes, or throws what went wrong. */
    List<byte[]> parts() {
        WireReader in = new WireReader(bytes);
        return switch (in.getEnum(List.of(Kind.values()))) {
            case GATHERED -> Stream.generate(in::getBytes).limit(in.getInt()).toList();
            case MISMATCH -> throw new MismatchException(in.getString());
            case LATE -> throw new DeadlineException(in.getString());
            case LOST -> throw new PeerFailedException(in.getInt(), in.getString());
        };
    }
}
