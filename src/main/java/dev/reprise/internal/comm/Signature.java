package dev.reprise.internal.comm;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.internal.wire.Hashes;
import dev.reprise.internal.wire.WireReader;
import dev.reprise.internal.wire.WireWriter;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** What one creating call says of itself. All members must say the same. */
public final class Signature {
    private static final List<Field> FIELDS = List.of(Field.values());

    private final byte[] bytes;

    /** What can differ, in the order in which a difference explains the others. */
    public enum Field {
        CALL("call"),
        COLLECTIVE("collective"),
        TYPE("datatype"),
        WIRE_TYPE("wire type"),
        OP("operation"),
        WIDTH("operation's width"),
        COMMUTATIVE("operation's commutativity"),
        COUNT("count"),
        TENSORS("list of tensors"),
        ROOT("root"),
        NAME("name"),
        ALGORITHM("algorithm or schedule file"),
        SYNC("sync mode"),
        RULES("fingerprint of the selection rules and algorithms"),
        OPTIONS("options");

        private final String label;

        Field(String label) {
            this.label = label;
        }
    }

    private Signature(byte[] bytes) {
        this.bytes = bytes;
    }

    /** Begins the signature of a call such as {@code idup}. */
    public static Builder of(String call) {
        return new Builder().with(Field.CALL, call);
    }

    /** Takes fields in their declared order. */
    @CanIgnoreReturnValue
    public static final class Builder {
        private final WireWriter out = new WireWriter();

        private Builder() {}

        public Builder with(Field field, String value) {
            out.putEnum(field).putBoolean(false).putString(value);
            return this;
        }

        public Builder with(Field field, long value) {
            out.putEnum(field).putBoolean(true).putLong(value);
            return this;
        }

        public Signature build() {
            return new Signature(out.toBytes());
        }
    }

    /** The same on ranks that say the same, and otherwise almost surely not. */
    public long hash() {
        long hash = 0;
        for (byte next : bytes) {
            hash = Hashes.mix(hash, next);
        }
        return hash;
    }

    static Signature read(WireReader in) {
        return new Signature(in.getBytes());
    }

    void write(WireWriter out) {
        out.putBytes(bytes);
    }

    /** Names what differs, with both values. */
    String contrast(int rank, Signature other, int otherRank) {
        Map<Field, String> mine = fields();
        Map<Field, String> theirs = other.fields();
        StringJoiner text = new StringJoiner("; ", "the ranks disagree: ", "");
        for (Field field : FIELDS) {
            String own = mine.getOrDefault(field, "not given");
            String their = theirs.getOrDefault(field, "not given");
            if (!own.equals(their)) {
                text.add("the %s is %s on rank %d but %s on rank %d"
                        .formatted(field.label, own, rank, their, otherRank));
                if (field == Field.CALL || field == Field.COLLECTIVE) {
                    break;
                }
            }
        }
        return text.toString();
    }

    private Map<Field, String> fields() {
        Map<Field, String> fields = new EnumMap<>(Field.class);
        for (WireReader in = new WireReader(bytes); in.remaining() > 0; ) {
            fields.put(in.getEnum(FIELDS), in.getBoolean() ? Long.toString(in.getLong()) : in.getString());
        }
        return fields;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Signature that && Arrays.equals(bytes, that.bytes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }
}
