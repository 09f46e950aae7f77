package dev.reprise.internal.transport;

import static com.google.common.base.Preconditions.checkState;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A network transport's open registrations, by the ids that peers' frames name. An id is a slot under a serial number
 * that is never used twice. So it finds its registration with no search, and a late frame never finds the slot's next
 * tenant.
 */
public final class Registrations<R> {
    private static final int SLOT_BITS = 24;

    private final List<@Nullable Entry<R>> slots = new ArrayList<>();
    private final BitSet taken = new BitSet();
    private long lastSerial;

    private record Entry<R>(long id, R registration) {}

    /** The maker gets the new id, which is never 0. */
    public R add(LongFunction<R> maker) {
        int slot = taken.nextClearBit(0);
        checkState(slot < 1 << SLOT_BITS, "%s pieces of memory are registered, which is the limit", slot);
        long id = ++lastSerial << SLOT_BITS | slot;
        R registration = maker.apply(id);
        taken.set(slot);
        if (slot == slots.size()) {
            slots.add(null);
        }
        slots.set(slot, new Entry<>(id, registration));
        return registration;
    }

    /** Null if it has been removed, or was never there. */
    public @Nullable R find(long id) {
        Entry<R> entry = slotOf(id) < slots.size() ? slots.get(slotOf(id)) : null;
        return entry != null && entry.id == id ? entry.registration : null;
    }

    /** False if no registration can have had this id. */
    public boolean mayHaveIssued(long id) {
        long serial = id >>> SLOT_BITS;
        return serial > 0 && serial <= lastSerial && slotOf(id) < slots.size();
    }

    /** Does nothing the second time. */
    public void remove(long id) {
        if (find(id) != null) {
            slots.set(slotOf(id), null);
            taken.clear(slotOf(id));
        }
    }

    public int count() {
        return taken.cardinality();
    }

    private static int slotOf(long id) {
        return (int) id & ((1 << SLOT_BITS) - 1);
    }
}
