package mpi;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import dev.reprise.api.Region;
import dev.reprise.api.Window;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The accesses of a {@link Win}. Items travel packed, in one access for each run of the target's datatype. */
final class WinAccesses {
    private static final long LATCH_POLL_NANOS = 10_000;

    private final Window window;
    private final WinMemory memory;

    /** What has been fetched for buffers whose items do not lie packed. */
    private final List<Fetched> fetched = new ArrayList<>();

    /** Spares a flush the monitor. The write in deliverLater pairs with the read in deliveryOf. */
    private volatile boolean anyFetched;

    private record Fetched(int rank, MemorySegment packed, Data destination) {}

    /** The items that an access touches. */
    record Target(int rank, int displacement, int count, Datatype type) {}

    private interface Access {
        void apply(Region region, long offset, long packedAt, long bytes, Element element);
    }

    WinAccesses(Window window, WinMemory memory) {
        this.window = window;
        this.memory = memory;
    }

    void put(Data source, Target target) {
        MemorySegment packed = outgoing(source);
        forEachRun(
                target,
                source,
                (region, offset, at, bytes, _) -> window.put(packed.asSlice(at, bytes), region, offset));
    }

    void get(Data destination, Target target) {
        MemorySegment packed = incoming(destination);
        forEachRun(
                target,
                destination,
                (region, offset, at, bytes, _) -> window.get(packed.asSlice(at, bytes), region, offset));
        deliverLater(packed, destination, target);
    }

    /** With a {@code result}, it fetches the old items too. */
    void accumulate(Data source, @Nullable Data result, Target target, Op op) {
        if (op.operator == null) {
            throw MPIException.of(MPI.ERR_OP, "a window takes only predefined operations");
        }
        boolean combines = op.operator != Operator.REPLACE && op.operator != Operator.NO_OP;
        Operator operator = combines ? requireNonNull(Dialect.OPEN_MPI.resolve(op, target.type).operator) : op.operator;
        ByteOrders.checkOperand(source, op);
        if (result != null && operator != Operator.NO_OP) {
            ByteOrders.checkSame(source.foreign, result.foreign);
            checkMatch(source, target);
        }
        MemorySegment operands = operator == Operator.NO_OP ? MemorySegment.NULL : outgoing(source);
        MemorySegment old = result == null ? null : incoming(result);
        dev.reprise.api.Op own = combines ? operator.ownFor(target.type) : dev.reprise.api.Op.REPLACE;
        Data origin = result != null ? result : source;
        if (combines ? own == null && isWide(target.type, operator.grain(target.type)) : isWidePair(target.type)) {
            updateLatched(operator, operands, old, origin, target);
        } else {
            updateAtomically(operator, own, operands, old, origin, target);
        }
        if (result != null) {
            deliverLater(requireNonNull(old), result, target);
        }
    }

    /** Whether so many bytes of a type's values are more than one word, or lie in several runs. */
    private static boolean isWide(Datatype type, long bytes) {
        return type.element == null || bytes > Long.BYTES;
    }

    private static boolean isWidePair(Datatype type) {
        return type.unit != null && isWide(type, type.unit.size());
    }

    /** Reads, combines and writes the items while it holds the target's latch. It waits for each step. */
    private void updateLatched(
            Operator operator, MemorySegment operands, @Nullable MemorySegment old, Data origin, Target target) {
        MemorySegment values = old != null ? old : Buffers.temporary(origin.bytes());
        Region latch = memory.latchOf(target.rank);
        // Acquires the latch: pairs with the release below, by whichever origin held it last.
        while (window.compareAndSwap(0, 1, latch, 0, dev.reprise.api.Datatype.LONG) != 0) {
            LockSupport.parkNanos(LATCH_POLL_NANOS);
        }
        try {
            exchange(operator == Operator.REPLACE ? operands : null, values, origin, target);
            if (operator != Operator.REPLACE && operator != Operator.NO_OP) {
                MemorySegment updated = Buffers.temporary(origin.bytes());
                operator.combine(target.type, values, operands, updated);
                exchange(updated, values, origin, target);
            }
        } finally {
            // Releases it: pairs with the swap above.
            window.fetchAndOp(0, latch, 0, dev.reprise.api.Datatype.LONG, dev.reprise.api.Op.REPLACE);
        }
    }

    /**
     * Fetches the items, and replaces them if there are new ones. Once the old ones are here the target has the new,
     * which a put could show only by a flush, and so only under a lock.
     */
    private void exchange(@Nullable MemorySegment fresh, MemorySegment old, Data origin, Target target) {
        updateAtomically(
                fresh == null ? Operator.NO_OP : Operator.REPLACE,
                dev.reprise.api.Op.REPLACE,
                fresh == null ? MemorySegment.NULL : fresh,
                old,
                origin,
                target);
        window.iflushLocal(target.rank).await();
    }

