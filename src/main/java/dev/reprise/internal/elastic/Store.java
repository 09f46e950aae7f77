package dev.reprise.internal.elastic;

import com.google.common.base.Ascii;
import com.google.common.hash.Hashing;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.Edge;
import dev.reprise.api.View;
import dev.reprise.internal.elastic.Report.Generation;
import dev.reprise.internal.types.LiveState;
import dev.reprise.internal.types.MemoryTypes;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * One rank's two latest generations of the state. A new one overwrites the older, which is safe once all ranks are
 * known to have saved the newer. Until then a recovery may need either, since ranks can be one commit apart.
 *
 * <p>A recovery makes a new generation too, of the same step. So it spoils nothing if it is cut short, and it leaves
 * the copies where the new members need them. The program's memory is only ever touched by a local copy.
 */
final class Store {
    private static final int LONGEST_DESCRIPTION = 200;
    private static final long ALIGNMENT = 64;

    private final LiveState live;
    private final Driver driver;
    private final Arena arena;
    private final List<Slot> slots;
    private final List<Generation> generations = new ArrayList<>();
    private int keeper;
    private List<Integer> wards = List.of();

    /** The memory of a generation. {@code copies} has the own state of its wards, and may be longer than they need. */
    private record Slot(MemorySegment shared, MemorySegment own, List<MemorySegment> copies) {}

    Store(LiveState live, Driver driver, Arena arena) {
        this.live = live;
        this.driver = driver;
        this.arena = arena;
        slots = List.of(newSlot(), newSlot());
    }

    /** Equal for two processes only if their checkpoints have the same sizes and types. */
    static String describe(LiveState live) {
        String full = "shared " + typesOf(live.shared()) + " and own " + typesOf(live.own());
        return full.length() <= LONGEST_DESCRIPTION
                ? full
                : Ascii.truncate(full, LONGEST_DESCRIPTION, "...") + " (hash "
                        + Hashing.murmur3_128().hashUnencodedChars(full) + ")";
    }

    boolean hasOwnState() {
        return !live.own().isEmpty();
    }

    boolean hasSharedState() {
        return !live.shared().isEmpty();
    }

    List<Generation> generations() {
        return List.copyOf(generations);
    }

    /** Takes the program's memory, as it is, for generation 0. */
    void found() {
        generations.add(new Generation(0, 0, List.of()));
    }

    void forget() {
        generations.clear();
    }

    /** Saves the program's memory as the next step. */
    void save(Communicator world, Runnable next) {
        Generation last = generations.getLast();
        Slot slot = slotAfter(last);
        pack(live.shared(), slot.shared);
        pack(live.own(), slot.own);
        replicate(world, new Generation(last.number() + 1, last.step() + 1, wards), next);
    }

    /** Saves the census's common generation anew, and gives it to the members that lack it. */
    void restore(Communicator world, Census census, IntUnaryOperator hostOf, Runnable next) {
        Generation common = census.common().orElseThrow();
        generations.removeIf(generation -> generation.number() != common.number());
        Slot target = slotAfter(common);
        placeCopies(world, hostOf);
        // The next number may have been used for a commit that is now undone. All must have dropped that first.
        driver.run(
                world,
                Collective.barrier().withName("recovery"),
                () -> driver.run(
                        world,
                        (common.number() == 0 ? fillFirst(census, target) : refill(world, census, target))
                                .withName("recovery"),
                        () -> replicate(world, new Generation(common.number() + 1, common.step(), wards), next)));
    }

    /** Sets the program's memory to the newest generation. */
    void load() {
        Slot slot = slotOf(generations.getLast().number());
        unpack(slot.shared, live.shared());
        unpack(slot.own, live.own());
        publishStep();
    }

    void publishStep() {
        live.setStep(generations.getLast().step());
    }

    /** The program has not run on any rank yet, so a replacement's own memory is as good as that of the lost rank. */
    private Collective fillFirst(Census census, Slot target) {
        pack(live.shared(), target.shared);
        pack(live.own(), target.own);
        return Collective.broadcast(
                target.shared, Datatype.BYTE, census.firstRank().orElse(0));
    }

