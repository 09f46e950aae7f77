import static dev.reprise.api.Datatype.LONG;
import static java.lang.foreign.MemorySegment.ofArray;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.reprise.Reprise;
import dev.reprise.api.Blocks;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Op;
import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * Sorts keys that are spread over the ranks, so that each ends with a sorted run and the runs ascend with the rank. The
 * counts depend on the data and are never the same twice, so this uses one-shot calls on plain arrays, and no plans.
 *
 * <pre>bin/reprise run -n 4 examples/SampleSort.java</pre>
 */
public final class SampleSort {
    private static final int ROUNDS = 5;
    private static final int SAMPLES_PER_RANK = 64;

    private SampleSort() {}

    public static void main(String[] args) {
        try (Reprise reprise = Reprise.join()) {
            Communicator world = reprise.world();
            SplittableRandom random = new SplittableRandom(world.rank());
            for (int round = 1; round <= ROUNDS; round++) {
                long[] keys = random.longs(random.nextInt(30_000 * round, 40_000 * round))
                        .toArray();
                long[] sorted = sort(world, keys);
                check(world, keys, sorted);

                long total = world.allreduce(sorted.length, Op.SUM);
                long most = world.allreduce(sorted.length, Op.MAX);
                if (world.rank() == 0) {
                    System.out.printf("round %d: sorted %d keys, at most %d on a rank%n", round, total, most);
                }
            }
        }
    }

    private static long[] sort(Communicator world, long[] keys) {
        long[] mine = Arrays.stream(keys).sorted().toArray();
        long[] sendCounts = countBuckets(mine, chooseSplitters(world, mine));

        long[] bucket = world.shuffle(ofArray(mine), Blocks.packed(sendCounts), LONG)
                .data()
                .toArray(JAVA_LONG);
        Arrays.sort(bucket);
        return bucket;
    }

    /** The least key of every bucket but the first. All ranks see the same samples, and so choose alike. */
    private static long[] chooseSplitters(Communicator world, long[] sorted) {
        long[] samples = new long[SAMPLES_PER_RANK];
        Arrays.setAll(
                samples, i -> sorted.length == 0 ? 0 : sorted[(int) ((i + 0.5) * sorted.length / samples.length)]);
        long[] all = new long[SAMPLES_PER_RANK * world.size()];
        world.run(Collective.allgather(samples, all));
        Arrays.sort(all);

        long[] splitters = new long[world.size() - 1];
        Arrays.setAll(splitters, i -> all[(i + 1) * SAMPLES_PER_RANK]);
        return splitters;
    }

    private static long[] countBuckets(long[] sorted, long[] splitters) {
        long[] counts = new long[splitters.length + 1];
        int bucket = 0;
        for (long key : sorted) {
            while (bucket < splitters.length && key >= splitters[bucket]) {
                bucket++;
            }
            counts[bucket]++;
        }
        return counts;
    }

    /** Fails unless no lower rank has a greater key, and the keys have the count and the sum that they had. */
    private static void check(Communicator world, long[] before, long[] after) {
        long[] greatest = {Arrays.stream(after).max().orElse(Long.MIN_VALUE)};
        long[] greatestBelow = {Long.MIN_VALUE};
        world.run(Collective.exclusiveScan(greatest, greatestBelow, Op.MAX));

        long[] change = {
            after.length - before.length,
            Arrays.stream(after).sum() - Arrays.stream(before).sum()
        };
        world.run(Collective.allreduce(change, Op.SUM));

        if (after.length > 0 && after[0] < greatestBelow[0]) {
            throw new IllegalStateException("rank " + world.rank() + " has a key below those of a lower rank");
        } else if (change[0] != 0 || change[1] != 0) {
            throw new IllegalStateException("keys were lost or changed");
        }
    }
}
