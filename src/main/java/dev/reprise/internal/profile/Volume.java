package dev.reprise.internal.profile;

import dev.reprise.api.Collective;
import dev.reprise.api.Edge;
import dev.reprise.api.Edges;
import dev.reprise.api.View;
import java.util.List;

/** How many bytes a collective is said to have. */
public final class Volume {
    private Volume() {}

    /** The larger of what this rank sends and receives. Its data may be in edges or tensors. */
    public static long of(Collective collective) {
        if (collective.tensors().isPresent()) {
            long bytes = 0;
            List<View> tensors = collective.tensors().get();
            for (int i = 0; i < tensors.size(); i++) {
                bytes += tensors.get(i).byteSize();
            }
            return bytes;
        }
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
