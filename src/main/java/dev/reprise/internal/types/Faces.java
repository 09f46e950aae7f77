package dev.reprise.internal.types;

import dev.reprise.api.Edge;
import dev.reprise.api.View;
import java.util.AbstractList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The sends or the receives of a halo, which are cut from the array only when somebody looks at them. Describing the
 * faces of a small block takes several times as long as moving them, and a call that has been compiled before needs
 * only the array and the recipe.
 */
public final class Faces extends AbstractList<Edge> {
    public final View array;

    /** All that the faces depend on but the array. No recipe is the beginning of another. */
    public final int[] recipe;

    private final Supplier<List<Edge>> cutter;

    /** Threads may race to set it, since all find the same immutable list. */
    private @Nullable List<Edge> edges;

    public Faces(View array, int[] recipe, Supplier<List<Edge>> cutter) {
        this.array = array;
        this.recipe = recipe;
        this.cutter = cutter;
    }

    /** A view that has the memory and the type of an edge. This cuts no face. */
    public static View enclosing(List<Edge> edges, int index) {
        return edges instanceof Faces faces ? faces.array : edges.get(index).data();
    }

    @Override
    public Edge get(int index) {
        return edges().get(index);
    }

    @Override
    public int size() {
        return edges().size();
    }

    private List<Edge> edges() {
        List<Edge> known = edges;
        if (known == null) {
            known = List.copyOf(cutter.get());
            edges = known;
        }
        return known;
    }
}
