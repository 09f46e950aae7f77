package dev.reprise.internal.p2p;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A doubly linked list of nodes that their items own, so that adding and removing allocate nothing. */
final class NodeList<T> {
    private @Nullable Node<T> first;
    private @Nullable Node<T> last;
    private int size;

    /** In one list at a time. */
    static final class Node<T> {
        final T item;
        long key;
        private @Nullable Node<T> previous;
        private @Nullable Node<T> next;

        Node(T item) {
            this.item = item;
        }
    }

    void add(Node<T> node) {
        node.previous = last;
        if (last == null) {
            first = node;
        } else {
            last.next = node;
        }
        last = node;
        size++;
    }

    void remove(Node<T> node) {
        if (node.previous == null) {
            first = node.next;
        } else {
            node.previous.next = node.next;
        }
        if (node.next == null) {
            last = node.previous;
        } else {
            node.next.previous = node.previous;
        }
        node.previous = null;
        node.next = null;
        size--;
    }

    /** The oldest item whose node has a key. */
    @Nullable
    T find(long key) {
        for (Node<T> node = first; node != null; node = node.next) {
            if (node.key == key) {
                return node.item;
            }
        }
        return null;
    }

    int size() {
        return size;
    }

    /** A copy, oldest first. */
    List<Node<T>> nodes() {
        return Stream.iterate(first, Objects::nonNull, node -> node.next).toList();
    }

    List<T> items() {
        return nodes().stream().map(node -> node.item).toList();
    }
}
