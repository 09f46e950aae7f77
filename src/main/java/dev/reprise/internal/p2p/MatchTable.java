package dev.reprise.internal.p2p;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Items by source and tag, oldest first. A wildcard is a key like any other here. */
final class MatchTable<T> {
    private List<NodeList<T>> buckets = buckets(8);
    private int size;

    static long key(int source, int tag) {
        return (long) source << 32 | Integer.toUnsignedLong(tag);
    }

    void add(NodeList.Node<T> node, int source, int tag) {
        if (++size > 2 * buckets.size()) {
            grow();
        }
        node.key = key(source, tag);
        bucket(node.key).add(node);
    }

    void remove(NodeList.Node<T> node) {
        bucket(node.key).remove(node);
        size--;
    }

    @Nullable
    T oldest(int source, int tag) {
        long key = key(source, tag);
        return size == 0 ? null : bucket(key).find(key);
    }

    boolean isEmpty() {
        return size == 0;
    }

    /** A copy of all that are under one key, oldest first. */
    List<T> all(int source, int tag) {
        long key = key(source, tag);
        return bucket(key).nodes().stream()
                .filter(node -> node.key == key)
                .map(node -> node.item)
                .toList();
    }

    private NodeList<T> bucket(long key) {
        return buckets.get((int) ((key * 0x9E3779B97F4A7C15L) >>> -Integer.numberOfTrailingZeros(buckets.size())));
    }

    private void grow() {
        List<NodeList<T>> old = buckets;
        buckets = buckets(4 * old.size());
        for (NodeList<T> bucket : old) {
            for (NodeList.Node<T> node : bucket.nodes()) {
                bucket.remove(node);
                bucket(node.key).add(node);
            }
        }
    }

    private static <T> List<NodeList<T>> buckets(int count) {
        return Stream.generate(NodeList<T>::new).limit(count).collect(Collectors.toCollection(ArrayList::new));
    }
}
