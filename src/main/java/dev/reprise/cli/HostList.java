package dev.reprise.cli;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.net.InetAddresses;
import dev.reprise.internal.algorithm.TextFile;
import dev.reprise.internal.config.Values;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The hosts of {@code --hosts} or of a host file, and their slots. An entry is {@code a}, as in MPJ Express, or {@code
 * a:4}, as in MPICH, or {@code a slots=4}, as in Open MPI.
 */
final class HostList {
    private static final Pattern HOST =
            Pattern.compile("(?:(\\w[\\w.@\\\\$-]*)@)?(?:\\[([\\p{XDigit}:.]+)]|(\\w[\\w.-]*))(?::(.*))?");
    private static final Splitter ENTRIES =
            Splitter.onPattern("[,;]").trimResults().omitEmptyStrings();

    private record Entry(Machine machine, int slots) {}

    private final List<Entry> entries = new ArrayList<>();
    private final Map<Machine, Integer> mostSlots = new HashMap<>();

    /** The first spelling of each name, since a host's name has no case but an alias of ssh has. */
    private final Map<String, String> spellings = new HashMap<>();

    private HostList() {}

    static HostList parse(String text) {
        HostList list = new HostList();
        ENTRIES.split(text).forEach(list::add);
        checkArgument(!list.entries.isEmpty(), "--hosts names no host");
        return list;
    }

    static HostList read(Path file) {
        HostList list = new HostList();
        for (TextFile.Line line : TextFile.read(file).lines()) {
            line.parse(_ -> ENTRIES.split(line.typed()).forEach(list::add));
        }
        checkArgument(!list.entries.isEmpty(), "%s names no host", file);
        return list;
    }

    int slots() {
        return (int) Math.min(entries.stream().mapToLong(Entry::slots).sum(), Integer.MAX_VALUE);
    }

    /** The host of each rank. Ranks fill the slots in order, and start again from the top if there are too few. */
    List<Machine> place(int ranks) {
        List<Machine> placed = new ArrayList<>();
        Multiset<Machine> counts = HashMultiset.create();
        while (placed.size() < ranks) {
            int before = placed.size();
            for (Entry entry : entries) {
                int room = mostSlots.getOrDefault(entry.machine(), ranks) - counts.count(entry.machine());
                for (int slot = 0; slot < Math.min(entry.slots(), room) && placed.size() < ranks; slot++) {
                    placed.add(entry.machine());
                    counts.add(entry.machine());
                }
            }
            checkArgument(placed.size() > before, "max_slots allows only %s of the %s ranks", before, ranks);
        }
        return placed;
    }

    private void add(String entry) {
        List<String> words = Splitter.onPattern("\\s+").splitToList(entry.replaceAll("\\s*([=:])\\s*", "$1"));
        String first = words.getFirst();
        Matcher host = HOST.matcher(InetAddresses.isInetAddress(first) ? "[" + first + "]" : first);
        checkArgument(
                host.matches() && !first.matches("\\d+"), "'%s' is not a host, such as node1 or me@node1:4", first);
        String name = host.group(2) != null ? host.group(2) : host.group(3);

        Map<String, String> fields = new HashMap<>();
        if (host.group(1) != null) {
            fields.put("user", host.group(1));
        }
        if (host.group(4) != null) {
            fields.put("slots", host.group(4));
        }
        for (String word : words.subList(1, words.size())) {
            int equals = word.indexOf('=');
            checkArgument(
                    equals > 0 || word.matches("\\d+"),
                    "'%s' follows %s: give each host a line or a comma",
                    word,
                    name);
            String key = equals > 0 ? keyOf(word.substring(0, equals)) : "slots";
            checkArgument(fields.put(key, word.substring(equals + 1)) == null, "%s has %s twice", name, key);
        }

        Machine machine = new Machine(
                spellings.computeIfAbsent(name.toLowerCase(Locale.ROOT), _ -> name),
                fields.getOrDefault("user", ""),
                Values.natural(fields.getOrDefault("port", "0")),
                fields.getOrDefault("ifhn", ""));
        String most = fields.get("max_slots");
        if (most != null) {
            mostSlots.merge(machine, Values.natural(most), Integer::sum);
        }
        entries.add(new Entry(machine, Values.positive(fields.getOrDefault("slots", most == null ? "1" : most))));
    }

    private static String keyOf(String typed) {
        return switch (typed.toLowerCase(Locale.ROOT).replace('-', '_')) {
            case "slots", "cpu", "count" -> "slots";
            case "max_slots", "slots_max" -> "max_slots";
            case "user", "username" -> "user";
            case "port" -> "port";
            case "ifhn" -> "ifhn";
            default ->
                throw new IllegalArgumentException(
                        "'" + typed + "' is not one of slots, max_slots, user, port and ifhn");
        };
    }
}
