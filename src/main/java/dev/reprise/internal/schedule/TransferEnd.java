package dev.reprise.internal.schedule;

import dev.reprise.internal.wire.WireReader;
import dev.reprise.internal.wire.WireWriter;
import java.util.List;

/**
 * What one side of a transfer tells the other about it. A transfer of no bytes is a signal.
 *
 * @param index its number among all sends, or among all receives, of its rank
 * @param direct whether the other side may access this memory itself: pull the source, or push to the destination
 * @param whole for a receive, whether its operation can take all bytes in one step
 */
record TransferEnd(int index, int round, Area.Kind buffer, long offset, long bytes, boolean direct, boolean whole) {
    private static final List<Area.Kind> BUFFERS = List.of(Area.Kind.values());

    static TransferEnd of(int index, int round, Extent extent, boolean direct, boolean whole) {
        return new TransferEnd(index, round, extent.kind(), extent.offset(), extent.bytes(), direct, whole);
    }

    static TransferEnd read(WireReader in) {
        return new TransferEnd(
                in.getInt(),
                in.getInt(),
                in.getEnum(BUFFERS),
                in.getLong(),
                in.getLong(),
                in.getBoolean(),
                in.getBoolean());
    }

    void write(WireWriter out) {
        out.putInt(index).putInt(round).putEnum(buffer).putLong(offset).putLong(bytes);
        out.putBoolean(direct).putBoolean(whole);
    }

    boolean isSignal() {
        return bytes == 0;
    }

    Place at(int owner) {
        return Place.stream(Area.of(buffer, owner), offset);
    }
}
