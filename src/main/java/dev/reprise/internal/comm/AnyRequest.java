package dev.reprise.internal.comm;

import com.google.common.collect.Iterables;
import dev.reprise.api.Request;
import dev.reprise.internal.control.Stall;
import java.util.Arrays;
import java.util.List;

/** A wait for the first of some requests that is settled. */
final class AnyRequest implements Pending {
    /** Looking at more requests would slow the wait that the profile is timing. */
    private static final int MOST_SAMPLED = 64;

    private final Waiter waiter;
    private final List<? extends Request<?>> requests;
    private long settlementsSeen = -1;
    private int index = -1;

    /** The first of the requests is a {@link RequestImpl}. */
    AnyRequest(Waiter waiter, List<? extends Request<?>> requests) {
        this.waiter = waiter;
        this.requests = requests;
    }

    int index() {
        return index;
    }

    @Override
    public boolean isReached() {
        if (settlementsSeen != waiter.settlements) {
            settlementsSeen = waiter.settlements;
            index = Iterables.indexOf(
                    requests, request -> !(request instanceof Pending pending) || pending.isReached());
        }
        return index >= 0;
    }

    @Override
    public String label() {
        return "the first of " + requests.size() + " requests, such as " + first().label();
    }

    /** Any other may end the wait, so it depends on no one rank's call. */
    @Override
    public Stall stall() {
        Stall one = first().stall();
        return new Stall(one.context(), one.number(), one.replay(), one.where(), one.awaited(), false);
    }

    @Override
    public String activity() {
        return first().activity();
    }

    @Override
    public int[] awaitedRanks() {
        return requests.stream()
                .limit(MOST_SAMPLED)
                .flatMapToInt(request -> Arrays.stream(((Pending) request).awaitedRanks()))
                .distinct()
                .toArray();
    }

    private Pending first() {
        return (Pending) requests.getFirst();
    }
}
