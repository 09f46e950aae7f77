package dev.reprise.internal.config;

import static com.google.common.base.Preconditions.checkArgument;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads a secret from a file, so that it is the same whichever editor or shell saved it. */
final class SecretFile {
    private static final int MOST_BYTES = 4096;
    private static final String BYTE_ORDER_MARK = "\ufeff";

    private SecretFile() {}

    static String read(Setting setting, String path) {
        String source = setting.variable() + ": " + path;
        try (InputStream in = Files.newInputStream(Path.of(path))) {
            byte[] bytes = in.readNBytes(MOST_BYTES + 1);
            checkArgument(bytes.length <= MOST_BYTES, "%s has more than %s bytes", source, MOST_BYTES);
            String secret = charsetOf(bytes)
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString()
                    .replace(BYTE_ORDER_MARK, "")
                    .replace("\r\n", "\n")
                    .strip();
            checkArgument(!secret.isEmpty(), "%s is empty", source);
            return secret;
        } catch (CharacterCodingException e) {
            throw new IllegalArgumentException(source + " is not text in UTF-8 or UTF-16", e);
        } catch (IOException e) {
            throw new IllegalArgumentException(source + " cannot be read: " + e, e);
        }
    }

    /** PowerShell writes UTF-16. Its mark begins with one of the two bytes that UTF-8 never uses. */
    private static Charset charsetOf(byte[] bytes) {
        boolean marked = bytes.length > 0 && Byte.toUnsignedInt(bytes[0]) >= 0xfe;
        return marked ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8;
    }
}
