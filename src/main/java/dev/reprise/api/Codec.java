package dev.reprise.api;

import dev.reprise.internal.values.TypeCodec;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * Turns values into bytes and back, so that {@link Values} can move them. Implement it for a type that {@link #of} does
 * not cover. Your codec may call the built-in ones for its parts, and they work on any stream.
 *
 * @param <T> the type of the values
 */
public interface Codec<T> {
    /**
     * Writes one value.
     *
     * @param value what to write
     * @param out where to
     * @throws IOException if the value cannot be written
     */
    void write(T value, DataOutput out) throws IOException;

    /**
     * {@return the next value} It must read exactly the bytes that {@link #write} wrote.
     *
     * @param in where from
     * @throws IOException if the bytes are not such a value
     */
    T read(DataInput in) throws IOException;

    /** {@return the codec of strings of any length} It keeps every {@code char}, even an unpaired surrogate. */
    static Codec<String> strings() {
        return TypeCodec.of(String.class);
    }

    /**
     * {@return the codec of a record} Its components may be primitives and their boxes, strings, enums, arrays, lists
     * and records. Any of those parts may be null, though the value itself may not. Values are read through the
     * canonical constructor, and lists come back as mutable ones. An object that two parts share is copied twice.
     * A record may contain its own type, as deep as the thread's stack allows.
     *
     * <p>Two ranks have the same record type if its simple name and its components' names and types are the same, at
     * every depth. No class is ever loaded by a name that a peer sent.
     *
     * @param <R> the record
     * @param type its class, which need not be public; in a named module, open its package to {@code dev.reprise}
     * @throws IllegalArgumentException if a component has any other type
     */
    static <R extends Record> Codec<R> of(Class<R> type) {
        return TypeCodec.of(type);
    }
}
