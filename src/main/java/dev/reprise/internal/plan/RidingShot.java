package dev.reprise.internal.plan;

import dev.reprise.api.Collective;
import dev.reprise.internal.comm.Idup;
import dev.reprise.internal.comm.Rider;
import dev.reprise.internal.comm.Services;
import dev.reprise.internal.comm.Signature;
import dev.reprise.internal.control.CallContext;
import dev.reprise.internal.kernel.Copies;
import java.lang.foreign.MemorySegment;

/** A barrier, or an allreduce or broadcast so small that it rides on the opening agreement and needs no plan at all. */
final class RidingShot extends VotingShot {
    private static final long MOST_BYTES = 1024;

    private final long bytes;

    RidingShot(Services services, CallContext channel, CollectiveArgs call, Signature signature) {
        super(services, channel, call, signature);
        bytes = call.layout().blockBytes();
    }

    /** Depends on the signature alone, so ranks that agree go the same way. */
    static boolean suits(CollectiveArgs call) {
        return switch (call.collective().kind()) {
            case BARRIER, ALLREDUCE, BROADCAST ->
                call.leavesEveryChoice() && call.layout().blockBytes() <= MOST_BYTES;
            default -> false;
        };
    }

    @Override
    void decide(Idup complete, long[] rider) {
        channel.close();
        deliver(() -> copyOut(rider));
    }

    @Override
    Rider prepare() {
        boolean reduces = call.collective().kind() == Collective.Kind.ALLREDUCE;
        long[] words = new long[reduces || call.isBroadcastRoot() ? (int) Math.ceilDiv(bytes, Long.BYTES) : 0];
        if (words.length > 0) {
            Copies.copy(call.input().reachable(), 0, MemorySegment.ofArray(words), 0, bytes);
        }
        return new Rider(words, reduces ? this::combine : RidingShot::either);
    }

    private long[] combine(long[] lower, long[] higher) {
        if (bytes > 0) {
            MemorySegment left = MemorySegment.ofArray(lower);
            call.kernel().combine(left, 0, MemorySegment.ofArray(higher), 0, left, 0, bytes);
        }
        return lower;
    }

    private static long[] either(long[] lower, long[] higher) {
        return lower.length > 0 ? lower : higher;
    }

    private void copyOut(long[] words) {
        if (bytes > 0 && !call.isBroadcastRoot()) {
            Copies.copy(MemorySegment.ofArray(words), 0, call.output().reachable(), 0, bytes);
        }
    }
}
