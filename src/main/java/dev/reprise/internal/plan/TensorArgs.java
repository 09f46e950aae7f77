package dev.reprise.internal.plan;

import static com.google.common.base.Preconditions.checkArgument;

import dev.reprise.api.Datatype;
import dev.reprise.api.Op;
import dev.reprise.api.View;
import dev.reprise.internal.datatype.Overlaps;
import dev.reprise.internal.datatype.Typemap;
import dev.reprise.internal.exposure.Routes;
import dev.reprise.internal.memory.Pool;
import dev.reprise.internal.memory.Span;
import dev.reprise.internal.msg.MessageBuffer;
import dev.reprise.internal.wire.Hashes;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;

/** The tensors of an allreduce, checked and flattened. It holds their allocated buffers until it is released. */
public final class TensorArgs {
    private static final int MOST_TENSORS = 1 << 20;

    /** A peer that reaches tensors where they lie needs a key for each run. More than these go through slots. */
    private static final int MOST_REACHABLE = 4096;

    /** Over a network each run is a put of its own, which takes as long as copying about so many bytes. */
    private static final long LEAST_MEAN_PUSHED_BYTES = 32 << 10;

    /** A mismatch spells out the lengths of so many. */
    private static final int MOST_LISTED = 8;

    private final List<View> views;
    private final List<Tensor> tensors = new ArrayList<>();
    private final UserBuffer[] buffers;

    /**
     * A tensor that is not empty.
     *
     * @param index its place in the call's list
     */
    public record Tensor(int index, Typemap map, UserBuffer buffer) {}

    /** Throws, and holds nothing, if a tensor breaks a rule. */
    TensorArgs(List<View> views, Datatype type, Op op, Pool pool) {
        this.views = views;
        checkArgument(
                views.size() <= MOST_TENSORS, "there are %s tensors, and the limit is %s", views.size(), MOST_TENSORS);
        List<Overlaps.Use> uses = new ArrayList<>();
        for (View view : views) {
            uses.add(check("tensor " + uses.size(), view, type, op));
        }
        Overlaps.requireApart(
                uses.stream().filter(use -> use.map().bytes() > 0).toList(),
                false,
                "each tensor is overwritten with its result, so list shared weights once");
        IdentityHashMap<MemorySegment, UserBuffer> held = new IdentityHashMap<>();
        for (int index = 0; index < uses.size(); index++) {
            Overlaps.Use use = uses.get(index);
            if (use.map().bytes() > 0) {
                UserBuffer buffer =
                        held.computeIfAbsent(use.memory(), memory -> UserBuffer.of(use.name(), memory, pool));
                tensors.add(new Tensor(index, use.map(), buffer));
            }
        }
        buffers = held.values().toArray(UserBuffer[]::new);
    }

    private static Overlaps.Use check(String name, View view, Datatype type, Op op) {
        checkArgument(
                view.type() == type,
                "%s is of %s, but tensor 0 of %s: one allreduce has one type",
                name,
                view.type(),
                type);
        checkArgument(
                view.count() % op.width() == 0,
                "the count %s of %s is not a multiple of the width of '%s', %s",
                view.count(),
                name,
                op,
                op.width());
        Typemap map = Typemap.of(view);
        if (view.count() > 0) {
            checkArgument(!map.repeats(), "%s names an element twice, so it cannot be overwritten", name);
            MessageBuffer.check(name, view.memory(), type, true);
        }
        return new Overlaps.Use(name, view.memory(), map, true);
    }

    public List<Tensor> tensors() {
        return tensors;
    }

    public List<Typemap> maps() {
        return tensors.stream().map(Tensor::map).toList();
    }

    UserBuffer[] buffers() {
        return buffers;
    }

    /**
     * The runs of allocated memory that peers may pull from and push into, or none if they may not. Tensors that follow
     * each other in one allocation make one run.
     */
    List<Span> reachableRuns(Routes routes) {
        List<Span> runs = new ArrayList<>();
        long bytes = 0;
        for (Tensor tensor : tensors) {
            Span memory = tensor.buffer.span();
            if (memory == null || !tensor.map.isContiguous()) {
                return List.of();
            }
            Span run = memory.slice(tensor.map.offset(), tensor.map.bytes());
            bytes += run.bytes();
            if (!runs.isEmpty() && continues(runs.getLast(), run)) {
                Span last = runs.removeLast();
                run = new Span(last.block(), last.address(), last.bytes() + run.bytes());
            }
            runs.add(run);
        }
        boolean pays = bytes >= runs.size() * LEAST_MEAN_PUSHED_BYTES
                || Arrays.stream(routes.channel().group().others())
                        .allMatch(peer -> routes.endpoint(peer).maps());
        return pays && runs.size() <= MOST_REACHABLE ? runs : List.of();
    }

    private static boolean continues(Span last, Span next) {
        return last.block().equals(next.block()) && last.address() + last.bytes() == next.address();
    }

    /** The same on two ranks only if their tensors have the same lengths. */
    String lengths() {
        if (views.size() <= MOST_LISTED) {
            return "of lengths " + views.stream().map(View::count).toList();
        }
        long hash = 0;
        for (View view : views) {
            hash = Hashes.mix(hash, view.count());
        }
        return "%d long (hash of their lengths %016x)".formatted(views.size(), hash);
    }

    /** For {@code explain}. */
    String describe() {
        List<String> origins = Arrays.stream(buffers)
                .map(UserBuffer::origin)
                .distinct()
                .sorted()
                .toList();
        return views.size() + " tensors, as if packed; their memory is " + String.join(", ", origins);
    }
}