    private Collective refill(Communicator world, Census census, Slot target) {
        Slot source = slotOf(census.common().orElseThrow().number());
        List<Integer> holders = census.holders();
        int[] keepers = hasOwnState() ? census.keepers(world.size()) : new int[0];
        List<Edge> sends = new ArrayList<>();
        List<Edge> receives = new ArrayList<>();
        int self = world.rank();
        for (int member = 0; member < world.size(); member++) {
            if (holders.contains(member)) {
                continue;
            }
            int donor = holders.get(member % holders.size());
            if (self == donor) {
                sends.add(edge(member, source.shared));
            } else if (self == member) {
                receives.add(edge(donor, target.shared));
            }
            if (hasOwnState() && self == keepers[member]) {
                sends.add(edge(
                        member, source.copies.get(generations.getLast().wards().indexOf(member))));
            } else if (hasOwnState() && self == member) {
                receives.add(edge(keepers[member], target.own));
            }
        }
        if (holders.contains(self)) {
            target.shared.copyFrom(source.shared);
            target.own.copyFrom(source.own);
        }
        return Collective.exchange(sends, receives);
    }

    /** Swaps copies of the own state, and then counts the generation as saved. */
    private void replicate(Communicator world, Generation generation, Runnable next) {
        Runnable saved = () -> {
            generations.add(generation);
            next.run();
        };
        if (!hasOwnState() || world.size() == 1) {
            saved.run();
            return;
        }
        Slot slot = slotOf(generation.number());
        List<Edge> receives = new ArrayList<>();
        for (int ward : wards) {
            if (slot.copies.size() == receives.size()) {
                slot.copies.add(allocateFor(live.own()));
            }
            receives.add(edge(ward, slot.copies.get(receives.size())));
        }
        driver.run(
                world,
                Collective.exchange(List.of(edge(keeper, slot.own)), receives).withName("commit"),
                saved);
    }

    private void placeCopies(Communicator world, IntUnaryOperator hostOf) {
        if (hasOwnState()) {
            int[] keepers = keepersAmong(world.size(), hostOf);
            keeper = keepers[world.rank()];
            wards = IntStream.range(0, keepers.length)
                    .filter(rank -> rank != world.rank() && keepers[rank] == world.rank())
                    .boxed()
                    .toList();
        }
    }

    /** Who keeps each rank's copy. The ranks of a host deal theirs out to those of the hosts that follow it. */
    static int[] keepersAmong(int size, IntUnaryOperator hostOf) {
        List<Integer> byHost = IntStream.range(0, size)
                .boxed()
                .sorted(Comparator.comparingInt(hostOf::applyAsInt))
                .toList();
        int[] keepers = new int[size];
        int end;
        for (int start = 0; start < size; start = end) {
            int host = hostOf.applyAsInt(byHost.get(start));
            end = start;
            while (end < size && hostOf.applyAsInt(byHost.get(end)) == host) {
                end++;
            }
            int elsewhere = size - (end - start);
            for (int i = start; i < end; i++) {
                keepers[byHost.get(i)] = byHost.get((elsewhere == 0 ? i + 1 : end + (i - start) % elsewhere) % size);
            }
        }
        return keepers;
    }

    /** Gives up the generation whose memory that is. */
    private Slot slotAfter(Generation last) {
        generations.removeIf(generation -> generation.number() < last.number());
        return slotOf(last.number() + 1);
    }

    private Slot slotOf(long number) {
        return slots.get((int) (number % 2));
    }

    private Slot newSlot() {
        return new Slot(allocateFor(live.shared()), allocateFor(live.own()), new ArrayList<>());
    }

    private MemorySegment allocateFor(List<MemorySegment> parts) {
        return arena.allocate(parts.stream().mapToLong(MemorySegment::byteSize).sum(), ALIGNMENT);
    }

    private static void pack(List<MemorySegment> parts, MemorySegment packed) {
        long offset = 0;
        for (MemorySegment part : parts) {
            MemorySegment.copy(part, 0, packed, offset, part.byteSize());
            offset += part.byteSize();
        }
    }

    private static void unpack(MemorySegment packed, List<MemorySegment> parts) {
        long offset = 0;
        for (MemorySegment part : parts) {
            MemorySegment.copy(packed, offset, part, 0, part.byteSize());
            offset += part.byteSize();
        }
    }

    private static Edge edge(int peer, MemorySegment memory) {
        return new Edge(peer, View.of(memory, Datatype.BYTE, memory.byteSize()));
    }

    private static List<String> typesOf(List<MemorySegment> parts) {
        return parts.stream()
                .map(part -> part.byteSize() / MemoryTypes.of(part).byteSize() + " " + MemoryTypes.of(part))
                .toList();
    }
}
