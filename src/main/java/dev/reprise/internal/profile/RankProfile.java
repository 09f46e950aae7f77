package dev.reprise.internal.profile;

import dev.reprise.internal.wire.WireReader;
import dev.reprise.internal.wire.WireWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * One rank's share of the {@link ProfileTable}.
 *
 * @param finished false if the rank was still at work when it was asked
 * @param nanos how long it had been in the job
 */
public record RankProfile(boolean finished, long nanos, List<Row> rows) {
    /** The figures of one {@link Tally}. */
    public record Row(String name, long calls, long bytes, long nanos, long waitingNanos, Map<Integer, Long> awaited) {}

    public WireWriter write(WireWriter out) {
        out.putBoolean(finished).putLong(nanos).putInt(rows.size());
        for (Row row : rows) {
            out.putString(row.name).putLong(row.calls).putLong(row.bytes);
            out.putLong(row.nanos).putLong(row.waitingNanos).putInt(row.awaited.size());
            row.awaited.forEach((rank, waited) -> out.putInt(rank).putLong(waited));
        }
        return out;
    }

    public static RankProfile read(WireReader in) {
        RankProfile profile = new RankProfile(in.getBoolean(), in.getLong(), new ArrayList<>());
        for (int rows = in.getInt(); rows > 0; rows--) {
            Row row = new Row(in.getString(), in.getLong(), in.getLong(), in.getLong(), in.getLong(), new HashMap<>());
            for (int ranks = in.getInt(); ranks > 0; ranks--) {
                row.awaited.put(in.getInt(), in.getLong());
            }
            profile.rows.add(row);
        }
        return profile;
    }
}
