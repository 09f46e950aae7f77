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
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The gradients of some parameters of one type, side by side in one buffer that one persistent plan sums. */
final class Bucket {
    private final Arena arena = Arena.ofShared();
    private final Map<String, MemorySegment> gradients = new LinkedHashMap<>();
    private final Set<String> arrived = new HashSet<>();
    private final Map<String, NDArray> weights = new HashMap<>();
    private final DataType type;
    private final DataType sumType;
    private final MemorySegment all;
    private final Plan sum;

    Bucket(Communicator world, List<Weight> members, String name) {
        type = members.getFirst().type();
        // Two halves of 40,000 have a mean, but no sum; dividing first would lose the smallest instead.
        sumType = type == DataType.FLOAT16 ? DataType.FLOAT32 : type;
        Datatype datatype = switch (sumType) {
            case FLOAT32 -> Datatype.FLOAT;
            case FLOAT64 -> Datatype.DOUBLE;

            case BFLOAT16 -> Datatype.BFLOAT16;
            default -> throw new IllegalArgumentException("cannot average the gradient of " + members.getFirst());
        };
        all = world.allocate(datatype, members.stream().mapToLong(Weight::count).sum(), arena);
        long offset = 0;
        for (Weight weight : members) {
            long bytes = weight.count() * datatype.byteSize();
            gradients.put(weight.parameter().getId(), all.asSlice(offset, bytes));
            weights.put(weight.parameter().getId(), weight.parameter().getArray());
            offset += bytes;
        }
        sum = world.init(Collective.allreduce(all, all, datatype, Op.SUM).withName(name));
    }

    /** Copies a gradient, which the trainer is about to close, and starts the sum if it was the last. */
    void add(String parameterId, NDArray weight, NDArray gradient) {
        checkState(arrived.add(parameterId), "an earlier step failed halfway; make a new trainer");
        weights.put(parameterId, weight);
        try (NDScope _ = new NDScope()) {
            // PyTorch's gradient of an unused parameter is FLOAT32, whatever the parameter is.
            ByteBuffer bytes = gradient.toType(sumType, false).toByteBuffer(true);
            requireNonNull(gradients.get(parameterId)).copyFrom(MemorySegment.ofBuffer(bytes));
        }
        if (arrived.size() == gradients.size()) {
            sum.start();
        }
    }

    /** Starts the sum for a rank that has no data for this step. */
    void addNothing() {
        all.fill((byte) 0);
        sum.start();
    }

    void applyAverages(Optimizer optimizer, int ranks) {
        sum.await();
        gradients.forEach((parameterId, memory) -> {
            NDArray weight = requireNonNull(weights.get(parameterId));
            ByteBuffer bytes = NioBuffers.bufferOf(memory);
            // The total may be a view of the bucket. The optimizer gets an array of its own.
            try (NDArray total = weight.getManager().create(bytes, weight.getShape(), sumType);
                    NDArray share = total.div(ranks);
                    NDArray narrowed = share.toType(type, false);
                    NDArray average = narrowed.toDevice(weight.getDevice(), false)) {
                optimizer.update(parameterId, weight, average);
            }
        });
        arrived.clear();
    }

    void close() {
        sum.close();
        arena.close();
    }
}
