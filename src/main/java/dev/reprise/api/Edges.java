package dev.reprise.api;

import dev.reprise.internal.types.Faces;
import java.util.List;

/**
 * The sends and receives of an {@linkplain Collective#exchange(List, List) exchange}.
 *
 * @param sends what this rank sends; copied
 * @param receives where it receives; copied
 */
public record Edges(List<Edge> sends, List<Edge> receives) {
    /** Keeps the lists as they are now. */
    public Edges {
        sends = sends instanceof Faces ? sends : List.copyOf(sends);
        receives = receives instanceof Faces ? receives : List.copyOf(receives);
    }
}
