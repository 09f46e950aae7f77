package dev.reprise.internal.wire;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.Reprise;
import dev.reprise.api.MismatchException;
import dev.reprise.api.Settings;
import dev.reprise.spi.Rendezvous;
import java.util.List;
import org.junit.jupiter.api.Test;

class WireVersionTest {
    /** As release 0.1.0 begins its entries. */
    private static final long FIRST_STAMP = 0x5245_5052_4953_0001L;

    /** Rank 0's view of a job whose rank 1 gave this entry. */
    private record Beside(byte[] entry, int rank, int size) implements Rendezvous {
        @Override
        public List<byte[]> allgather(byte[] mine) {
            return List.of(mine, entry);
        }
    }

    @Test
    void anOlderPeerIsNamedWithBothVersions() {
        assertRefused(
                new WireWriter().putLong(FIRST_STAMP),
                "rank 1 runs an older Reprise, with wire version 1, but rank 0 has wire version "
                        + WireVersion.CURRENT);
    }

    @Test
    void aNewerPeerIsNamedWhateverFollowsItsStamp() {
        assertRefused(
                new WireWriter().putLong(FIRST_STAMP + 299).putInt(-1),
                "rank 1 runs a newer Reprise, with wire version 300");
    }

    @Test
    void aDamagedEntryIsNotTakenForAVersion() {
        assertRefused(new WireWriter(), "an entry for rank 1 that Reprise did not write");
        assertRefused(new WireWriter().putString("something else"), "an entry for rank 1 that Reprise did not write");
    }

    private static void assertRefused(WireWriter entry, String message) {
        assertThatThrownBy(() -> Reprise.join(new Beside(entry.toBytes(), 0, 2), Settings.defaults()))
                .isInstanceOf(MismatchException.class)
                .hasMessageContaining(message);
    }
}
