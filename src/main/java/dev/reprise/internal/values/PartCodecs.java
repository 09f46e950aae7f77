package dev.reprise.internal.values;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.reprise.api.Codec;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The codecs of a record's simpler parts. */
final class PartCodecs {
    private PartCodecs() {}

    /** Writes whether there is a value, and then the value. */
    @SuppressWarnings("NullAway") // This is the one codec whose values may be null.
    record OrNull(Codec<Object> present) implements Codec<Object> {
        @Override
        public void write(Object value, DataOutput out) throws IOException {
            out.writeBoolean(value != null);
            if (value != null) {
                present.write(value, out);
            }
        }

        @Override
        public Object read(DataInput in) throws IOException {
            return in.readBoolean() ? present.read(in) : null;
        }
    }

    /**
     * Writes a string as the JVM stores it: a byte for each char if all fit, and otherwise two. UTF-8 would lose
     * unpaired surrogates, and {@code writeUTF} ends at 64 KiB.
     */
    record OfString() implements Codec<Object> {
        private static final ArrayCodec CHARS = ArrayCodec.ofNumbers(char.class);

        @Override
        public void write(Object value, DataOutput out) throws IOException {
            String text = (String) value;
            boolean latin1 = isLatin1(text);
            out.writeBoolean(latin1);
            if (latin1) {
                ArrayCodec.BYTES.write(text.getBytes(ISO_8859_1), out);
            } else {
                CHARS.write(text.toCharArray(), out);
            }
        }

        @Override
        public Object read(DataInput in) throws IOException {
            return in.readBoolean()
                    ? new String((byte[]) ArrayCodec.BYTES.read(in), ISO_8859_1)
                    : new String((char[]) CHARS.read(in));
        }

        private static boolean isLatin1(String text) {
            for (int i = 0; i < text.length(); i++) {
                if (text.charAt(i) > 0xff) {
                    return false;
                }
            }
            return true;
        }
    }

    /** Writes the ordinal. Ranks agree on its meaning, since the constants are part of the type's name. */
    record OfEnum(String name, List<Object> constants) implements Codec<Object> {
        @Override
        public void write(Object value, DataOutput out) throws IOException {
            out.writeInt(((Enum<?>) value).ordinal());
        }

        @Override
        public Object read(DataInput in) throws IOException {
            int ordinal = in.readInt();
            if (ordinal < 0 || ordinal >= constants.size()) {
                throw new IOException(name + " has no constant number " + ordinal);
            }
            return constants.get(ordinal);
        }
    }

    /** Writes a list as an array of objects. */
    record OfList(ArrayCodec elements) implements Codec<Object> {
        @Override
        public void write(Object value, DataOutput out) throws IOException {
            elements.write(((List<?>) value).toArray(), out);
        }

        @Override
        public Object read(DataInput in) throws IOException {
            return new ArrayList<>(Arrays.asList((Object[]) elements.read(in)));
        }
    }
}
