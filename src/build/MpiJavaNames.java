import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.classfile.constantpool.PoolEntry;
import java.nio.ByteBuffer;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Gives two classes of a jar the names that mpiJava has for them. Those differ only in case from Open MPI's names, so
 * no folder on macOS or Windows could hold their sources or class files.
 */
public final class MpiJavaNames {
    private static final Map<String, String> NAMES =
            Map.of("mpi/MpjCartComm", "mpi/Cartcomm", "mpi/MpjGraphComm", "mpi/Graphcomm");

    /** The magic number and the two versions come before the constant pool. */
    private static final int POOL_OFFSET = 8;

    private MpiJavaNames() {}

    /** Takes a jar, and changes it in place. */
    public static void main(String[] args) throws IOException {
        try (FileSystem jar = FileSystems.newFileSystem(Path.of(args[0]), Map.of("compressionMethod", "STORED"));
                Stream<Path> files = Files.list(jar.getPath("mpi"))) {
            for (Path file : files.toList()) {
                byte[] content = withNewNames(Files.readAllBytes(file));
                Files.delete(file);
                Files.write(jar.getPath(renamed(file.toString())), content);
            }
        }
    }

    /** A class file spells names only in the texts of its constant pool, and all else refers to those by index. */
    private static byte[] withNewNames(byte[] classFile) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        ByteBuffer in = ByteBuffer.wrap(classFile).position(POOL_OFFSET);
        int entries = in.getChar();
        out.write(classFile, 0, in.position());
        for (int index = 1; index < entries; index++) {
            int tag = in.get();
            out.write(tag);
            byte[] body = new byte[tag == PoolEntry.TAG_UTF8 ? in.getChar() : lengthOf(tag)];
            in.get(body);
            if (tag == PoolEntry.TAG_UTF8) {
                body = renamed(new String(body, ISO_8859_1)).getBytes(ISO_8859_1);
                out.writeShort(body.length);
            } else if (tag == PoolEntry.TAG_LONG || tag == PoolEntry.TAG_DOUBLE) {
                index++; // The format counts each of these as two entries.
            }
            out.write(body);
        }
        out.write(classFile, in.position(), in.remaining());
        return bytes.toByteArray();
    }

    private static int lengthOf(int tag) {
        return switch (tag) {
            case PoolEntry.TAG_CLASS, PoolEntry.TAG_STRING, PoolEntry.TAG_METHOD_TYPE -> 2;
            case PoolEntry.TAG_METHOD_HANDLE -> 3;
            case PoolEntry.TAG_LONG, PoolEntry.TAG_DOUBLE -> 8;
            default -> 4;
        };
    }

    private static String renamed(String text) {
        for (Map.Entry<String, String> name : NAMES.entrySet()) {
            text = text.replace(name.getKey(), name.getValue());
        }
        return text;
    }
}
