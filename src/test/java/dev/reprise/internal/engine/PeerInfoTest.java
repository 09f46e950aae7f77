package dev.reprise.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.internal.memory.Affinity;
import dev.reprise.internal.net.Encryption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PeerInfoTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a:0 a:1             | 1 | false
            a:0 a:1 a:0 a:1     | 2 | true
            a:0-1 a:0-1         | 2 | false
            a:0-1 a:0-1 a:0-1   | 2 | true
            a:0-7 a:0-7 a:0-7   | 2 | true
            a:0 b:0 c:0         | 1 | false
            a: a:               | 2 | false
            a: a: a:            | 2 | true
            """)
    void aRankIsCrowdedIfMoreRanksMayUseItsCpusThanItHas(String machinesAndCpus, int processors, boolean crowded) {
        List<PeerInfo> peers = new ArrayList<>();
        for (String rank : machinesAndCpus.split(" ")) {
            String machine = rank.substring(0, 1);
            peers.add(new PeerInfo(
                    peers.size(),
                    "",
                    "",
                    Encryption.Mode.OFF,
                    new byte[0],
                    machine,
                    Affinity.parse(rank.substring(2)),
                    machine,
                    machine,
                    machine,
                    Instant.EPOCH,
                    false,
                    new byte[0],
                    Map.of()));
        }

        assertThat(peers.getFirst().isCrowded(peers, processors)).isEqualTo(crowded);
    }
}
