import static dev.reprise.api.Communicator.ANY_SOURCE;
import static dev.reprise.api.Communicator.ANY_TAG;

import dev.reprise.Reprise;
import dev.reprise.api.Communicator;
import dev.reprise.api.PeerFailedException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Counts primes with a master that hands out ranges. The last worker dies in its first one, and the master gives that
 * range to another.
 *
 * <pre>bin/reprise run -n 4 --keep-going examples/TaskFarm.java</pre>
 */
public final class TaskFarm {
    private static final int RANGES = 40;
    private static final int RANGE = 50_000;
    private static final int WORK = 0;
    private static final int STOP = 1;

    private TaskFarm() {}

    public static void main(String[] args) {
        try (Reprise reprise = Reprise.join()) {
            Communicator world = reprise.world();
            if (world.size() < 3) {
                throw new IllegalArgumentException("this needs a master and two workers: run it with -n 3 or more");
            } else if (world.rank() == 0) {
                lead(world);
            } else {
                work(world);
            }
        }
    }

    private static void lead(Communicator world) {
        Deque<Integer> open =
                new ArrayDeque<>(IntStream.range(0, RANGES).boxed().toList());
        Deque<Integer> idle =
                new ArrayDeque<>(IntStream.range(1, world.size()).boxed().toList());
        Map<Integer, Integer> rangeOfWorker = new HashMap<>();
        long primes = 0;
        while (!open.isEmpty() || !rangeOfWorker.isEmpty()) {
            try {
                while (!open.isEmpty() && !idle.isEmpty()) {
                    int worker = idle.remove();
                    rangeOfWorker.put(worker, open.element());
                    world.send(new int[] {open.remove()}, worker, WORK);
                }
                long[] count = new long[1];
                int worker = world.receive(count, ANY_SOURCE, WORK).source();
                // A result that a worker sent just before it died has been handed out again.
                if (rangeOfWorker.remove(worker) != null) {
                    primes += count[0];
                    idle.add(worker);
                }
            } catch (PeerFailedException e) {
                System.out.println(e.getMessage());
                idle.remove(e.rank());
                Optional.ofNullable(rangeOfWorker.remove(e.rank())).ifPresent(open::add);
                if (idle.isEmpty() && rangeOfWorker.isEmpty()) {
                    throw e;
                }
            }
        }
        idle.forEach(worker -> world.send(new int[0], worker, STOP));
        System.out.println(primes + " primes below " + RANGES * RANGE + ", with " + idle.size() + " workers left");
    }

    private static void work(Communicator world) {
        int[] range = new int[1];
        while (world.receive(range, 0, ANY_TAG).tag() == WORK) {
            if (world.rank() == world.size() - 1) {
                Runtime.getRuntime().halt(0);
            }
            long count = IntStream.range(range[0] * RANGE, (range[0] + 1) * RANGE)
                    .filter(TaskFarm::isPrime)
                    .count();
            world.send(new long[] {count}, 0, WORK);
        }
    }

    private static boolean isPrime(int number) {
        for (int divisor = 2; divisor * divisor <= number; divisor++) {
            if (number % divisor == 0) {
                return false;
            }
        }
        return number > 1;
    }
}
