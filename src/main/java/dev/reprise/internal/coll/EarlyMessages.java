package dev.reprise.internal.coll;

import dev.reprise.internal.msg.Envelope;
import dev.reprise.internal.wire.Failure;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Messages for calls that are not running here yet, in their order. */
final class EarlyMessages implements Envelope.Holder {
    private static final int BUCKETS = 64;

    private final List<@Nullable ArrayDeque<Envelope>> byNumber = new ArrayList<>(Collections.nCopies(BUCKETS, null));
    private int count;

    void add(Envelope message) {
        message.keep(this);
        bucket(message.tag).add(message);
        count++;
    }

    boolean isEmpty() {
        return count == 0;
    }

    /** Hands over those for a call. */
    void deliver(OneShot call) {
        if (count == 0) {
            return;
        }
        ArrayDeque<Envelope> bucket = bucket(call.number());
        for (int left = bucket.size(); left > 0; left--) {
            Envelope message = bucket.remove();
            if (message.tag == call.number()) {
                count--;
                call.onEnvelope(message);
            } else {
                bucket.add(message);
            }
        }
    }

    void refuseIf(LongPredicate unwanted, Failure cause) {
        List<Envelope> all = byNumber.stream()
                .filter(Objects::nonNull)
                .flatMap(ArrayDeque::stream)
                .toList();
        for (Envelope message : all) {
            if (unwanted.test(message.tag)) {
                onWithdrawn(message);
                message.refuse(cause);
            }
        }
    }

    @Override
    public void onWithdrawn(Envelope message) {
        bucket(message.tag).remove(message);
        count--;
    }

    private ArrayDeque<Envelope> bucket(long number) {
        int index = (int) number & (BUCKETS - 1);
        ArrayDeque<Envelope> bucket = byNumber.get(index);
        if (bucket == null) {
            bucket = new ArrayDeque<>(2);
            byNumber.set(index, bucket);
        }
        return bucket;
    }
}
