package dev.reprise.testing;

import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** Buffers of the floating types as doubles, for the tests of means, tensors and wire types. */
public final class Floats {
    /** The two executors. */
    public static final List<BiConsumer<Communicator, Collective>> RUN_AND_INIT =
            List.of(Communicator::run, (world, call) -> {
                try (var plan = world.init(call)) {
                    plan.run();
                }
            });

    private Floats() {}

    public static MemorySegment fill(MemorySegment memory, Datatype type, IntToDoubleFunction values) {
        for (int i = 0; i < memory.byteSize() / type.byteSize(); i++) {
            Elements.setBits(memory, type, i, Elements.encode(type, values.applyAsDouble(i)));
        }
        return memory;
    }

    public static double[] read(MemorySegment memory, Datatype type) {
        return IntStream.range(0, (int) (memory.byteSize() / type.byteSize()))
                .mapToDouble(i -> Elements.decode(type, Elements.bits(memory, type, i)))
                .toArray();
    }

    public static double[] values(int count, IntToDoubleFunction values) {
        return IntStream.range(0, count).mapToDouble(values).toArray();
    }

    /** The nearest value of a type, and of two the even one. For BFLOAT16 the value must be 0 or normal. */
    public static double round(Datatype type, double value) {
        if (type != Datatype.BFLOAT16) {
            return Elements.decode(type, Elements.encode(type, value));
        }
        double ulp = Math.scalb(1.0, Math.getExponent(value) - 7);
        return Math.rint(value / ulp) * ulp;
    }
}
