import static mpi.MPI.DOUBLE;
import static mpi.MPI.MAX;
import static mpi.MPI.SUM;

import java.lang.foreign.MemorySegment;
import java.nio.DoubleBuffer;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;
import mpi.Win;

/** A pattern through the mpi package, in Open MPI's dialect. */
final class MpiWork extends Work {
    private final Intracomm world = MPI.COMM_WORLD;
    private final Request[] requests = new Request[Pattern.BURST_LENGTH];
    private final Object[] slices = new Object[Pattern.BURST_LENGTH];
    private final Object from;
    private final Object into;
    private Win window;

    MpiWork(Pattern pattern, int count, boolean arrays) {
        super(pattern, count, MPI.COMM_WORLD.getRank());
        from = arrays ? new double[pattern.sent(count)] : MPI.newDoubleBuffer(pattern.sent(count));
        into = arrays ? new double[pattern.received(count)] : MPI.newDoubleBuffer(pattern.received(count));
        use(memoryOf(from), memoryOf(into));
        for (int k = 0; pattern == Pattern.BURST && k < slices.length; k++) {
            slices[k] = into instanceof double[] array
                    ? MPI.slice(array, k * count)
                    : MPI.slice((DoubleBuffer) into, k * count);
        }
        if (pattern.needsWindow()) {
            window = new Win((DoubleBuffer) into, count, 1, MPI.INFO_NULL, world);
            window.lockAll(0);
        }
    }

    private static MemorySegment memoryOf(Object buffer) {
        return buffer instanceof double[] array
                ? MemorySegment.ofArray(array)
                : MemorySegment.ofBuffer((DoubleBuffer) buffer);
    }

    @Override
    void call() {
        switch (pattern) {
            case BARRIER -> world.barrier();
            case ALLREDUCE -> world.allReduce(from, into, count, DOUBLE, SUM);
            case REDUCE -> world.reduce(from, into, count, DOUBLE, SUM, 0);
            case SCAN -> world.scan(from, into, count, DOUBLE, SUM);
            case REDUCE_SCATTER -> world.reduceScatterBlock(from, into, count, DOUBLE, SUM);
            case BROADCAST -> world.bcast(rank == 0 ? from : into, count, DOUBLE, 0);
            case ALLGATHER -> world.allGather(from, count, DOUBLE, into, count, DOUBLE);
            case GATHER -> world.gather(from, count, DOUBLE, into, count, DOUBLE, 0);
            case SCATTER -> world.scatter(from, count, DOUBLE, into, count, DOUBLE, 0);
            case ALLTOALLV, SHUFFLE ->
                world.allToAllv(from, sendCounts, displacements, DOUBLE, into, recvCounts, displacements, DOUBLE);
            case PINGPONG -> pingpong();
            case EXCHANGE -> exchange();
            case BURST -> burst();
            case PUT, GET, ACCUMULATE -> access();
            default -> throw new IllegalArgumentException(pattern + " is not timed through mpi");
        }
    }

    private void pingpong() {
        if (rank == 0) {
            world.send(from, count, DOUBLE, peer, 0);
        }
        world.recv(into, count, DOUBLE, peer, 0);
        if (rank == 1) {
            world.send(from, count, DOUBLE, peer, 0);
        }
    }

    private void exchange() {
        Request receiving = world.iRecv(into, count, DOUBLE, peer, 0);
        Request sending = world.iSend(from, count, DOUBLE, peer, 0);
        receiving.waitFor();
        sending.waitFor();
    }

    private void burst() {
        for (int k = 0; k < requests.length; k++) {
            requests[k] = rank == 0
                    ? world.iSend(from, count, DOUBLE, peer, k)
                    : world.iRecv(slices[k], count, DOUBLE, peer, k);
        }
        Request.waitAll(requests);
        world.barrier();
    }

    private void access() {
        switch (pattern) {
            case PUT -> window.put((DoubleBuffer) from, count, DOUBLE, peer, 0, count, DOUBLE);
            case GET -> window.get((DoubleBuffer) from, count, DOUBLE, peer, 0, count, DOUBLE);
            default -> window.accumulate((DoubleBuffer) from, count, DOUBLE, peer, 0, count, DOUBLE, MAX);
        }
        window.flush(peer);
    }

    @Override
    void close() {
        if (window != null) {
            window.unlockAll();
            window.free();
        }
    }
}
