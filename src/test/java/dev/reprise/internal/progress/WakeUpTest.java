package dev.reprise.internal.progress;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.api.Collective;
import dev.reprise.api.Datatype;
import dev.reprise.api.Edge;
import dev.reprise.api.View;
import dev.reprise.internal.engine.Simulation;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** A call that leaves work behind must wake whoever is to do it. Otherwise that waits for a tick. */
class WakeUpTest {
    @Test
    void aSendToOneselfWakesTheSleepers() {
        try (Simulation simulation = new Simulation(1, Simulation.Network.ETHERNET, 1)) {
            Simulation.Rank rank = simulation.ranks().getFirst();
            AtomicInteger wakeUps = rank.countWakeUps();

            rank.world().isend(new int[1], 0, 0);

            assertThat(wakeUps).hasPositiveValue();
        }
    }

    @Test
    void aReceiveThatLeavesALargeTransferUnderWayWakesTheSleepers() {
        try (Simulation simulation = new Simulation(2, Simulation.Network.ETHERNET, 1)) {
            Simulation.Rank receiver = simulation.ranks().getLast();
            simulation.run(rank -> {
                if (rank != receiver) {
                    rank.world().isend(rank.world().allocate(Datatype.BYTE, 1 << 20), Datatype.BYTE, 1, 0);
                }
            });
            AtomicInteger wakeUps = receiver.countWakeUps();

            receiver.world().ireceive(receiver.world().allocate(Datatype.BYTE, 1 << 20), Datatype.BYTE, 0, 0);

            assertThat(wakeUps).hasPositiveValue();
        }
    }

    @Test
    void aLargeExchangeIsHandedToTheProgressThread() {
        try (Simulation simulation = new Simulation(2, Simulation.Network.ETHERNET, 1)) {
            Simulation.Rank rank = simulation.ranks().getFirst();
            rank.handover().helpWith(Thread.ofPlatform().unstarted(() -> {}));
            View face = View.of(rank.world().allocate(Datatype.BYTE, Handover.LEAST_BYTES), Datatype.BYTE);

            rank.world().irun(Collective.exchange(List.of(new Edge(1, face)), List.of()));

            assertThat(rank.handover().takeRequest()).isTrue();
        }
    }
}
