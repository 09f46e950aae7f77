import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.reprise.Reprise;
import dev.reprise.api.Blocks;
import dev.reprise.api.Codec;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.Op;
import dev.reprise.api.Values;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * What a shuffle of records costs by Values, beside packing them by hand. Every way starts and ends with a list of
 * records, and the ways take turns. usage: Records [RECORDS_PER_RANK]
 */
public final class Records {
    private static final int FIELDS = 3;
    private static final int WARM_UPS = 8;
    private static final int TURNS = 15;

    record Particle(long id, double x, double y) {}

    private final Communicator world;
    private final int ranks;
    private final List<Particle> particles;
    private final MemorySegment keptSend;
    private final MemorySegment keptReceive;

    private Records(Communicator world, int count) {
        this.world = world;
        ranks = world.size();
        SplittableRandom random = new SplittableRandom(world.rank());
        particles = Stream.generate(() -> new Particle(random.nextLong(), random.nextDouble(), random.nextDouble()))
                .limit(count)
                .toList();
        keptSend = world.allocate(Datatype.LONG, (long) FIELDS * count);
        keptReceive = world.allocate(Datatype.LONG, (long) FIELDS * byValues().size());
    }

    public static void main(String[] args) {
        try (Reprise reprise = Reprise.join()) {
            new Records(reprise.world(), args.length > 0 ? Integer.parseInt(args[0]) : 1_000_000).compare();
        }
    }

    private void compare() {
        List<Supplier<List<Particle>>> ways = List.of(this::byValues, this::byHand, this::byHandInKeptMemory);
        List<Particle> expected = byHand();
        long[][] nanos = new long[ways.size()][TURNS];
        for (int turn = -WARM_UPS; turn < TURNS; turn++) {
            for (int i = 0; i < ways.size(); i++) {
                // The order rotates, so that no way always follows the same one's garbage.
                int way = Math.floorMod(turn + i, ways.size());
                world.barrier();
                long begin = System.nanoTime();
                List<Particle> result = ways.get(way).get();
                nanos[way][Math.max(turn, 0)] = world.allreduce(System.nanoTime() - begin, Op.MAX);
                if (!result.equals(expected)) {
                    throw new IllegalStateException("way " + way + " gave other records");
                }
            }
        }
        if (world.rank() == 0) {
            System.out.printf("%d records on each of %d ranks%n", particles.size(), ranks);
            List<String> names = List.of("Values", "by hand", "by hand, in kept memory");
            for (int way = 0; way < ways.size(); way++) {
                System.out.printf(
                        "%-24s median %6.1f ms (Values takes %.2f times that), mean %6.1f ms (%.2f)%n",
                        names.get(way),
                        median(nanos[way]) / 1e6,
                        median(nanos[0]) / median(nanos[way]),
                        mean(nanos[way]) / 1e6,
                        mean(nanos[0]) / mean(nanos[way]));
            }
        }
    }

    private int rankOf(Particle particle) {
        return (int) (particle.x * ranks);
    }

    private List<Particle> byValues() {
        Values<Particle> values = world.values(Codec.of(Particle.class));
        return values.shuffle(particles, this::rankOf);
    }

    private List<Particle> byHand() {
        MemorySegment send = MemorySegment.ofArray(new long[FIELDS * particles.size()]);
        return unpack(
                world.shuffle(send, Blocks.packed(pack(send)), Datatype.LONG).data());
    }

    /** The best that a program can do if it knows how much will arrive: it allocates nothing but the records. */
    private List<Particle> byHandInKeptMemory() {
        long[] sent = pack(keptSend);
        long[] received = new long[ranks];
        world.run(Collective.alltoall(sent, received));
        world.run(Collective.alltoallv(
                keptSend, Blocks.packed(sent), keptReceive, Blocks.packed(received), Datatype.LONG));
        return unpack(keptReceive);
    }

    /** Returns the number of longs for each rank. */
    private long[] pack(MemorySegment send) {
        long[] counts = new long[ranks];
        for (Particle particle : particles) {
            counts[rankOf(particle)] += FIELDS;
        }
        long[] next = new long[ranks];
        Arrays.setAll(next, Blocks.packed(counts)::displacement);
        for (Particle particle : particles) {
            int rank = rankOf(particle);
            send.setAtIndex(JAVA_LONG, next[rank], particle.id);
            send.setAtIndex(JAVA_DOUBLE, next[rank] + 1, particle.x);
            send.setAtIndex(JAVA_DOUBLE, next[rank] + 2, particle.y);
            next[rank] += FIELDS;
        }
        return counts;
    }

    private static List<Particle> unpack(MemorySegment data) {
        int longs = (int) (data.byteSize() / Long.BYTES);
        List<Particle> result = new ArrayList<>(longs / FIELDS);
        for (int i = 0; i < longs; i += FIELDS) {
            result.add(new Particle(
                    data.getAtIndex(JAVA_LONG, i),
                    data.getAtIndex(JAVA_DOUBLE, i + 1),
                    data.getAtIndex(JAVA_DOUBLE, i + 2)));
        }
        return result;
    }

    private static double median(long[] nanos) {
        return Arrays.stream(nanos).sorted().toArray()[nanos.length / 2];
    }

    private static double mean(long[] nanos) {
        return Arrays.stream(nanos).average().orElseThrow();
    }
}
