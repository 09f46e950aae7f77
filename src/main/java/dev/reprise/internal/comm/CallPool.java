package dev.reprise.internal.comm;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * A few calls to use again, so that a loop allocates none. One that stays busy is soon replaced. Used under the lock.
 */
public final class CallPool<C extends ReusableCall<?>> {
    private static final int SIZE = 4;

    private final Supplier<C> factory;
    private final List<C> calls = new ArrayList<>(SIZE);
    private int oldest;

    public CallPool(Supplier<C> factory) {
        this.factory = factory;
    }

    public C take() {
        for (int i = 0; i < calls.size(); i++) {
            C call = calls.get(i);
            if (call.tryTake()) {
                return call;
            }
        }
        return make();
    }

    private C make() {
        C call = factory.get();
        if (calls.size() < SIZE) {
            calls.add(call);
        } else {
            calls.set(oldest, call);
            oldest = (oldest + 1) % SIZE;
        }
        return call;
    }
}
