import static dev.reprise.api.Datatype.DOUBLE;
import static dev.reprise.api.Op.MAX;
import static dev.reprise.api.Op.SUM;

import dev.reprise.api.Blocks;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Grid;
import dev.reprise.api.Plan;
import dev.reprise.api.Region;
import dev.reprise.api.Request;
import dev.reprise.api.View;
import dev.reprise.api.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A pattern through Reprise's own API: as a plan, or described afresh at each call as a user would. */
final class RepriseWork extends Work {
    private final Communicator world;
    private final Arena arena = Arena.ofShared();
    private final Request<?>[] requests = new Request<?>[Pattern.BURST_LENGTH];
    private Plan plan;
    private Window window;
    private Region target;

    RepriseWork(Communicator world, Pattern pattern, int count, boolean arrays, boolean planned) {
        super(pattern, count, world.rank());
        this.world = world;
        use(doubles(pattern.sent(count), arrays), doubles(pattern.received(count), arrays));
        if (planned) {
            plan = world.init(describe());
        } else if (pattern.needsWindow()) {
            window = world.icreateWindow().await();
            target = window.iexchange(window.attach(recv)).await().get(peer);
            window.lockAll();
        }
    }

    private MemorySegment doubles(int n, boolean array) {
        return array ? MemorySegment.ofArray(new double[n]) : world.allocate(DOUBLE, n, arena);
    }

    private Collective describe() {
        return switch (pattern) {
            case BARRIER -> Collective.barrier();
            case ALLREDUCE -> Collective.allreduce(send, recv, DOUBLE, SUM);
            case REDUCE -> Collective.reduce(send, recv, DOUBLE, SUM, 0);
            case SCAN -> Collective.scan(send, recv, DOUBLE, SUM);
            case REDUCE_SCATTER -> Collective.reduceScatter(send, recv, DOUBLE, SUM);
            case BROADCAST -> Collective.broadcast(rank == 0 ? send : recv, DOUBLE, 0);
            case ALLGATHER -> Collective.allgather(send, recv, DOUBLE);
            case GATHER -> Collective.gather(send, recv, DOUBLE, 0);
            case SCATTER -> Collective.scatter(send, recv, DOUBLE, 0);
            case ALLTOALLV, SHUFFLE ->
                Collective.alltoallv(
                        send, Blocks.of(sendCounts, displacements), recv, Blocks.of(recvCounts, displacements), DOUBLE);
            case HALO_SLOW -> halo(2, 1, 1);
            case HALO_FAST -> halo(1, 1, 2);
            default -> throw new IllegalArgumentException(pattern + " is no collective");
        };
    }

    private Collective halo(int... shape) {
        return Grid.of(world, shape, true, true, true)
                .halo(View.of(send, DOUBLE, side + 2, side + 2, side + 2), 1, false);
    }

    @Override
    void call() {
        if (plan != null) {
            plan.start();
            plan.await();
            return;
        }
        switch (pattern) {
            case BARRIER -> world.barrier();
            case PINGPONG -> pingpong();
            case EXCHANGE -> exchange();
            case BURST -> burst();
            case PUT, GET, ACCUMULATE -> access();
            default -> world.run(describe());
        }
    }

    private void pingpong() {
        if (rank == 0) {
            world.send(send, DOUBLE, peer, 0);
        }
        world.receive(recv, DOUBLE, peer, 0);
        if (rank == 1) {
            world.send(send, DOUBLE, peer, 0);
        }
    }

    private void exchange() {
        Request<?> receiving = world.ireceive(recv, DOUBLE, peer, 0);
        Request<?> sending = world.isend(send, DOUBLE, peer, 0);
        receiving.await();
        sending.await();
    }

    private void burst() {
        for (int k = 0; k < requests.length; k++) {
            requests[k] = rank == 0
                    ? world.isend(send, DOUBLE, peer, k)
                    : world.ireceive(recv.asSlice(8L * k * count, 8L * count), DOUBLE, peer, k);
        }
        for (Request<?> request : requests) {
            request.await();
        }
        world.barrier();
    }

    private void access() {
        switch (pattern) {
            case PUT -> window.put(send, target, 0);
            case GET -> window.get(send, target, 0);
            default -> window.accumulate(send, target, 0, DOUBLE, MAX);
        }
        window.flush(peer);
    }

    @Override
    void close() {
        if (plan != null) {
            plan.close();
        }
        if (window != null) {
            window.unlockAll();
            window.close();
        }
        arena.close();
    }
}
