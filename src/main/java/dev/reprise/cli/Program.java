package dev.reprise.cli;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.zip.ZipException;

/** What each rank runs, as the last words of a {@code java} command. */
record Program(List<String> words) {
    private static final Pattern OWN_MODULE = Pattern.compile("(reprise(-\\d.*)?|guava|failureaccess|jucx)\\.jar");

    static final String NO_CLASS = "there is no class %s on the class path; add its jar or folder with -cp";

    Program(String classPath, String className) {
        this(List.of("-cp", classPath, className));
    }

    /** {@code java -jar} would drop Reprise from the class path, so this does what it does with the manifest. */
    static Program ofJar(Path file, String classPath) throws IOException {
        checkArgument(Files.isRegularFile(file), "there is no jar %s", file);
        try (JarFile jar = new JarFile(file.toFile())) {
            Attributes manifest = Objects.requireNonNullElseGet(jar.getManifest(), Manifest::new)
                    .getMainAttributes();
            String main = manifest.getValue(Attributes.Name.MAIN_CLASS);
            checkArgument(main != null, "%s names no Main-Class; run it with -cp and the class's name", file);
            List<String> words = new ArrayList<>();
            for (String grant : List.of("add-opens", "add-exports")) {
                Splitter.on(' ')
                        .omitEmptyStrings()
                        .split(Objects.requireNonNullElse(manifest.getValue(grant), ""))
                        .forEach(target -> words.add("--" + grant + "=" + target + "=ALL-UNNAMED"));
            }
            words.addAll(List.of("-cp", classPath + File.pathSeparator + file, main.strip()));
            return new Program(words);
        } catch (ZipException e) {
            throw new IllegalArgumentException(file + " is not a jar: " + e.getMessage(), e);
        }
    }

    static Program ofModule(String name, String classPath) {
        return new Program(List.of("-cp", classPath, "--module", name));
    }

    /** The flags that put the user's modules, and then Reprise's own, on the module path. */
    static List<String> moduleOptions(String modulePath) throws IOException {
        List<String> path = new ArrayList<>(List.of(modulePath));
        for (Path entry : entries(ownClassPath())) {
            if (OWN_MODULE.matcher(String.valueOf(entry.getFileName())).matches()) {
                path.add(entry.toString());
            }
        }
        return List.of(
                "--module-path=" + String.join(File.pathSeparator, path),
                "--add-modules=dev.reprise",
                "--enable-native-access=dev.reprise");
    }

    /** Finds a class, or compiles a source file into {@code scratch}, so that a mistake is reported once. */
    static Program prepare(String name, String classPath, Path scratch) throws IOException {
        if (name.endsWith(".java")) {
            return new SourceFile(Path.of(name)).compile(expanded(classPath), scratch);
        }
        try (URLClassLoader loader = new URLClassLoader(urls(classPath), null)) {
            checkArgument(loader.findResource(name.replace('.', '/') + ".class") != null, NO_CLASS, name);
        }
        return new Program(classPath, name);
    }

    String classPath() {
        return words.get(words.indexOf("-cp") + 1);
    }

    /** The same program on another class path. */
    Program on(String classPath) {
        List<String> all = new ArrayList<>(words);
        all.set(words.indexOf("-cp") + 1, classPath);
        return new Program(all);
    }

    /** The same program as so many threads of one JVM. */
    Program asThreads(int ranks) {
        List<String> all = new ArrayList<>(words);
        all.addAll(all.size() - 1, List.of(RankThreads.class.getName(), "-n", Integer.toString(ranks), "-cp", ""));
        return new Program(all);
    }

    static String ownClassPath() {
        return System.getProperty("java.class.path", "");
    }

    static String defaultClassPath() {
        return System.getenv().getOrDefault("CLASSPATH", ".");
    }

    /** The same class path with absolute paths, and no wildcard. */
    static String expanded(String classPath) throws IOException {
        return entries(classPath).stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator));
    }

    static URL[] urls(String classPath) throws IOException {
        List<URL> urls = new ArrayList<>();
        for (Path entry : entries(classPath)) {
            urls.add(entry.toUri().toURL());
        }
        return urls.toArray(new URL[0]);
    }

    /** Expands {@code lib/*}, as the {@code java} command does. */
    static List<Path> entries(String classPath) throws IOException {
        List<Path> entries = new ArrayList<>();
        for (String text : Splitter.on(File.pathSeparator).split(classPath)) {
            // On Windows no path may hold a star.
            boolean wildcard = text.equals("*") || text.endsWith("/*") || text.endsWith(File.separator + "*");
            Path entry = Path.of(wildcard ? text.substring(0, text.length() - 1) : text)
                    .toAbsolutePath();
            if (wildcard && Files.isDirectory(entry)) {
                try (DirectoryStream<Path> jars = Files.newDirectoryStream(entry, "*.{jar,JAR}")) {
                    jars.forEach(entries::add);
                }
            } else {
                entries.add(entry);
            }
        }
        return entries;
    }
}
