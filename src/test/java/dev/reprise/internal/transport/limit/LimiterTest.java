package dev.reprise.internal.transport.limit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.api.Settings;
import dev.reprise.internal.config.Config;
import dev.reprise.internal.transport.Completion;
import dev.reprise.internal.transport.Registration;
import dev.reprise.internal.transport.RemoteMemory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LimiterTest {
    private static final int FRAGMENT = 10;
    private static final int RANKS = 6;
    private static final RemoteMemory REMOTE = () -> {};
    private static final Registration LOCAL = new Registration() {
        @Override
        public byte[] key() {
            return new byte[0];
        }

        @Override
        public void close() {}
    };

    private final List<Fragment> held = new ArrayList<>();
    private final List<Completion> whole = new ArrayList<>();
    private Limiter limiter;

    @Test
    void aBurstIsCountedFromAdmissionAndPushesAndPullsAreBoundedApart() {
        limit(2, 5);
        for (int peer = 0; peer < RANKS; peer++) {
            push(peer, 100);
            limiter.pull(peer, LOCAL, 0, REMOTE, 0, 100, Completion.local());
        }

        limiter.poll();
        limiter.poll();

        assertThat(held).filteredOn(each -> each.transfer().isPush()).hasSize(5);
        assertThat(held).hasSize(10);
        assertThat(counters())
                .containsEntry("transfers.push.inflight", 5L)
                .containsEntry("transfers.pull.inflight.peak", 5L)
                .containsEntry("transfers.pull.queued", 6L);
    }

    @Test
    void peersTakeTurnsAndSoDoTheTransfersOfOnePeer() {
        limit(1, 1);
        Map<Completion, String> names = Map.of(push(1, 30), "a", push(1, 20), "b", push(2, 30), "c");
        StringBuilder order = new StringBuilder();

        while (limiter.poll() > 0) {
            order.append(names.get(held.getFirst().transfer().completion()));
            limiter.landed(held.removeFirst());
        }

        assertThat(order).hasToString("acbcacba");
    }

    @Test
    void aStoppedPeerNeverHoldsEverySlot() {
        limit(8, 2);
        push(1, 1000);
        limiter.poll();
        Completion other = push(2, 50);

        while (limiter.poll() > 0) {
            limiter.landed(held.removeLast());
        }

        assertThat(other.isDone()).isTrue();
    }

    @Test
    void theSourceIsFreeOnceSentButTheSlotIsHeldUntilLanding() {
        limit(1, 1);
        Completion first = push(1, FRAGMENT);
        long ticket = limiter.ticket();
        push(1, FRAGMENT);
        limiter.poll();

        limiter.sent(held.getFirst());

        assertThat(List.of(first.isLocallyDone(), first.isDone(), limiter.hasPushed(1, ticket)))
                .containsExactly(true, false, false);
        assertThat(limiter.poll()).isZero();
        limiter.landed(held.removeFirst());
        assertThat(List.of(first.isDone(), limiter.hasPushed(1, ticket), limiter.hasPushed(1, limiter.ticket())))
                .containsExactly(true, true, false);
    }

    @Test
    void aWithdrawnTransferEndsWithoutItsTurnAndIsNotWhole() {
        limit(1, 1);
        Completion begun = push(1, 100);
        Completion queued = push(2, 100);
        limiter.poll();

        begun.withdraw();
        queued.withdraw();
        limiter.poll();

        assertThat(queued.isDone()).isTrue();
        assertThat(begun.isLocallyDone()).as("with a fragment on the wire").isFalse();
        limiter.landed(held.removeFirst());
        assertThat(begun.isDone()).isTrue();
        assertThat(whole).isEmpty();
    }

    @Test
    void severingCompletesWhatIsQueuedAndWhatComesLater() {
        limit(1, 1);
        Completion completion = push(1, 100);
        limiter.poll();

        limiter.sever(1);
        limiter.dropped(held.removeFirst());

        assertThat(completion.isDone()).isTrue();
        assertThat(push(1, 100).isDone()).isTrue();
        assertThat(limiter.isIdle()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"1, 1", "1, 4", "4, 1", "3, 7"})
    void randomTrafficStaysWithinTheLimitsAndMovesEachByteOnce(int perPeer, int total) {
        limit(perPeer, total);
        SplittableRandom random = new SplittableRandom(perPeer * 100L + total);
        Map<Completion, Long> sizes = new HashMap<>();
        Map<Completion, Long> admitted = new HashMap<>();
        while (sizes.size() < 500 || !limiter.isIdle()) {
            if (sizes.size() < 500 && random.nextInt(3) == 0) {
                long bytes = random.nextInt(60);
                sizes.put(push(random.nextInt(RANKS), bytes), bytes);
            }
            int known = held.size();
            limiter.poll();
            for (Fragment fragment : held.subList(known, held.size())) {
                Completion completion = fragment.transfer().completion();
                assertThat(fragment.localOffset()).isEqualTo(admitted.getOrDefault(completion, 0L));
                admitted.merge(completion, (long) fragment.bytes(), Long::sum);
                int peer = fragment.transfer().peer();
                assertThat(held.stream()
                                .filter(each -> each.transfer().peer() == peer)
                                .count())
                        .isLessThanOrEqualTo(perPeer);
            }
            assertThat(held.size()).isLessThanOrEqualTo(total);
            if (!held.isEmpty()) {
                Fragment fragment = held.remove(random.nextInt(held.size()));
                if (random.nextInt(20) == 0) {
                    fragment.transfer().completion().withdraw();
                }
                limiter.landed(fragment);
            }
        }

        assertThat(whole).doesNotHaveDuplicates();
        sizes.forEach((completion, bytes) -> {
            assertThat(completion.isDone()).isTrue();
            assertThat(whole.contains(completion)).isEqualTo(bytes.equals(admitted.get(completion)));
            assertThat(whole.contains(completion) || completion.isWithdrawn()).isTrue();
        });
        assertThat(counters()).containsEntry("transfers.push.inflight", 0L).containsEntry("transfers.push.queued", 0L);
    }

    private void limit(int perPeer, int total) {
        Settings settings =
                Settings.defaults().with("transfers.per.peer", "" + perPeer).with("transfers.total", "" + total);
        limiter = new Limiter(Config.of(settings), RANKS, FRAGMENT, new FragmentSender() {
            @Override
            public void carry(Fragment fragment) {
                held.add(fragment);
            }

            @Override
            public void onWhole(BulkTransfer transfer) {
                whole.add(transfer.completion());
            }
        });
    }

    private Completion push(int peer, long bytes) {
        Completion completion = Completion.remote();
        limiter.push(peer, LOCAL, 0, REMOTE, 0, bytes, null, 0, 0, completion);
        return completion;
    }

    private Map<String, Long> counters() {
        Map<String, Long> counters = new HashMap<>();
        limiter.report(counters::put);
        return counters;
    }
}
