package dev.reprise.internal.transport.ucx;

import dev.reprise.Reprise;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.internal.kernel.Copies;
import dev.reprise.internal.memory.NativeBuffer;
import dev.reprise.jmh.InTurn;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import org.openucx.jucx.ucp.UcpEndpoint;

/**
 * A plan on {@code ucx}, {@link InTurn} with active messages on a {@link Worker} that has no engine above it. What that
 * takes beyond C is the JVM's calls down and up. usage: BareWorker BYTES...
 */
public final class BareWorker {
    private static final int FRAGMENT_BYTES = Tuning.SOCKETS.fragmentBytes();
    private static final int MOST_ADDRESS_BYTES = 16 << 10;

    private final NativeBuffer header = new NativeBuffer(Header.BYTES);

    /** For the peer's next fragment, which one progress may bring along. */
    private final NativeBuffer early = new NativeBuffer(FRAGMENT_BYTES);

    private final Worker worker;
    private final UcpEndpoint peer;
    private long target;
    private long sent;
    private long arrived;

    private BareWorker(Communicator world) throws IOException {
        InTurn.checkRanks(world);
        worker = new Worker(
                Tuning.settings(InetAddress.getLoopbackAddress(), System.getenv(), Path.of("/sys/class/infiniband")),
                new ResumeThrottle(Duration.ofMinutes(1), System.nanoTime()),
                (_, payload, bytes) -> Copies.copy(payload, ++arrived > sent ? early.address() : target, bytes));
        byte[] both = new byte[2 * MOST_ADDRESS_BYTES];
        byte[] own = Arrays.copyOf(worker.address(), MOST_ADDRESS_BYTES);
        world.run(Collective.allgather(MemorySegment.ofArray(own), MemorySegment.ofArray(both), Datatype.BYTE));
        int at = (1 - world.rank()) * MOST_ADDRESS_BYTES;
        peer = worker.dial(Arrays.copyOfRange(both, at, at + MOST_ADDRESS_BYTES), why -> {
            throw new IllegalStateException(why);
        });
    }

    public static void main(String[] args) throws IOException {
        try (Reprise reprise = Reprise.join()) {
            BareWorker bare = new BareWorker(reprise.world());
            for (String size : args) {
                bare.compare(reprise.world(), Integer.parseInt(size));
            }
            bare.peer.closeNonBlockingForce();
            bare.worker.close();
        }
    }

    private void compare(Communicator world, int bytes) {
        InTurn turns = new InTurn(world, bytes);
        long source = turns.outgoing().address();
        long destination = turns.incoming().address();
        turns.compare(new InTurn.Way("worker", () -> {
            turns.copyOwnBlock();
            for (int at = 0; at < bytes; at += FRAGMENT_BYTES) {
                target = destination + at;
                exchange(source + at, Math.min(FRAGMENT_BYTES, bytes - at));
            }
        }));
    }

    private void exchange(long source, int bytes) {
        if (arrived > sent++) {
            Copies.copy(early.address(), target, bytes);
        }
        long request = worker.messages().send(peer.getNativeId(), header.address(), source, bytes, 0);
        while (arrived < sent || ActiveMessages.status(request) == ActiveMessages.IN_PROGRESS) {
            worker.progress();
        }
        ActiveMessages.free(request);
    }
}
