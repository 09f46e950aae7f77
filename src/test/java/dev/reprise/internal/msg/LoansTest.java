package dev.reprise.internal.msg;

import static dev.reprise.api.Datatype.BYTE;
import static dev.reprise.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.PeerException;
import dev.reprise.api.RankProgram;
import dev.reprise.api.Region;
import dev.reprise.api.Request;
import dev.reprise.api.Settings;
import dev.reprise.api.Window;
import dev.reprise.internal.config.Config;
import dev.reprise.internal.engine.LocalJob;
import dev.reprise.internal.engine.Transports;
import dev.reprise.internal.transport.ControlTransport;
import dev.reprise.internal.transport.Link;
import dev.reprise.internal.transport.TransportContext;
import dev.reprise.internal.transport.tcp.TcpTransport;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Memory goes back to the program only when the link has let go of it. Rank 0's link never does so unasked. */
@Timeout(60)
class LoansTest {
    private static final int BYTES = 4 << 20;

    private volatile long taken;
    private volatile long returned;

    @Test
    void aSendEndsWithItsLoans() {
        run(world -> {
            world.run(Collective.broadcast(new byte[BYTES], 0));
            assertAllReturned(world);
        });
    }

    @Test
    void memoryThatTheProgramCouldFreeIsNotLent() {
        run(world -> {
            try (Arena arena = Arena.ofShared()) {
                world.run(Collective.broadcast(arena.allocate(BYTES), BYTE, 0));
            }
        });
        assertThat(taken).isZero();
    }

    /** The stream stops part of the way, since only the receiver's own thread may write its buffer. */
    @Test
    void aSendThatIsCutShortRecallsItsLoans() {
        CountDownLatch cut = new CountDownLatch(1);
        run(world -> {
            Communicator scope = world.idup().await();
            try (Arena arena = Arena.ofConfined()) {
                if (world.rank() == 0) {
                    scope.isend(new byte[BYTES], 1, 0);
                    eventually().until(() -> taken > 0);
                    scope.close();
                    assertAllReturned(world);
                    cut.countDown();
                } else {
                    scope.probe(0, 0);
                    Request<?> arrival = scope.ireceive(arena.allocate(BYTES), BYTE, 0, 0);
                    cut.await();
                    assertThatThrownBy(arrival::await).isInstanceOf(PeerException.class);
                }
            }
        });
    }

    @Test
    void aWindowEndsWithTheLoansOfItsRegions() {
        run(world -> {
            try (Window window = world.icreateWindow().await()) {
                MemorySegment array = MemorySegment.ofArray(new byte[BYTES]);
                Region first = window.iexchange(window.attach(array)).await().getFirst();
                window.fence();
                if (world.rank() == 1) {
                    window.get(array, first, 0);
                }
                window.fence();
            }
            assertAllReturned(world);
        });
    }

    private void assertAllReturned(Communicator world) {
        if (world.rank() == 0) {
            assertThat(returned).isEqualTo(taken).isPositive();
        }
    }

    private void run(RankProgram program) {
        LocalJob.run(2, _ -> Config.of(Settings.defaults()), this::open, program);
    }

    private Transports open(TransportContext context) {
        TcpTransport tcp = new TcpTransport(context);
        ControlTransport lending = (ControlTransport) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {ControlTransport.class},
                (proxy, method, arguments) -> switch (method.getName()) {
                    case "link" -> context.rank() == 0 ? new Hoarder(tcp.link(1)) : tcp.link(0);
                    case "equals" -> proxy == arguments[0];
                    default -> method.invoke(tcp, arguments);
                });
        return new Transports(List.of(lending), List.of(lending));
    }

    private final class Hoarder implements Link {
        private final Link link;

        Hoarder(Link link) {
            this.link = link;
        }

        @Override
        public int frameLimit() {
            return link.frameLimit();
        }

        @Override
        public long claim(int bytes) {
            return link.claim(bytes);
        }

        @Override
        public void commit() {
            link.commit();
        }

        @Override
        public long commitLending(MemorySegment source, long offset, int bytes) {
            link.commit();
            return ++taken;
        }

        @Override
        public boolean askBack(long loan) {
            return loan <= returned;
        }

        @Override
        public void onAnswered(long loan) {
            returned = Math.max(returned, loan);
        }

        @Override
        public void recallLoans() {
            returned = taken;
        }
    }
}
