package dev.reprise.internal.elastic;

import dev.reprise.internal.wire.WireReader;
import dev.reprise.internal.wire.WireWriter;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a member tells all others in a {@link Census}.
 *
 * @param failure what went wrong, if its status tells of a failure
 * @param state describes its checkpoint
 * @param origin the rank with which its process was started
 * @param foundedAt when the job began, by the wall clock, as far as it knows
 * @param generations those that it holds, oldest first
 * @param applicants the origins of the processes that wait to join, which only the leader knows
 * @param late whether it has waited for replacements as long as it may
 */
record Report(
        Status status,
        String failure,
        String state,
        int origin,
        long foundedAt,
        List<Generation> generations,
        List<Integer> applicants,
        boolean late) {
    /** Where a member's program stands. */
    enum Status {
        /** It has to be run. */
        READY,
        RETURNED,
        /** It threw a {@code PeerException}, which is its own failure unless the members have changed. */
        DISTURBED,
        /** The member has seen that the program has returned on all ranks. */
        FINISHED,
        /** The job must end, for a reason that the member has met or heard of. */
        FAILED
    }

    /**
     * One saved copy of the state.
     *
     * @param number rises with each commit and each recovery; generation 0 is the memory with which the job began
     * @param wards the other ranks whose own state it includes
     */
    record Generation(long number, long step, List<Integer> wards) {}

    byte[] toBytes() {
        WireWriter out = new WireWriter().putEnum(status).putString(failure).putString(state);
        out.putInt(origin).putLong(foundedAt).putInt(generations.size());
        generations.forEach(each -> out.putLong(each.number).putLong(each.step).putLongs(widen(each.wards)));
        return out.putLongs(widen(applicants)).putBoolean(late).toBytes();
    }

    static Report from(byte[] bytes) {
        WireReader in = new WireReader(bytes);
        return new Report(
                in.getEnum(List.of(Status.values())),
                in.getString(),
                in.getString(),
                in.getInt(),
                in.getLong(),
                Stream.generate(() -> new Generation(in.getLong(), in.getLong(), narrow(in.getLongs())))
                        .limit(in.getInt())
                        .toList(),
                narrow(in.getLongs()),
                in.getBoolean());
    }

    private static long[] widen(List<Integer> ranks) {
        return ranks.stream().mapToLong(rank -> rank).toArray();
    }

    private static List<Integer> narrow(long[] ranks) {
        return Arrays.stream(ranks).mapToObj(Math::toIntExact).toList();
    }
}
