import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * Rewrites a folder of classes so that a JVM with no flags starts and warms them sooner. They do the same without it.
 * It leaves what it has rewritten before, so a change here needs {@code mvn clean}. The classes and their libraries
 * must be on the class path.
 */
public final class PostCompile {
    private PostCompile() {}

    /** Takes the folder. */
    public static void main(String[] args) throws IOException {
        Path folder = Path.of(args[0]);
        for (Path file : classesIn(folder)) {
            if (LambdaClasses.isStale(file)) {
                Files.delete(file);
            }
        }
        for (Path file : classesIn(folder)) {
            new LambdaClasses(folder, file).write();
            BoundaryPadding.apply(file);
        }
    }

    private static List<Path> classesIn(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(file -> file.toString().endsWith(".class"))
                    .sorted()
                    .toList();
        }
    }
}
