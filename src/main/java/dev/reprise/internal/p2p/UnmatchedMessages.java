package dev.reprise.internal.p2p;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.api.Communicator;
import dev.reprise.internal.msg.Envelope;
import dev.reprise.internal.wire.Failure;
import java.util.ArrayDeque;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Messages that no receive has asked for. Each is listed under all four patterns that fit it. */
final class UnmatchedMessages {
    private static final int MOST_SPARE = 64;
    private static final int MOST_DESCRIBED = 4;

    private final MatchTable<Entry> table = new MatchTable<>();
    private final ArrayDeque<Entry> spare = new ArrayDeque<>();

    private final class Entry implements Envelope.Holder {
        final NodeList.Node<Entry> exact = new NodeList.Node<>(this);
        final NodeList.Node<Entry> anySource = new NodeList.Node<>(this);
        final NodeList.Node<Entry> anyTag = new NodeList.Node<>(this);
        final NodeList.Node<Entry> anyAtAll = new NodeList.Node<>(this);

        @Nullable
        Envelope envelope;

        @Override
        public void onWithdrawn(Envelope withdrawn) {
            remove(this);
        }
    }

    void add(Envelope envelope) {
        Entry entry = spare.isEmpty() ? new Entry() : spare.pop();
        entry.envelope = envelope;
        envelope.keep(entry);
        int tag = (int) envelope.tag;
        table.add(entry.exact, envelope.source, tag);
        table.add(entry.anySource, Communicator.ANY_SOURCE, tag);
        table.add(entry.anyTag, envelope.source, Communicator.ANY_TAG);
        table.add(entry.anyAtAll, Communicator.ANY_SOURCE, Communicator.ANY_TAG);
    }

    /** The oldest that fits. It stays here. */
    @Nullable
    Envelope peek(int source, int tag) {
        Entry entry = table.oldest(source, tag);
        return entry == null ? null : entry.envelope;
    }

    @Nullable
    Envelope take(int source, int tag) {
        Entry entry = table.oldest(source, tag);
        return entry == null ? null : remove(entry);
    }

    void refuseAll(Failure cause) {
        all().forEach(entry -> remove(entry).refuse(cause));
    }

    /** For stall reports. */
    String describe() {
        List<Entry> all = all();
        if (all.isEmpty()) {
            return "no message unmatched";
        }
        return all.stream()
                .limit(MOST_DESCRIBED)
                .map(entry -> requireNonNull(entry.envelope))
                .map(message -> "tag " + message.tag + " from rank " + message.peer())
                .collect(Collectors.joining(
                        ", ", all.size() + " unmatched (", all.size() > MOST_DESCRIBED ? ", ...)" : ")"));
    }

    private List<Entry> all() {
        return table.all(Communicator.ANY_SOURCE, Communicator.ANY_TAG);
    }

    @CanIgnoreReturnValue
    private Envelope remove(Entry entry) {
        Envelope envelope = requireNonNull(entry.envelope);
        table.remove(entry.exact);
        table.remove(entry.anySource);
        table.remove(entry.anyTag);
        table.remove(entry.anyAtAll);
        entry.envelope = null;
        if (spare.size() < MOST_SPARE) {
            spare.push(entry);
        }
        return envelope;
    }
}
