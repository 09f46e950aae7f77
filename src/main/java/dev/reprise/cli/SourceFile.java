package dev.reprise.cli;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.util.JavacTask;
import dev.reprise.internal.kernel.VectorModule;
import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** A program in source form, under the rules of {@code java File.java}: it may use the sources that lie around it. */
final class SourceFile extends SimpleJavaFileObject {
    private final Path file;
    private final String text;

    SourceFile(Path file) throws IOException {
        super(file.toUri(), Kind.SOURCE);
        checkArgument(Files.isRegularFile(file), "%s: no such file", file);
        this.file = file;
        text = new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
    }

    @Override
    public String getName() {
        return file.toString();
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
        return text;
    }

    /** A public class need not be named after this file. */
    @Override
    public boolean isNameCompatible(String simpleName, Kind kind) {
        return kind == Kind.SOURCE && !simpleName.endsWith("-info");
    }

    Program compile(String classPath, Path classes) throws IOException {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        checkArgument(javac != null, "this Java has no compiler for %s; use a full JDK, or name a class", file);
        StringWriter messages = new StringWriter();
        try (StandardJavaFileManager files = javac.getStandardFileManager(null, null, StandardCharsets.UTF_8)) {
            JavacTask parser =
                    (JavacTask) javac.getTask(messages, files, _ -> {}, List.of("-proc:none"), null, List.of(this));
            CompilationUnitTree unit = parser.parse().iterator().next();
            String packageName = Objects.toString(unit.getPackageName(), "");
            String root = root(packageName).toString();
            List<String> options = List.of(
                    "-d",
                    classes.toString(),
                    "-cp",
                    classPath,
                    "-sourcepath",
                    root,
                    "-g",
                    "-proc:none",
                    "-nowarn",
                    "-Xprefer:source",
                    "--add-modules",
                    VectorModule.NAME);
            boolean compiled = javac.getTask(messages, files, null, options, null, List.of(this))
                    .call();
            checkArgument(
                    compiled,
                    "%s does not compile:\n%s",
                    file,
                    messages.toString().strip());
            String prefix = packageName.isEmpty() ? "" : packageName + ".";
            Program program = new Program(
                    ownPathIfUnrelated(classes) + String.join(File.pathSeparator, classes.toString(), classPath, root),
                    prefix + mainClass(unit));
            return usesVectors(classes)
                    ? new Program(Stream.concat(Stream.of(VectorModule.AT_START), program.words().stream())
                            .toList())
                    : program;
        }
    }

    /** Ranks start sooner without that module, so only a program that names it gets it. */
    private static boolean usesVectors(Path classes) throws IOException {
        try (Stream<Path> files = Files.walk(classes)) {
            for (Path compiled : files.filter(Files::isRegularFile).toList()) {
                if (Files.readString(compiled, StandardCharsets.ISO_8859_1)
                        .contains(VectorModule.NAME.replace('.', '/'))) {
                    return true;
                }
            }
            return false;
        }
    }

    /**
     * The {@link ClassArchive} needs this JVM's class path first, but that must not hide a class that has just been
     * compiled.
     */
    private static String ownPathIfUnrelated(Path classes) throws IOException {
        try (Stream<Path> files = Files.walk(classes)) {
            boolean hides = files.filter(Files::isRegularFile)
                    .anyMatch(compiled -> ClassLoader.getSystemResource(
                                    classes.relativize(compiled).toString().replace(File.separatorChar, '/'))
                            != null);
            return hides ? "" : System.getProperty("java.class.path", "") + File.pathSeparator;
        }
    }

    /** The first class if it declares {@code main}; otherwise the one named after the file, if there is one. */
    private String mainClass(CompilationUnitTree unit) {
        List<ClassTree> types = unit.getTypeDecls().stream()
                .filter(ClassTree.class::isInstance)
                .map(ClassTree.class::cast)
                .toList();
        checkArgument(!types.isEmpty(), "%s declares no class", file);
        ClassTree first = types.getFirst();
        boolean declaresMain = first.getMembers().stream()
                .anyMatch(member ->
                        member instanceof MethodTree method && method.getName().contentEquals("main"));
        return types.stream()
                .filter(type -> !declaresMain && file.endsWith(type.getSimpleName() + ".java"))
                .findFirst()
                .orElse(first)
                .getSimpleName()
                .toString();
    }

    /** The folder above the package's folders, or the file's own if it does not lie in them. */
    private Path root(String packageName) {
        Path folder = file.toAbsolutePath().resolveSibling("").normalize();
        List<String> names = Splitter.on('.').omitEmptyStrings().splitToList(packageName);
        boolean inPackage = !names.isEmpty() && folder.endsWith(String.join(File.separator, names));
        return inPackage ? folder.resolve("../".repeat(names.size())).normalize() : folder;
    }
}
