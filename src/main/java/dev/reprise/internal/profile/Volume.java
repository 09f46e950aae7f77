package dev.reprise.internal.profile;

import dev.reprise.api.Collective;
import dev.reprise.api.Edge;
import dev.reprise.api.Edges;
import java.util.List;

/** How many bytes a collective is said to have. */
public final class Volume {
    private Volume() {}

    /** The larger of what this rank sends and receives. An exchange has its data in its edges. */
    public static long of(Collective collective) {
        Edges edges = collective.edges().orElse(null);
        return edges == null
                ? Math.max(collective.send().byteSize(), collective.recv().byteSize())
                : Math.max(of(edges.sends()), of(edges.receives()));
    }

    private static long of(List<Edge> edges) {
        long bytes = 0;
        for (Edge edge : edges) {
            bytes += edge.data().byteSize();
        }
        return bytes;
    }
}
