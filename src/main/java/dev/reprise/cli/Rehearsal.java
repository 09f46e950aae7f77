package dev.reprise.cli;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.util.Objects.requireNonNull;

import dev.reprise.Reprise;
import dev.reprise.api.Blocks;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import dev.reprise.api.Request;
import dev.reprise.api.Settings;
import dev.reprise.internal.bootstrap.RendezvousServer;
import dev.reprise.internal.config.Setting;
import dev.reprise.internal.kernel.Kernels;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;

/**
 * Does once what most jobs do, for the {@link ClassArchive}. Its two ranks are threads, which meet as processes would.
 */
final class Rehearsal {
    private Rehearsal() {}

    public static void main(String[] args) throws IOException {
        Kernels.loadVectors();
        for (String transports : List.of("shm,tcp", "tcp")) {
            try (RendezvousServer server = RendezvousServer.onLoopback(2);
                    ExecutorService threads = Executors.newCachedThreadPool()) {
                CompletableFuture.allOf(IntStream.range(0, 2)
                                .mapToObj(rank ->
                                        CompletableFuture.runAsync(() -> join(server, rank, transports), threads))
                                .toArray(CompletableFuture<?>[]::new))
                        .join();
            }
        }
    }

    private static void join(RendezvousServer server, int rank, String transports) {
        Map<String, String> identity = server.environment(rank);
        Settings settings = Settings.defaults()
                .with(Setting.TRANSPORTS.key(), transports)
                .with(Setting.TOKEN.key(), server.token());
        for (Setting setting : List.of(Setting.RANK, Setting.SIZE, Setting.RENDEZVOUS)) {
            settings = settings.with(setting.key(), requireNonNull(identity.get(setting.variable())));
        }
        try (Reprise reprise = Reprise.join(settings)) {
            Communicator world = reprise.world();
            for (int count : new int[] {2, 4096, 65_536}) {
                work(world, world.allocate(Datatype.DOUBLE, count), world.allocate(Datatype.DOUBLE, count));
                work(world, MemorySegment.ofArray(new double[count]), MemorySegment.ofArray(new double[count]));
            }
            world.allreduce(1.0, Op.MAX);
            world.barrier();
        }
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
