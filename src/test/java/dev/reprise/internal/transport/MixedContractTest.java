package dev.reprise.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.internal.transport.shm.ShmTransport;
import dev.reprise.internal.transport.tcp.TcpTransport;
import java.util.List;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** Ranks 0 and 1 share memory, and reach rank 2 over tcp. */
class MixedContractTest {
    private abstract static class Mixed extends TransportContract {
        @Override
        protected List<Transport> open(TransportContext context) {
            return context.rank() == 2
                    ? List.of(new TcpTransport(context))
                    : List.of(new ShmTransport(context), new TcpTransport(context));
        }
    }

    @Nested
    class InsideTheHost extends Mixed {
        @Test
        void sharedMemoryWins() {
            assertThat(route.transport().name()).isEqualTo("shm");
        }
    }

    @Nested
    class BetweenHosts extends Mixed {
        @Override
        protected int peer() {
            return 2;
        }

        @Test
        void theNetworkServes() {
            assertThat(route.transport().name()).isEqualTo("tcp");
        }
    }
}
