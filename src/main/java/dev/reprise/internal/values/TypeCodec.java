package dev.reprise.internal.values;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.reprise.api.Codec;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** A built-in codec as programs get it: the codec that was derived from a class, and the name that ranks compare. */
public final class TypeCodec<T> implements Codec<T> {
    /** Every message carries the name, so the tail of a longer one is replaced by a hash of the whole. */
    private static final int MOST_NAME_CHARS = 200;

    /** A program may ask for a codec at each call, and must not get method handles that the JIT has yet to compile. */
    private static final ClassValue<TypeCodec<?>> CACHE = new ClassValue<>() {
        @Override
        protected TypeCodec<?> computeValue(Class<?> type) {
            return new TypeCodec<>(type);
        }
    };

    private final Class<T> type;
    private final Codec<Object> derived;
    private final String name;

    private TypeCodec(Class<T> type) {
        Derivation derivation = new Derivation();
        this.type = type;
        derived = derivation.codecOf(type, type.getSimpleName());
        String whole = derivation.description();
        name = whole.length() <= MOST_NAME_CHARS
                ? whole
                : whole.substring(0, MOST_NAME_CHARS) + "... #"
                        + Hashing.farmHashFingerprint64().hashString(whole, UTF_8);
    }

    @SuppressWarnings("unchecked") // The cache holds each class's own codec.
    public static <T> Codec<T> of(Class<T> type) {
        return (Codec<T>) CACHE.get(type);
    }

    /** Nothing is known of what a program's own codec writes, so all of those have one name. */
    static String nameOf(Codec<?> codec) {
        return codec instanceof TypeCodec<?> builtIn ? builtIn.name : "a custom codec's type";
    }

    @Override
    public void write(T value, DataOutput out) throws IOException {
        if (value == null) {
            throw new NullPointerException("the " + type.getSimpleName() + " is null; only a record's parts may be");
        }
        derived.write(value, out);
    }

    @Override
    public T read(DataInput in) throws IOException {
        return type.cast(derived.read(in));
    }

    @Override
    public String toString() {
        return name;
    }
}
