import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * Rewrites a folder of classes so that a JVM with no flags starts and warms them sooner. They do the same without it.
 * The classes and their libraries must be on the class path. usage: PostCompile FOLDER
 */
public final class PostCompile {
    private PostCompile() {}

    public static void main(String[] args) throws IOException {
        Path folder = Path.of(args[0]);
        List<Path> classes;
        try (Stream<Path> files = Files.walk(folder)) {
            classes = files.filter(file -> file.toString().endsWith(".class"))
                    .sorted()
                    .toList();
        }
        for (Path file : classes) {
            new LambdaClasses(folder, file).write();
            BoundaryPadding.apply(file);
        }
    }
}
