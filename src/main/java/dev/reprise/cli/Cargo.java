package dev.reprise.cli;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.escape.Escaper;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import com.google.common.hash.HashingOutputStream;
import com.google.common.io.MoreFiles;
import com.google.common.net.PercentEscaper;
import com.google.common.primitives.Bytes;
import java.io.BufferedOutputStream;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipOutputStream;

/**
 * The jars and folders that other hosts need: Reprise's and the program's. A host keeps each as {@code HASH/NAME} in
 * its cache, so that it is sent only once. The name stays because that of an automatic module comes from it.
 */
final class Cargo {
    private static final String MODULE_PATH = "--module-path=";
    /** The JVM is more lenient with a manifest's URLs than {@link URI} is. */
    private static final Escaper NOT_IN_URI = new PercentEscaper("-._~!$&'()*+,;=:@/%", false);

    private static final int MOST_FILES = 200_000;
    private static final long MOST_BYTES = 8L << 30;

    private record Source(Path path, boolean onlyClasses) {}

    /** A jar or a folder, with its files by their paths below the hash. */
    private record Parcel(String hash, String name, boolean folder, SortedMap<String, Item> items) {}

    private record Item(Path file, HashCode hash) {}

    private final List<Path> homes;
    private final OrphanReaper reaper;
    private final Map<Source, Parcel> parcels = new HashMap<>();
    private final Map<String, List<Source>> paths = new HashMap<>();
    private final Map<Set<String>, Path> archives = new HashMap<>();
    private int fileCount;
    private long byteCount;

    /** Finds and hashes all that a job needs. {@code origin} is the program's file. */
    Cargo(JobSpec job, Path origin, OrphanReaper reaper) throws IOException {
        this.reaper = reaper;
        homes = List.of(Path.of("").toAbsolutePath(), origin.toAbsolutePath().normalize());
        load(Program.ownClassPath(), false);
        load(job.program().classPath(), false);
        for (String option : job.jvmOptions()) {
            if (option.startsWith(MODULE_PATH)) {
                load(option.substring(MODULE_PATH.length()), true);
            }
        }
    }

    List<String> hashes() {
        return parcels.values().stream().map(Parcel::hash).distinct().toList();
    }

    /** The same job with the paths of a host whose cache is the given folder. */
    JobSpec relocate(JobSpec job, String cache, Map<String, String> environment) {
        List<String> options = job.jvmOptions().stream()
                .map(option -> option.startsWith(MODULE_PATH)
                        ? MODULE_PATH + relocate(option.substring(MODULE_PATH.length()), cache)
                        : option)
                .toList();
        return job.with(options, job.program().on(relocate(job.program().classPath(), cache)), environment);
    }

    String relocate(String path, String cache) {
        List<String> there = new ArrayList<>();
        for (Source source : requireNonNull(paths.get(path))) {
            Parcel parcel = requireNonNull(parcels.get(source));
            there.add(cache + "/" + parcel.hash() + "/" + parcel.name());
        }
        return String.join(":", there);
    }

