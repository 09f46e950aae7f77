package dev.reprise.djl;

import ai.djl.ndarray.types.DataType;
import ai.djl.nn.Block;
import ai.djl.nn.Parameter;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A parameter, under its name in the block. Its id differs from JVM to JVM, but its name and position do not. */
record Weight(String name, Parameter parameter) {
    /** In the block's order. A parameter that several layers share comes once. */
    static List<Weight> allOf(Block block) {
        Map<String, Weight> byId = new LinkedHashMap<>();
        block.getParameters()
                .forEach(pair -> byId.putIfAbsent(pair.getValue().getId(), new Weight(pair.getKey(), pair.getValue())));
        return List.copyOf(byId.values());
    }

    /** Short, and the same on two ranks only if their weights are alike. As a collective's name, it gets compared. */
    static String summary(List<Weight> weights) {
        long values = weights.stream().mapToLong(Weight::count).sum();
        long frozen = weights.stream().filter(weight -> !weight.isTrained()).count();
        String layout = Hashing.sha256()
                .hashUnencodedChars(weights.toString())
                .toString()
                .substring(0, 12);
        return "%d parameters (%d frozen, %d values, layout %s)".formatted(weights.size(), frozen, values, layout);
    }

    /** The others may differ by right, as the running means of a batch normalization do. */
    static String hashOfTrained(List<Weight> weights) {
        Hasher hasher = Hashing.murmur3_128().newHasher();
        weights.stream()
                .filter(Weight::isTrained)
                .forEach(weight -> hasher.putBytes(weight.parameter.getArray().toByteBuffer()));
        return hasher.hash().toString().substring(0, 16);
    }

    boolean isTrained() {
        return parameter.requiresGradient();
    }

    DataType type() {
        return parameter.getArray().getDataType();
    }

    long count() {
        return parameter.getArray().size();
    }

    @Override
    public String toString() {
        return name + " " + parameter.getArray().getShape() + " " + type() + (isTrained() ? "" : " frozen");
    }
}
