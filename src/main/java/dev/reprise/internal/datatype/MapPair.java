package dev.reprise.internal.datatype;

/** The two ends of a copy. The byte at each position of one goes to the same position of the other. */
public record MapPair(Typemap from, Typemap to) {
    /**
     * The same copy, with its positions in an order that suits the cache. If the bytes are packed on the way, both ends
     * must use this order, and so each must know both maps.
     *
     * @param combines whether an operation works on the bytes. It may take several elements at a time, in their order
     */
    public MapPair tiledUnless(boolean combines) {
        LoopNest nest = !combines && from instanceof StridedMap source && to instanceof StridedMap target
                ? LoopNest.of(source, target)
                : null;
        LoopNest tiles = nest == null ? null : nest.tiled();
        return tiles == null || tiles.equals(nest) ? this : new MapPair(tiles.from(), tiles.to());
    }
}
