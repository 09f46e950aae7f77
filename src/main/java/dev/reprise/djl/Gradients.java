package dev.reprise.djl;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDScope;
import ai.djl.ndarray.types.DataType;
import ai.djl.training.optimizer.Optimizer;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.NioBuffers;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import dev.reprise.api.View;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Copies of the trained parameters' gradients, by parameter id. One plan averages all those of one type. */
final class Gradients {
    private final Arena arena = Arena.ofShared();
    private final Map<String, MemorySegment> copies = new LinkedHashMap<>();
    private final Map<String, NDArray> weights = new HashMap<>();
    private final Set<String> arrived = new HashSet<>();
    private final List<Plan> means;
    private final int ranks;

    Gradients(Communicator world, List<Weight> trained, String name) {
        ranks = world.size();
        Map<Datatype, List<View>> byType = new EnumMap<>(Datatype.class);
        for (Weight weight : trained) {
            Datatype type = datatypeOf(weight);
            MemorySegment copy = world.allocate(type, weight.count(), arena);
            byType.computeIfAbsent(type, _ -> new ArrayList<>()).add(View.of(copy, type));
            copies.put(weight.parameter().getId(), copy);
            weights.put(weight.parameter().getId(), weight.parameter().getArray());
        }
        means = byType.values().stream()
                .map(tensors ->
                        world.init(Collective.allreduce(tensors, Op.AVERAGE).withName(name)))
                .toList();
    }

    /** The mean over all ranks is scaled up if some have no data, and FLOAT16 has too little range for that. */
    private static DataType copyTypeOf(DataType type) {
        return type == DataType.FLOAT16 ? DataType.FLOAT32 : type;
    }

    private static Datatype datatypeOf(Weight weight) {
        return switch (copyTypeOf(weight.type())) {
            case FLOAT32 -> Datatype.FLOAT;
            case FLOAT64 -> Datatype.DOUBLE;
            case BFLOAT16 -> Datatype.BFLOAT16;
            default -> throw new IllegalArgumentException("cannot average the gradient of " + weight);
        };
    }

    boolean has(String parameterId) {
        return copies.containsKey(parameterId);
    }

    int count() {
        return copies.size();
    }

    /** Copies a gradient, which the trainer is about to close. */
    void add(String parameterId, NDArray weight, NDArray gradient) {
        checkState(
                has(parameterId), "'%s' was not a parameter of the model's block at the first step", weight.getName());
        checkState(arrived.add(parameterId), "an earlier step failed halfway; make a new trainer");
        weights.put(parameterId, weight);
        try (NDScope _ = new NDScope()) {
            // PyTorch's gradient of an unused parameter is FLOAT32, whatever the parameter is.
            ByteBuffer bytes =
                    gradient.toType(copyTypeOf(weight.getDataType()), false).toByteBuffer(true);
            requireNonNull(copies.get(parameterId)).copyFrom(MemorySegment.ofBuffer(bytes));
        }
    }

    /** For a rank that has no data for this step. */
    void addNothing() {
        copies.values().forEach(copy -> copy.fill((byte) 0));
    }

    /** Gives the optimizer the mean of the ranks that have data, of which there are {@code stepping}. */
    void applyAverages(Optimizer optimizer, int stepping) {
        means.forEach(Plan::start);
        means.forEach(Plan::await);
        // The other ranks have added zeros.
        double correction = (double) ranks / stepping;
        copies.forEach((parameterId, copy) -> {
            NDArray weight = requireNonNull(weights.get(parameterId));
            // The first array may be a view of the copy. The optimizer gets one of its own.
            try (NDArray ofAll = weight.getManager()
                            .create(NioBuffers.bufferOf(copy), weight.getShape(), copyTypeOf(weight.getDataType()));
                    NDArray corrected = ofAll.mul(correction);
                    NDArray typed = corrected.toType(weight.getDataType(), false);
                    NDArray average = typed.toDevice(weight.getDevice(), false)) {
                optimizer.update(parameterId, weight, average);
            }
        });
        arrived.clear();
    }

    void close() {
        means.forEach(Plan::close);
        arena.close();
    }
}
