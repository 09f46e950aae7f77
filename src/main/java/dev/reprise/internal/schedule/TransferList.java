package dev.reprise.internal.schedule;

import dev.reprise.internal.wire.WireReader;
import dev.reprise.internal.wire.WireWriter;
import java.util.ArrayList;
import java.util.List;

/** One rank's ends of its transfers with one peer in one phase, in the order in which they pair up. */
record TransferList(List<TransferEnd> sends, List<TransferEnd> receives) {
    static final TransferList NONE = new TransferList(List.of(), List.of());

    static TransferList read(WireReader in) {
        return new TransferList(readEnds(in), readEnds(in));
    }

    void write(WireWriter out) {
        write(sends, out);
        write(receives, out);
    }

    /** Throws unless each of these sends meets a receive of its size in the receiver's offer. */
    void checkSendsMeet(TransferList other, int sender, int receiver) {
        for (int n = 0; n < Math.max(sends.size(), other.receives.size()); n++) {
            if (bytesOf(sends, n) != bytesOf(other.receives, n)) {
                throw new IllegalArgumentException("in transfer " + (n + 1) + " between them, rank " + sender
                        + " sends " + describe(bytesOf(sends, n)) + " but rank " + receiver + " expects "
                        + describe(bytesOf(other.receives, n)));
            }
        }
    }

    private static long bytesOf(List<TransferEnd> ends, int n) {
        return n < ends.size() ? ends.get(n).bytes() : -1;
    }

    private static String describe(long bytes) {
        if (bytes > 0) {
            return bytes + " bytes";
        }
        return bytes == 0 ? "a signal" : "nothing";
    }

    private static List<TransferEnd> readEnds(WireReader in) {
        List<TransferEnd> ends = new ArrayList<>();
        for (int left = in.getInt(); left > 0; left--) {
            ends.add(TransferEnd.read(in));
        }
        return ends;
    }

    private static void write(List<TransferEnd> ends, WireWriter out) {
        out.putInt(ends.size());
        for (TransferEnd end : ends) {
            end.write(out);
        }
    }
}
