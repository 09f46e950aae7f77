package dev.reprise;

import static dev.reprise.testing.LongBuffers.assertAll;
import static dev.reprise.testing.LongBuffers.assertSums;
import static dev.reprise.testing.LongBuffers.fill;
import static dev.reprise.testing.LongBuffers.sum;

import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.Op;
import dev.reprise.api.PeerFailedException;
import dev.reprise.api.Plan;
import dev.reprise.api.RepriseException;
import dev.reprise.api.Request;
import dev.reprise.api.Settings;
import dev.reprise.api.Sync;
import dev.reprise.spi.Rendezvous;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * One rank of {@link FailureTest}, as a process. It works until a peer fails, says what it saw, and shrinks. It meets
 * the others through its standard streams, and ends when its input does.
 */
final class Casualty {
    private static final BufferedReader INPUT =
            new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    private static final int[] COUNTS = {1, 3000, 100_000};

    private Casualty() {}

    private record Piped(int rank, int size) implements Rendezvous {
        @Override
        public List<byte[]> allgather(byte[] mine) {
            say("card " + Base64.getEncoder().encodeToString(mine));
            return INPUT.lines().limit(size).map(Base64.getDecoder()::decode).toList();
        }
    }

    /** Takes its rank, the job's size and a seed; or nothing, to find its launcher. */
    public static void main(String[] args) {
        try (Reprise reprise = args.length == 0
                ? Reprise.join()
                : Reprise.join(new Piped(Integer.parseInt(args[0]), Integer.parseInt(args[1])), Settings.defaults())) {
            Thread.ofPlatform().daemon().start(() -> {
                INPUT.lines().forEach(_ -> {});
                Runtime.getRuntime().halt(1);
            });
            Communicator world = reprise.world();
            Communicator pair = world.isplit(world.rank() / 2, 0).await();
            try {
                work(world, new Random(args.length == 0 ? 1 : Long.parseLong(args[2])));
            } catch (PeerFailedException e) {
                say("failed " + e.rank() + " " + System.currentTimeMillis() + " " + e.getMessage());
            }
            try {
                assertSums(pair);
                say("pair works");
            } catch (PeerFailedException e) {
                say("pair lost " + e.rank());
            }
            say("survivors " + recover(world));
        }
    }

    private static void work(Communicator world, Random common) {
        while (true) {
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment values = world.allocate(Datatype.LONG, COUNTS[common.nextInt(COUNTS.length)], arena);
                try (Plan plan =
                        world.init(sum(values, values).withSync(common.nextBoolean() ? Sync.PSCW : Sync.PASSIVE))) {
                    for (int replay = common.nextInt(4); replay >= 0; replay--) {
                        fill(values, replay);
                        plan.run();
                        assertAll(values, (long) replay * world.size());
                    }
                }
            }
            world.idup().await().close();
            world.barrier();
            world.run(Collective.allreduce(new long[COUNTS[common.nextInt(COUNTS.length)]], Op.SUM));
            passAround(world, COUNTS[common.nextInt(COUNTS.length)]);
            say("tick");
        }
    }

    /** The barrier tells a rank whose own neighbours live that the ring is broken. */
    private static void passAround(Communicator world, int count) {
        MemorySegment sent = world.allocate(Datatype.LONG, count);
        MemorySegment got = MemorySegment.ofArray(new long[count]);
        int previous = (world.rank() + world.size() - 1) % world.size();
        fill(sent, world.rank());
        List<Request<?>> both = List.of(
                world.ireceive(got, Datatype.LONG, previous, 0),
                world.isend(sent, Datatype.LONG, (world.rank() + 1) % world.size(), 0));
        world.barrier();
        Request.awaitAll(both);
        assertAll(got, previous);
    }

    /** The world ranks that are left. Another may die at any point of this. */
    private static List<Integer> recover(Communicator failed) {
        Communicator rest;
        try {
            rest = failed.ishrink().await();
        } catch (RepriseException noQuorum) {
            say("refused " + noQuorum.getMessage());
            return List.of();
        }
        List<Integer> members =
                IntStream.range(0, rest.size()).mapToObj(rest::worldRank).toList();
        say("shrunk " + members);
        try {
            assertSums(rest);
        } catch (PeerFailedException e) {
            say("again " + e.rank());
        }
        return members;
    }

    private static void say(String line) {
        System.out.println(line);
    }
}
