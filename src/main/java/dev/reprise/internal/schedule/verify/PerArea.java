package dev.reprise.internal.schedule.verify;

import dev.reprise.internal.schedule.Area;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A map from areas. Every step looks some up, and the thousands of ports of a large plan hash badly. */
final class PerArea<V> {
    private static final int KINDS = Area.Kind.values().length;

    private final int ranks;
    private final List<@Nullable V> values;

    PerArea(int ranks) {
        this.ranks = ranks;
        this.values = new ArrayList<>(Collections.<@Nullable V>nCopies(ranks * (KINDS + 2 * ranks), null));
    }

    @Nullable
    V get(Area area) {
        return values.get(indexOf(area));
    }

    void put(Area area, V value) {
        values.set(indexOf(area), value);
    }

    private int indexOf(Area area) {
        int column = switch (area.kind()) {
            case INPUT -> 0;
            case OUTPUT -> 1;
            case SCRATCH -> 2;
            case PRIVATE -> 3;
            case PORT -> KINDS + area.partner();
            case SHARED -> KINDS + ranks + area.partner();
        };
        return area.owner() * (KINDS + 2 * ranks) + column;
    }
}
