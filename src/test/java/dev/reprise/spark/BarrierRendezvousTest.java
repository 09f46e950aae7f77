package dev.reprise.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.api.RepriseException;
import java.net.InetAddress;
import java.util.List;
import org.junit.jupiter.api.Test;

class BarrierRendezvousTest {
    @Test
    void executorsOfOneHostListenOnLoopback() {
        assertThat(address(List.of("192.0.2.1:7000", "192.0.2.1:7001"), "192.0.2.1"))
                .isEqualTo(InetAddress.getLoopbackAddress());
    }

    @Test
    void executorsOfSeveralHostsListenWhereSparkReachesThem() {
        assertThat(address(List.of("192.0.2.1:7000", "192.0.2.2:7000"), "192.0.2.2"))
                .isEqualTo(InetAddress.ofLiteral("192.0.2.2"));
        assertThat(address(List.of("[2001:db8::1]:7000", "[2001:db8::2]:7000"), "[2001:db8::2]"))
                .isEqualTo(InetAddress.ofLiteral("2001:db8::2"));
    }

    @Test
    void anExecutorThatOtherHostsCannotReachIsRefused() {
        assertThatThrownBy(() -> address(List.of("192.0.2.1:7000", "192.0.2.2:7000"), "127.0.1.1"))
                .isInstanceOf(RepriseException.class)
                .hasMessageContainingAll("127.0.1.1", "SPARK_LOCAL_IP");
    }

    @Test
    void executorsBehindOneAddressAreNotTakenForOneHost() {
        assertThat(BarrierRendezvous.address(
                        List.of("127.0.0.6:7000", "127.0.0.6:7001"),
                        "192.0.2.2",
                        () -> List.of("192.0.2.1", "192.0.2.2")))
                .isEqualTo(InetAddress.ofLiteral("192.0.2.2"));
    }

    private static InetAddress address(List<String> executors, String ownHost) {
        return BarrierRendezvous.address(executors, ownHost, () -> List.of(ownHost, ownHost));
    }
}
