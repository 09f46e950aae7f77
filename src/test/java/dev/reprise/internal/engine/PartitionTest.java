package dev.reprise.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.PeerException;
import dev.reprise.api.Request;
import dev.reprise.internal.engine.Simulation.Network;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PartitionTest {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void justOneSideOfEveryCutGoesOn(boolean resets) {
        for (int size = 2; size <= 6; size++) {
            for (int far = 1; far < (1 << size) - 1; far++) {
                List<Integer> farSide = members(size, far);
                List<Integer> nearSide = members(size, ~far);
                boolean farWins =
                        farSide.size() > nearSide.size() || (farSide.size() == nearSide.size() && farSide.contains(0));
                List<Integer> winners = farWins ? farSide : nearSide;

                Map<Integer, Object> outcomes = shrinkAcross(size, farSide, resets, Communicator::ishrink);

                assertThat(outcomes).hasSize(size).allSatisfy((rank, outcome) -> {
                    if (winners.contains(rank)) {
                        assertThat(outcome)
                                .as("rank %s, cut off %s", rank, farSide)
                                .isEqualTo(winners);
                    } else {
                        assertThat(outcome.toString()).contains("cut in the network", "ishrinkWithoutQuorum");
                        assertThat(outcome).isNotInstanceOf(PeerException.class);
                    }
                });
            }
        }
    }

    @Test
    void withoutQuorumEverySideGoesOn() {
        assertThat(shrinkAcross(3, List.of(2), false, Communicator::ishrinkWithoutQuorum))
                .isEqualTo(Map.of(0, List.of(0, 1), 1, List.of(0, 1), 2, List.of(2)));
    }

    @Test
    void theLastRankGoesOnAloneOnceTheOthersAreKnownToHaveEnded() {
        try (Simulation simulation = new Simulation(4, Network.ETHERNET, 1)) {
            simulation.run(rank -> rank.await(rank.world().irun(Collective.barrier()), _ -> {}));
            simulation.ranks().subList(0, 3).forEach(rank -> rank.killAfter(0, false));
            List<Integer> sizes = new ArrayList<>();

            simulation.run(rank -> rank.await(rank.world().ishrink(), rest -> sizes.add(rest.size())));

            assertThat(sizes).containsExactly(1);
        }
    }

    /** For each rank, its new members or its exception. */
    private static Map<Integer, Object> shrinkAcross(
            int size, List<Integer> farSide, boolean resets, Function<Communicator, Request<Communicator>> shrink) {
        Map<Integer, Object> outcomes = new TreeMap<>();
        try (Simulation simulation = new Simulation(size, Network.ETHERNET, 1)) {
            simulation.run(rank -> rank.await(rank.world().irun(Collective.barrier()), _ -> {}));
            simulation.cut(farSide::contains, resets);
            simulation.run(rank -> {
                rank.onFailure(failure -> outcomes.put(rank.number(), failure));
                rank.await(
                        shrink.apply(rank.world()),
                        rest -> outcomes.put(
                                rank.number(),
                                IntStream.range(0, rest.size())
                                        .mapToObj(rest::worldRank)
                                        .toList()));
            });
        }
        return outcomes;
    }

    private static List<Integer> members(int size, int mask) {
        return IntStream.range(0, size)
                .filter(rank -> (mask >> rank & 1) != 0)
                .boxed()
                .toList();
    }
}
