package dev.reprise.internal.profile;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DelaysTest {
    private final Delays delays = new Delays();
    private final BitSet missing = new BitSet();

    @Test
    void aRankWithoutFiguresIsNotBlamedForPassingOnADelay() {
        missing.set(0);
        delays.add(1, 100, Map.of(0, 100L));
        delays.add(2, 90, Map.of(3, 90L));
        delays.add(3, 5, Map.of(0, 5L));

        assertThat(delays.slowest(missing)).contains(3);
    }

    @Test
    void aRankWithoutFiguresIsNamedIfAllWaitedForIt() {
        missing.set(0);
        delays.add(1, 100, Map.of(0, 95L, 2, 5L));
        delays.add(2, 100, Map.of(0, 100L));

        assertThat(delays.slowest(missing)).contains(0);
    }
}
