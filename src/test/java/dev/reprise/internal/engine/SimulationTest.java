package dev.reprise.internal.engine;

import static dev.reprise.testing.LongBuffers.allocate;
import static dev.reprise.testing.LongBuffers.assertAll;
import static dev.reprise.testing.LongBuffers.fill;
import static dev.reprise.testing.LongBuffers.sum;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.LockMode;
import dev.reprise.api.PeerFailedException;
import dev.reprise.api.Plan;
import dev.reprise.api.Request;
import dev.reprise.internal.engine.Simulation.Network;
import dev.reprise.internal.engine.Simulation.Rank;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class SimulationTest {
    @Test
    void aSeedDecidesEverything() {
        assertThat(new Casualties(7).run()).isEqualTo(new Casualties(7).run()).isNotEqualTo(new Casualties(8).run());
    }

    @Test
    void theWaitForARankUnderADebuggerIsLongButEnds() {
        try (Simulation simulation = new Simulation(2, Network.UNRULY, 1)) {
            simulation.run(rank -> rank.await(rank.world().irun(Collective.barrier()), _ -> {}));
            Rank waiter = simulation.ranks().getFirst();
            waiter.engine().control().excuseSilence(1);
            simulation.cut(rank -> rank == 1, false);
            Request<Void> barrier = waiter.world().irun(Collective.barrier());
            long began = simulation.now();

            assertThatThrownBy(() -> {
                        while (!barrier.test()
                                && simulation.now() - began
                                        < Duration.ofHours(1).toNanos()) {
                            simulation.at(simulation.now() + 200_000_000, 0, waiter::tick);
                            simulation.run(_ -> {});
                        }
                        if (barrier.test()) {
                            barrier.await();
                        }
                    })
                    .isInstanceOf(PeerFailedException.class)
                    .hasMessageContaining("REPRISE_HEARTBEAT_TIMEOUT");
            assertThat(Duration.ofNanos(simulation.now() - began).dividedBy(waiter.heartbeatTimeout()))
                    .isEqualTo(100);
        }
    }

    /** {@code -Dsimulation.seed=N} repeats one. */
    @Tag("slow")
    @Test
    void killsAtAnyStepEndWithTheFailedRankNamedOrTheRightResult() {
        Integer only = Integer.getInteger("simulation.seed");
        int kills = 0;
        for (int seed = only == null ? 0 : only; only == null ? kills < 1000 : seed == only; seed++) {
            Casualties casualties = new Casualties(seed);
            assertThatCode(casualties::run).as("seed %s", seed).doesNotThrowAnyException();
            kills += casualties.anyDied ? 1 : 0;
        }
    }

    @Test
    void messagesOfEachRankGrowAsTheLogarithm() {
        assertGrowth(16, 128);
    }

    @Test
    @Tag("heavy")
    void messagesOfEachRankGrowAtMostThreeTimesFrom64To1024Ranks() {
        assertGrowth(64, 1024);
    }

    private static void assertGrowth(int few, int many) {
        Map<String, Long> small = mostMessages(few);
        Map<String, Long> large = mostMessages(many);
        System.out.println("most messages of a rank: " + small + " among " + few + ", " + large + " among " + many);
        assertThat(small)
                .allSatisfy(
                        (step, messages) -> assertThat(large.get(step)).as(step).isBetween(1L, 3 * messages));
    }

    private static Map<String, Long> mostMessages(int size) {
        Map<String, Long> most = new LinkedHashMap<>();
        try (Simulation simulation = new Simulation(size, Network.ETHERNET, 1)) {
            long[] before = new long[size];
            BiConsumer<String, Consumer<Rank>> step = (name, program) -> {
                simulation.run(program);
                for (Rank rank : simulation.ranks()) {
                    most.merge(name, rank.messages() - before[rank.number()], Math::max);
                    before[rank.number()] = rank.messages();
                }
            };
            Plan[] plans = new Plan[size];
            MemorySegment[] values = new MemorySegment[size];
            step.accept("join", _ -> {});
            step.accept("plan", rank -> {
                values[rank.number()] = allocate(rank.world(), rank.number() + 1);
                plans[rank.number()] = rank.world().init(sum(values[rank.number()], values[rank.number()]));
                rank.await(plans[rank.number()].setup(), _ -> {});
            });
            step.accept(
                    "replay",
                    rank -> rank.replay(
                            plans[rank.number()], () -> assertAll(values[rank.number()], size * (size + 1L) / 2)));
            step.accept("window", rank -> putToNext(rank, rank.world(), () -> {}));
            simulation.ranks().get(size / 3).killAfter(0, false);
            step.accept(
                    "shrink",
                    rank -> rank.await(rank.world().ishrink(), rest -> {
                        assertThat(rest.size()).isEqualTo(size - 1);
                        sumOnce(rank, rest, () -> {});
                    }));
            step.accept("close", Rank::leave);
        }
        return most;
    }

    private static void putToNext(Rank rank, Communicator ranks, Runnable next) {
        MemorySegment own = allocate(ranks, -1);
        int target = (ranks.rank() + 1) % ranks.size();
        rank.await(
                ranks.icreateWindow(),
                window -> rank.await(
                        window.iexchange(window.attach(own)),
                        regions -> rank.await(window.ilock(target, LockMode.EXCLUSIVE), _ -> {
                            window.put(MemorySegment.ofArray(new long[] {target}), regions.get(target), 0);
                            rank.await(
                                    window.iunlock(target),
                                    _ -> rank.await(window.iclose(), _ -> {
                                        assertAll(own, ranks.rank());
                                        next.run();
                                    }));
                        })));
    }

    private static void sumOnce(Rank rank, Communicator ranks, Runnable next) {
        MemorySegment value = allocate(ranks, ranks.rank() + 1);
        rank.await(ranks.irun(sum(value, value)), _ -> {
            assertAll(value, ranks.size() * (ranks.size() + 1L) / 2);
            next.run();
        });
    }

    /** Ranks that work, shrink, and work again, while up to three of them are killed. */
    private static final class Casualties {
        private final long seed;
        private final Set<Integer> victims = new HashSet<>();
        /** For each communicator, by the members of all before it, what each rank shrank it to. */
        private final Map<String, Map<Rank, List<Integer>>> survivors = new HashMap<>();

        boolean anyDied;

        /** Such a death looks like a cut, after which the survivors may lack a quorum. */
        private boolean anySilent;

        Casualties(long seed) {
            this.seed = seed;
        }

        long run() {
            SplittableRandom random = new SplittableRandom(seed);
            int size = random.nextInt(2, 14);
            try (Simulation simulation = new Simulation(size, Network.UNRULY, seed)) {
                for (int left = random.nextInt(1, 4); left > 0; left--) {
                    int victim = random.nextInt(random.nextBoolean() ? size : Math.min(size, 3));
                    victims.add(victim);
                    boolean silently = random.nextInt(4) == 0;
                    simulation
                            .ranks()
                            .get(victim)
                            .killAfter(random.nextInt(1, 10 * (int) (1 + Math.log(size) * 5)), silently);
                    anySilent |= silently;
                }
                simulation.run(rank -> work(rank, rank.world(), "", 2));
                anyDied = simulation.ranks().stream().anyMatch(rank -> !rank.isAlive());
                survivors.values().forEach(lists -> {
                    lists.keySet().removeIf(rank -> !rank.isAlive());
                    assertThat(Set.copyOf(lists.values()))
                            .as("what the survivors agreed on")
                            .hasSizeLessThan(2);
                });
                return simulation.history();
            }
        }

        private void work(Rank rank, Communicator ranks, String lineage, int rounds) {
            Runnable recover = () -> shrink(rank, ranks, lineage, rounds - 1);
            rank.onFailure(failure -> {
                assertThat(failure)
                        .isInstanceOfSatisfying(
                                PeerFailedException.class,
                                e -> assertThat(victims).as(e.getMessage()).contains(e.rank()));
                recover.run();
            });
            long count = seed % 5 == 0 ? 20_000 : 3;
            MemorySegment in = ranks.allocate(Datatype.LONG, count);
            MemorySegment out = ranks.allocate(Datatype.LONG, count);
            fill(in, ranks.rank() + 1);
            rank.replay(ranks.init(sum(in, out)), () -> {
                assertAll(out, ranks.size() * (ranks.size() + 1L) / 2);
                sumOnce(rank, ranks, () -> putToNext(rank, ranks, recover));
            });
        }

        private void shrink(Rank rank, Communicator ranks, String lineage, int rounds) {
            rank.onFailure(failure -> {
                throw new AssertionError("a shrink failed", failure);
            });
            rank.await(anySilent ? ranks.ishrinkWithoutQuorum() : ranks.ishrink(), rest -> {
                List<Integer> members = IntStream.range(0, rest.size())
                        .mapToObj(rest::worldRank)
                        .toList();
                survivors.computeIfAbsent(lineage, _ -> new HashMap<>()).put(rank, members);
                assertThat(members)
                        .containsAll(IntStream.range(0, ranks.size())
                                .mapToObj(ranks::worldRank)
                                .filter(member -> !victims.contains(member))
                                .toList());
                if (rounds > 0) {
                    work(rank, rest, lineage + members, rounds);
                }
            });
        }
    }
}