    /** A zip file with the given parcels. Hosts mostly lack the same ones, and then share it. */
    synchronized Path archive(Set<String> hashes) throws IOException {
        Path archive = archives.get(hashes);
        if (archive != null) {
            return archive;
        }
        archive = reaper.file("cargo-" + archives.size() + ".zip");
        Set<String> left = new LinkedHashSet<>(hashes);
        try (ZipOutputStream zip = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(archive)))) {
            for (Parcel parcel : parcels.values()) {
                if (!left.remove(parcel.hash())) {
                    continue;
                }
                zip.setLevel(parcel.folder() ? Deflater.BEST_SPEED : Deflater.NO_COMPRESSION);
                if (parcel.folder()) {
                    zip.putNextEntry(new ZipEntry(parcel.hash() + "/" + parcel.name() + "/"));
                }
                for (Map.Entry<String, Item> item : parcel.items().entrySet()) {
                    zip.putNextEntry(new ZipEntry(parcel.hash() + "/" + item.getKey()));
                    copy(item.getValue(), zip);
                }
            }
        }
        archives.put(hashes, archive);
        return archive;
    }

    private void load(String path, boolean modules) throws IOException {
        Set<Source> found = new LinkedHashSet<>();
        for (Path entry : Program.entries(path)) {
            add(entry.normalize(), modules, found);
        }
        paths.put(path, List.copyOf(found));
    }

    /** Like the JVM, this passes over an entry that does not exist. */
    private void add(Path entry, boolean modules, Set<Source> found) throws IOException {
        Source source = new Source(entry, !modules && holdsMoreThanTheProgram(entry));
        if (!Files.exists(entry) || !found.add(source)) {
            return;
        }
        if (!parcels.containsKey(source)) {
            parcels.put(source, pack(entry, source.onlyClasses()));
        }
        if (!modules && Files.isRegularFile(entry)) {
            for (Path library : librariesOf(entry)) {
                add(library, false, found);
            }
        }
    }

    /** What a jar's manifest adds to the class path. On another host those no longer lie beside it. */
    private static List<Path> librariesOf(Path file) throws IOException {
        try (JarFile jar = new JarFile(file.toFile(), false)) {
            String urls = jar.getManifest() == null
                    ? null
                    : jar.getManifest().getMainAttributes().getValue(Attributes.Name.CLASS_PATH);
            URI base = file.toRealPath().toUri();
            return Splitter.on(' ')
                    .omitEmptyStrings()
                    .splitToStream(Objects.requireNonNullElse(urls, ""))
                    .map(url -> base.resolve(NOT_IN_URI.escape(url)))
                    .filter(url -> "file".equals(url.getScheme()))
                    .map(url -> Path.of(url).normalize())
                    .toList();
        } catch (ZipException e) {
            return List.of(); // The JVM too passes over a file on the class path that is no jar.
        }
    }

    /**
     * The working folder is on the class path by default, and so is a source file's. Either may be a home full of data
     * and secrets, so only its classes are sent.
     */
    private boolean holdsMoreThanTheProgram(Path entry) {
        return Files.isDirectory(entry) && homes.stream().anyMatch(home -> home.startsWith(entry));
    }

    private Parcel pack(Path entry, boolean onlyClasses) throws IOException {
        String name = Objects.toString(entry.getFileName(), "root");
        Finder finder = new Finder(entry, name, onlyClasses);
        Files.walkFileTree(entry, Set.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, finder);
        Hasher hasher = Hashing.sha256().newHasher().putString(name + "\0", UTF_8);
        finder.items.forEach((path, item) ->
                hasher.putString(path + "\0", UTF_8).putBytes(item.hash().asBytes()));
        return new Parcel(hasher.hash().toString(), name, Files.isDirectory(entry), finder.items);
    }

    /** A host trusts a hash for good, so a file that a build has changed meanwhile must not get there under the old. */
    private static void copy(Item item, ZipOutputStream zip) throws IOException {
        HashingOutputStream hashing = new HashingOutputStream(Hashing.sha256(), zip);
        Files.copy(item.file(), hashing);
        if (!hashing.hash().equals(item.hash())) {
            throw new IOException(item.file() + " changed while it was being sent");
        }
    }

    /** Lists the files of one parcel. It leaves out hidden ones, such as a repository's history. */
    private final class Finder extends SimpleFileVisitor<Path> {
        final SortedMap<String, Item> items = new TreeMap<>();
        private final Path root;
        private final String name;
        private final boolean onlyClasses;

        Finder(Path root, String name, boolean onlyClasses) {
            this.root = root;
            this.name = name;
            this.onlyClasses = onlyClasses;
        }

        /** A search for classes keeps to folders that could be packages, and follows no link to a data set. */
        @Override
        public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
            boolean noPackage = !folder.equals(root)
                    && (Files.isSymbolicLink(folder)
                            || !String.valueOf(folder.getFileName()).matches("\\p{javaJavaIdentifierStart}.*"));
            return isHidden(folder) || (onlyClasses && noPackage)
                    ? FileVisitResult.SKIP_SUBTREE
                    : FileVisitResult.CONTINUE;
        }

        @Override
        public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
            String path = root.relativize(file).toString().replace(File.separatorChar, '/');
            if (attributes.isRegularFile() && !isHidden(file) && (!onlyClasses || isClassAt(path, file))) {
                byteCount += attributes.size();
                checkArgument(
                        ++fileCount <= MOST_FILES && byteCount <= MOST_BYTES,
                        "with %s, the program has more than the %s files or %s GiB that can be sent to other hosts",
                        root,
                        MOST_FILES,
                        MOST_BYTES >> 30);
                HashCode hash = MoreFiles.asByteSource(file).hash(Hashing.sha256());
                items.put(path.isEmpty() ? name : name + "/" + path, new Item(file, hash));
            }
            return FileVisitResult.CONTINUE;
        }

        /** No JVM of this user could load a class from a folder that cannot be read. */
        @Override
        public FileVisitResult visitFileFailed(Path file, IOException failure) throws IOException {
            return onlyClasses ? FileVisitResult.CONTINUE : super.visitFileFailed(file, failure);
        }

        private boolean isHidden(Path path) {
            return !path.equals(root) && String.valueOf(path.getFileName()).startsWith(".");
        }

        /** A class holds its own name. One that lies deeper than that says, as in a build's folder, is not loaded. */
        private static boolean isClassAt(String path, Path file) throws IOException {
            return path.endsWith(".class")
                    && Bytes.indexOf(
                                    Files.readAllBytes(file),
                                    path.replaceFirst("\\.class$", "").getBytes(UTF_8))
                            >= 0;
        }
    }
}
