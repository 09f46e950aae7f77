package dev.reprise.cli;

import static com.google.common.base.Preconditions.checkState;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.util.Objects.requireNonNull;

import dev.reprise.api.Blocks;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import dev.reprise.api.Request;
import dev.reprise.internal.bootstrap.RendezvousServer;
import dev.reprise.internal.config.Setting;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import mpi.Intracomm;
import mpi.MPI;

/**
 * Does once what most launchers and ranks do, for the {@link ClassArchive}. This JVM is rank 0 of a job, and the
 * launcher of rank 1. Then it runs the same program as threads.
 */
final class Rehearsal {
    private static final int[] COUNTS = {1, 500, 4096, 100_000};

    private Rehearsal() {}

    public static void main(String[] args) throws Exception {
        try (RendezvousServer server = RendezvousServer.onLoopback(2)) {
            Path token = Files.writeString(Files.createTempFile("reprise-", null), server.token());
            token.toFile().deleteOnExit();
            List<String> run = new ArrayList<>(List.of("run", "-n", "1", "-cp", ".", "-Xshare:auto"));
            run.add("-XX:TieredStopAtLevel=1");
            identity(server, 1, token).forEach((name, value) -> run.add("-D" + name + "=" + value));
            run.add(Rank.class.getName());
            CompletableFuture<Integer> partner = CompletableFuture.supplyAsync(() -> {
                int status = Main.commandLine().execute(run.toArray(String[]::new));
                server.ended(1, "exited");
                return status;
            });
            identity(server, 0, token).forEach(System::setProperty);
            Rank.main(args);
            var _ = Cores.bindings(2);
            var _ = RankJvm.archiveKind("-XX:MaxRAMPercentage=" + 12.5);
            var _ = ClassArchive.of(ClassArchive.Kind.USUAL).isWhole();
            System.out.printf("%s %d %.1f%n", "done", 1, 0.5); // Most programs print in this way.
            checkState(partner.join() == 0, "rank 1 has failed");
            identity(server, 0, token).keySet().forEach(System::clearProperty);
        }
        System.exit(Main.execute(List.of("run", "--threads", "-n", "2", "-cp", "", Rank.class.getName()), true));
    }

    /** System properties, since these win over the variables that the launcher sets. */
    private static Map<String, String> identity(RendezvousServer server, int rank, Path token) {
        Map<String, String> properties = new HashMap<>();
        properties.put("reprise." + Setting.TOKEN_FILE.key(), token.toString());
        for (Setting setting : List.of(Setting.RANK, Setting.SIZE, Setting.RENDEZVOUS)) {
            properties.put(
                    "reprise." + setting.key(),
                    requireNonNull(server.environment(rank).get(setting.variable())));
        }
        return properties;
    }

    /** The program of both ranks. */
    static final class Rank {
        private Rank() {}

        public static void main(String[] args) {
            MPI.Init(args);
            Communicator world = MPI.COMM_WORLD.getCommunicator();
            for (int count : new int[] {2, 4096, 65_536}) {
                work(world, world.allocate(Datatype.DOUBLE, count), world.allocate(Datatype.DOUBLE, count));
                work(world, MemorySegment.ofArray(new double[count]), MemorySegment.ofArray(new double[count]));
            }
            world.allreduce(1.0, Op.MAX);
            for (int count : COUNTS) {
                work(MPI.COMM_WORLD, double.class, MPI.DOUBLE, count);
                work(MPI.COMM_WORLD, int.class, MPI.INT, count);
                work(MPI.COMM_WORLD, byte.class, MPI.BYTE, count);
            }
            Object[] objects = {new double[1], "text", 1};
            MPI.COMM_WORLD.Bcast(objects, 0, objects.length, MPI.OBJECT, 0);
            int peer = 1 - world.rank();
            MPI.COMM_WORLD.Sendrecv(objects, 0, 1, MPI.OBJECT, peer, 0, objects, 1, 1, MPI.OBJECT, peer, 0);
            MPI.Finalize();
        }
    }

    private static void work(Intracomm world, Class<?> element, mpi.Datatype type, int count) {
        Object mine = Array.newInstance(element, count);
        Object all = Array.newInstance(element, 2 * count);
        int peer = 1 - world.Rank();
        world.Barrier();
        world.Bcast(mine, 0, count, type, 0);
        world.Reduce(mine, 0, all, 0, count, type, MPI.SUM, 0);
        world.Allreduce(mine, 0, all, 0, count, type, MPI.SUM);
        world.Scatter(all, 0, count, type, mine, 0, count, type, 0);
        world.Gather(mine, 0, count, type, all, 0, count, type, 0);
        world.Allgather(mine, 0, count, type, all, 0, count, type);
        world.Sendrecv(mine, 0, count, type, peer, 0, all, 0, count, type, peer, 0);
        mpi.Request sending = world.Isend(mine, 0, count, type, peer, 0);
        world.Recv(all, 0, count, type, peer, 0);
        sending.Wait();
        mpi.Request receiving = world.Irecv(all, 0, count, type, MPI.ANY_SOURCE, 0);
        world.Ssend(mine, 0, count, type, peer, 0);
        receiving.Wait();
    }

    private static void work(Communicator world, MemorySegment send, MemorySegment receive) {
        long half = send.byteSize() / Double.BYTES / 2;
        Blocks halves = Blocks.packed(half, half);
        send.setAtIndex(JAVA_DOUBLE, 0, receive.get(JAVA_DOUBLE, 0));
        for (Collective call : List.of(
                Collective.allreduce(send, receive, Datatype.DOUBLE, Op.SUM),
                Collective.broadcast(send, Datatype.DOUBLE, 0),
                Collective.alltoallv(send, halves, receive, halves, Datatype.DOUBLE))) {
            try (Plan plan = world.init(call)) {
                plan.run();
            }
            world.run(call);
        }
        Request<Void> sending = world.isend(send, Datatype.DOUBLE, 1 - world.rank(), 0);
        world.receive(receive, Datatype.DOUBLE, 1 - world.rank(), 0);
        sending.await();
    }
}
