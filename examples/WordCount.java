import static java.util.Comparator.comparingLong;

import dev.reprise.Reprise;
import dev.reprise.api.Codec;
import dev.reprise.api.Communicator;
import dev.reprise.api.Op;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Counts the words of some UTF-8 files, and prints the most frequent. Each rank counts its share of the lines. A
 * shuffle then brings all counts of one word to one rank, which adds them up.
 *
 * <pre>bin/reprise run -n 4 examples/WordCount.java README.md CHANGELOG.md</pre>
 */
public final class WordCount {
    private static final Pattern WORD = Pattern.compile("\\p{L}[\\p{L}\\p{M}]*");
    private static final int SHOWN = 10;

    record Count(String word, long times) {}

    /** The most frequent words that some ranks know of, in descending order. */
    record Top(List<Count> counts) {
        static Top of(Stream<Count> counts) {
            return new Top(counts.sorted(comparingLong(Count::times).reversed().thenComparing(Count::word))
                    .limit(SHOWN)
                    .toList());
        }

        Top merge(Top other) {
            return of(Stream.concat(counts.stream(), other.counts.stream()));
        }
    }

    private WordCount() {}

    public static void main(String[] args) throws IOException {
        try (Reprise reprise = Reprise.join()) {
            Communicator world = reprise.world();
            Map<String, Long> seen = new HashMap<>();
            for (String file : args.length > 0 ? List.of(args) : List.of("README.md")) {
                countShare(world, Path.of(file), seen);
            }

            // A string's hash code is the same in every JVM, so all ranks pick the same owner for a word.
            List<Count> arrived = world.values(Codec.of(Count.class))
                    .shuffle(counts(seen).toList(), count -> Math.floorMod(count.word.hashCode(), world.size()));
            Map<String, Long> owned = new HashMap<>();
            arrived.forEach(count -> owned.merge(count.word, count.times, Long::sum));

            Top top = world.values(Codec.of(Top.class)).allreduce(Top.of(counts(owned)), Top::merge);
            long words = world.allreduce(counts(owned).mapToLong(Count::times).sum(), Op.SUM);
            long different = world.allreduce(owned.size(), Op.SUM);
            if (world.rank() == 0) {
                top.counts.forEach(count -> System.out.println(count.times + " " + count.word));
                System.out.println(words + " words, " + different + " different");
            }
        }
    }

    private static void countShare(Communicator world, Path file, Map<String, Long> seen) throws IOException {
        try (BufferedReader reader = Files.newBufferedReader(file)) {
            long number = 0;
            for (String line = reader.readLine(); line != null; line = reader.readLine()) {
                if (number++ % world.size() == world.rank()) {
                    WORD.matcher(line.toLowerCase(Locale.ROOT))
                            .results()
                            .forEach(word -> seen.merge(word.group(), 1L, Long::sum));
                }
            }
        } catch (CharacterCodingException e) {
            throw new IOException(file + " is not UTF-8", e);
        }
    }

    private static Stream<Count> counts(Map<String, Long> times) {
        return times.entrySet().stream().map(entry -> new Count(entry.getKey(), entry.getValue()));
    }
}
