package dev.reprise.internal.control;

import dev.reprise.internal.wire.WireReader;
import dev.reprise.internal.wire.WireWriter;
import java.util.ArrayList;
import java.util.List;

/** The vote that makes an {@link Agreement} an allgather: every rank's bytes, in rank order. */
public record AllgatherVote(List<byte[]> parts) implements Vote<AllgatherVote> {
    public static Agreement<AllgatherVote> allgather(CallContext channel, int tag, byte[] mine) {
        return new Agreement<>(channel, tag, new AllgatherVote(List.of(mine)), AllgatherVote::read);
    }

    /** An agreement on nothing but that every rank has got this far. */
    public static Agreement<AllgatherVote> barrier(CallContext channel, int tag) {
        return new Agreement<>(channel, tag, new AllgatherVote(List.of()), AllgatherVote::read);
    }

    private static AllgatherVote read(WireReader in) {
        List<byte[]> parts = new ArrayList<>();
        for (int count = in.getInt(); count > 0; count--) {
            parts.add(in.getBytes());
        }
        return new AllgatherVote(parts);
    }

    @Override
    public void write(WireWriter out) {
        out.putInt(parts.size());
        parts.forEach(out::putBytes);
    }

    @Override
    public AllgatherVote merge(AllgatherVote higher) {
        List<byte[]> all = new ArrayList<>(parts);
        all.addAll(higher.parts);
        return new AllgatherVote(all);
    }
}
