package dev.reprise.internal.schedule.verify;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.reprise.internal.schedule.Area;
import dev.reprise.internal.schedule.RmaSchedule;
import dev.reprise.internal.schedule.Shape;
import dev.reprise.internal.schedule.verify.VerificationException.Flaw;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** All areas of all ranks. Checks bounds, keeps steps inside the user's blocks, and resolves in-place aliasing. */
final class Memory {
    private final PerArea<View> views;

    /** An area lies in its shadow from {@code base} on. Without rights, every byte may be read and written. */
    private record View(
            ShadowMemory shadow,
            long base,
            long bytes,
            @Nullable Rights rights) {}

    /** The addresses of a user's buffer that a replay may touch. */
    private record Rights(RangeSet<Long> readable, RangeSet<Long> writable) {
        Rights() {
            this(TreeRangeSet.create(), TreeRangeSet.create());
        }
    }

    Memory(Contract contract, List<Shape> shapes, List<RmaSchedule> schedules) {
        views = new PerArea<>(shapes.size());
        for (RmaSchedule schedule : schedules) {
            schedule.areas()
                    .forEach((area, bytes) -> views.put(area, new View(new ShadowMemory(0, bytes), 0, bytes, null)));
        }
        for (Shape shape : shapes) {
            addBuffers(contract, shape);
        }
    }

    private void addBuffers(Contract contract, Shape shape) {
        long inputBytes = shape.input().bytes();
        long outputBytes = shape.output().bytes();
        OptionalLong aliasing = contract.inPlaceShift(shape.rank());
        long shift = aliasing.orElse(outputBytes);
        ShadowMemory shadow = new ShadowMemory(Math.min(0, shift), Math.max(outputBytes, shift + inputBytes));
        Rights rights = new Rights();
        views.put(Area.of(Area.Kind.INPUT, shape.rank()), new View(shadow, shift, inputBytes, rights));
        views.put(Area.of(Area.Kind.OUTPUT, shape.rank()), new View(shadow, 0, outputBytes, rights));
        for (AreaRange given : contract.inputs(shape.rank())) {
            rights.readable.add(addresses(shift, given));
        }
        for (Contract.Result result : contract.results(shape.rank())) {
            rights.readable.add(addresses(0, result.place()));
            rights.writable.add(addresses(0, result.place()));
        }
    }

    List<Piece> read(AreaRange extent, Event reader) {
        View view = viewOf(extent, reader);
        if (view.rights != null && !view.rights.readable.encloses(addresses(view.base, extent))) {
            throw new VerificationException(
                    Flaw.FORBIDDEN_ACCESS, "%s reads %s, which are not all in a block", reader, extent);
        }
        return view.shadow.read(view.base + extent.offset(), extent, reader);
    }

    /** See {@link ShadowMemory#write}. Only the user may write outside the results. */
    void write(AreaRange extent, List<Piece> pieces, Event start, Access writer) {
        View view = viewOf(extent, start);
        if (view.rights != null
                && start.chain() instanceof EventChain.Pass
                && !view.rights.writable.encloses(addresses(view.base, extent))) {
            throw new VerificationException(
                    Flaw.FORBIDDEN_ACCESS, "%s writes %s, which are not all part of the result", start, extent);
        }
        view.shadow.write(view.base + extent.offset(), extent, pieces, start, writer);
    }

    /** A step may write exactly where it reads, or elsewhere. */
    void checkSameOrApart(AreaRange source, AreaRange destination, Event event) {
        View from = viewOf(source, event);
        View to = viewOf(destination, event);
        long distance = Math.abs(from.base + source.offset() - to.base - destination.offset());
        if (from.shadow == to.shadow && distance > 0 && distance < source.bytes()) {
            throw new VerificationException(
                    Flaw.FORBIDDEN_ACCESS, "%s writes %s, which partly overlap %s", event, destination, source);
        }
    }

    /** Checks that a counter is in bounds and aligned, and that no step so far has taken it for data. */
    void checkCounter(AreaRange counter, Event user) {
        View view = viewOf(counter, user);
        if (counter.offset() % Long.BYTES != 0) {
            throw new VerificationException(Flaw.BAD_COUNTER, "%s uses %s, which are not aligned", user, counter);
        }
        Access data = view.shadow.anyAccess(counter.offset(), counter.bytes());
        if (data != null) {
            throw new VerificationException(
                    Flaw.BAD_COUNTER, "%s are a counter to %s and data to %s", counter, user, data);
        }
    }

    private View viewOf(AreaRange extent, Event event) {
        View view = views.get(extent.area());
        if (view == null || extent.offset() < 0 || extent.offset() > view.bytes - extent.bytes()) {
            throw new VerificationException(
                    Flaw.OUT_OF_BOUNDS,
                    "%s touches %s, which has %d bytes",
                    event,
                    extent,
                    view == null ? 0 : view.bytes);
        }
        return view;
    }

    private static Range<Long> addresses(long base, AreaRange extent) {
        return Range.closedOpen(base + extent.offset(), base + extent.end());
    }
}