    private void updateAtomically(
            Operator operator,
            dev.reprise.api.@Nullable Op own,
            MemorySegment operands,
            @Nullable MemorySegment old,
            Data origin,
            Target target) {
        forEachRun(target, origin, (region, offset, at, bytes, element) -> {
            MemorySegment part = operator == Operator.NO_OP ? operands : operands.asSlice(at, bytes);
            dev.reprise.api.Datatype type = element.own != null ? element.own : dev.reprise.api.Datatype.BYTE;
            if (own == null) {
                combineBySwapping(
                        operator,
                        target.type,
                        part,
                        old == null ? null : old.asSlice(at, bytes),
                        new WinMemory.Place(region, offset, false));
            } else if (old == null) {
                window.accumulate(part, region, offset, type, own);
            } else {
                window.getAccumulate(part, old.asSlice(at, bytes), region, offset, type, own);
            }
        });
    }

    /** For operations that Reprise's windows lack. It waits for each value. */
    private void combineBySwapping(
            Operator operator,
            Datatype type,
            MemorySegment operands,
            @Nullable MemorySegment old,
            WinMemory.Place place) {
        Element word = wordOf(operator.grain(type), operator + " of " + type);
        MemorySegment value = Buffers.temporary(word.bytes);
        for (long at = 0; at < operands.byteSize(); at += word.bytes) {
            long seen = 0;
            long expected;
            do {
                expected = seen;
                word.write(value, 0, expected);
                operator.combine(type, value, operands.asSlice(at, word.bytes), value);
                seen = window.compareAndSwap(
                        expected, word.read(value, 0), place.region(), place.offset() + at, requireNonNull(word.own));
            } while (seen != expected);
            if (old != null) {
                word.write(old, at, seen);
            }
        }
    }

    void compareAndSwap(Data value, Data expected, Data result, Target target) {
        Element word = wordOf(value.bytes(), "compareAndSwap of " + value.type);
        ByteOrders.checkSame(value.foreign, expected.foreign);
        ByteOrders.checkSame(value.foreign, result.foreign);
        WinMemory.Place place = locate(target, value);
        MemorySegment old = Buffers.temporary(word.bytes);
        word.write(
                old,
                0,
                window.compareAndSwap(
                        word.read(expected.pack(), 0),
                        word.read(value.pack(), 0),
                        place.region(),
                        place.offset(),
                        requireNonNull(word.own)));
        result.unpack(old);
    }

    /** A ByteBuffer of either order may serve for bytes, so each access checks the order, not the attach. */
    private WinMemory.Place locate(Target target, Data origin) {
        WinMemory.Place place = memory.locate(target.rank, target.displacement);
        if (target.type.ordered && target.count > 0) {
            ByteOrders.checkSame(origin.foreign, place.swapped());
        }
        return place;
    }

    private static Element wordOf(long bytes, String what) {
        return Stream.of(Element.BYTE, Element.SHORT, Element.INT, Element.LONG)
                .filter(word -> word.bytes == bytes)
                .findFirst()
                .orElseThrow(() -> MPIException.of(MPI.ERR_OP, "a window cannot do %s atomically", what));
    }

    /** Delivers what has been asked of some ranks until now, and no later fetch. */
    Runnable deliveryOf(IntPredicate ranks) {
        return anyFetched ? deliveryOfFetched(ranks) : () -> {};
    }

    private synchronized Runnable deliveryOfFetched(IntPredicate ranks) {
        Set<Fetched> due = Sets.newIdentityHashSet();
        fetched.stream().filter(get -> ranks.test(get.rank)).forEach(due::add);
        return () -> deliverIf(due::contains);
    }

    private synchronized void deliverIf(Predicate<Fetched> isComplete) {
        fetched.stream().filter(isComplete).forEach(get -> get.destination.unpack(get.packed));
        fetched.removeIf(isComplete);
        anyFetched = !fetched.isEmpty();
    }

    private static MemorySegment outgoing(Data source) {
        MemorySegment direct = source.direct();
        return direct != null ? direct : source.pack();
    }

    private static MemorySegment incoming(Data destination) {
        MemorySegment direct = destination.direct();
        return direct != null ? direct : Buffers.temporary(destination.bytes());
    }

    /** Only once the fetch is under way, so that any flush that begins later covers it. */
    private void deliverLater(MemorySegment packed, Data destination, Target target) {
        if (!destination.isDirect()) {
            synchronized (this) {
                fetched.add(new Fetched(target.rank, packed, destination));
                anyFetched = true;
            }
        }
    }

    private static void checkMatch(Data origin, Target target) {
        if (origin.holdsObjects()
                || origin.bytes() != target.count * Datatype.check(target.type).size()) {
            throw MPIException.of(
                    MPI.ERR_TYPE,
                    "%d items of %s at the origin do not match %d of %s at the target",
                    origin.count,
                    origin.type,
                    target.count,
                    target.type);
        }
    }

    private void forEachRun(Target target, Data origin, Access access) {
        checkMatch(origin, target);
        WinMemory.Place place = locate(target, origin);
        long end = place.offset() + (target.count - 1) * target.type.extent() + target.type.trueUpper;
        if (origin.bytes() > 0
                && (place.offset() + target.type.trueLower < 0
                        || end > place.region().byteSize())) {
            throw MPIException.of(
                    MPI.ERR_DISP,
                    "bytes %d to %d lie outside the %d of rank %d",
                    place.offset(),
                    end,
                    place.region().byteSize(),
                    target.rank);
        }
        Data.forEachRun(
                target.type,
                place.offset(),
                origin.bytes(),
                (at, packedAt, bytes, element) -> access.apply(place.region(), at, packedAt, bytes, element));
    }
}
