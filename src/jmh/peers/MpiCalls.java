import dev.reprise.api.Communicator;
import java.lang.foreign.MemorySegment;
import java.nio.DoubleBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import mpi.MPI;

/**
 * Times blocking calls through the mpi package, as {@link Replay} times Reprise's own.
 * usage: MpiCalls allreduce|pingpong blocking shared|heap BYTES...
 */
public final class MpiCalls extends Replay {
    private final Object sendBuffer;
    private final Object recvBuffer;

    private MpiCalls(Communicator world, Options options, long bytes, List<Object> buffers) {
        super(world, options, bytes, n -> allocate(options, n, buffers));
        sendBuffer = buffers.get(0);
        recvBuffer = buffers.get(1);
    }

    private static MemorySegment allocate(Options options, int doubles, List<Object> buffers) {
        if (options.heap()) {
            double[] array = new double[doubles];
            buffers.add(array);
            return MemorySegment.ofArray(array);
        }
        DoubleBuffer buffer = MPI.newDoubleBuffer(doubles);
        buffers.add(buffer);
        return MemorySegment.ofBuffer(buffer);
    }

    @Override
    void call() {
        if (pattern == Pattern.ALLREDUCE) {
            MPI.COMM_WORLD.allReduce(sendBuffer, recvBuffer, count, MPI.DOUBLE, MPI.SUM);
            return;
        }
        int peer = world.rank() ^ 1;
        if (world.rank() < peer) {
            MPI.COMM_WORLD.send(sendBuffer, count, MPI.DOUBLE, peer, 0);
        }
        MPI.COMM_WORLD.recv(recvBuffer, count, MPI.DOUBLE, peer, 0);
        if (world.rank() > peer) {
            MPI.COMM_WORLD.send(sendBuffer, count, MPI.DOUBLE, peer, 0);
        }
    }

    public static void main(String[] args) {
        MPI.Init(args);
        measure(
                MPI.COMM_WORLD.getCommunicator(),
                args,
                (world, options, bytes) -> new MpiCalls(world, options, bytes, new ArrayList<>()));
        MPI.Finalize();
    }
}
