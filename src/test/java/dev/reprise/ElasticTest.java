package dev.reprise;

import static dev.reprise.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.api.CancelledException;
import dev.reprise.api.Checkpoint;
import dev.reprise.api.Communicator;
import dev.reprise.api.DeadlineException;
import dev.reprise.api.MismatchException;
import dev.reprise.api.Op;
import dev.reprise.api.PeerFailedException;
import dev.reprise.api.RankProgram;
import dev.reprise.api.Settings;
import dev.reprise.internal.bootstrap.RendezvousServer;
import dev.reprise.testing.Eventually;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Elastic jobs whose processes are threads that meet at a real rendezvous. An interrupt makes one leave. */
class ElasticTest {
    private final List<Thread> threads = new ArrayList<>();
    private Settings job;
    private volatile boolean enough;

    @BeforeEach
    void chooseAPort() throws IOException {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            job = Settings.defaults()
                    .with("rendezvous", "127.0.0.1:" + free.getLocalPort())
                    .with("token", "0123456789abcdef");
        }
    }

    @AfterEach
    void stop() throws InterruptedException {
        threads.forEach(Thread::interrupt);
        for (Thread thread : threads) {
            thread.join();
        }
    }

    /** Counts its steps in shared state. If it has own state, that counts them too, a thousand for each rank apart. */
    private final class Worker {
        final long[] shared = new long[1];
        final long[] own = new long[1];
        final Checkpoint state = Checkpoint.create().shared(MemorySegment.ofArray(shared));
        final CompletableFuture<Void> end;
        final Thread thread;
        final boolean hasOwn;
        volatile int size;
        volatile int rank;
        volatile long step;

        Worker(Settings settings, boolean hasOwn) {
            this.hasOwn = hasOwn;
            if (hasOwn) {
                state.own(MemorySegment.ofArray(own));
            }
            end = start(() -> Reprise.runElastic(state, settings, this::run));
            thread = threads.getLast();
        }

        void run(Communicator world) throws InterruptedException {
            own[0] = state.step() == 0 ? 1000L * world.rank() : own[0];
            rank = world.rank();
            size = world.size();
            while (world.allreduce(enough ? 1 : 0, Op.MAX) == 0) {
                assertThat(shared[0]++).isEqualTo(state.step());
                assertThat(!hasOwn || own[0]++ == 1000L * world.rank() + state.step())
                        .isTrue();
                Thread.sleep(1);
                state.commit();
                step = state.step();
            }
        }

        void awaitSize(int expected) {
            eventually().until(() -> size == expected || end.isDone());
            long before = step;
            eventually().until(() -> step > before || end.isDone());
            end.getNow(null);
            assertThat(end).isNotDone();
        }

        void leave() {
            thread.interrupt();
            assertThatThrownBy(end::join).cause().isInstanceOf(CancelledException.class);
        }
    }

    @ParameterizedTest
    @CsvSource({"'shm,tcp', false", "tcp, false", "'shm,tcp', true"})
    void aJobOutlivesAllItsFoundersAndTheirRendezvous(String transports, boolean hostsDiffer) {
        job = job.with("transports", transports);
        Function<String, Settings> on = host -> hostsDiffer ? job.with("host", host) : job;
        List<Worker> founders = IntStream.range(0, 2)
                .mapToObj(rank -> new Worker(ranked(on.apply("a" + rank), rank, 2), false))
                .toList();
        founders.getFirst().awaitSize(2);
        founders.getFirst().leave();
        founders.getLast().awaitSize(1);

        List<Worker> newcomers = List.of(new Worker(on.apply("b"), false), new Worker(on.apply("c"), false));
        newcomers.forEach(worker -> worker.awaitSize(3));
        long step = founders.getLast().step;
        founders.getLast().leave();
        newcomers.forEach(worker -> worker.awaitSize(2));

        finish(newcomers);
        assertThat(newcomers.getFirst().shared[0]).isGreaterThan(step).isEqualTo(newcomers.getLast().shared[0]);
    }

    @Test
    void aSpareWaitsForAVacancyAndARestartedRankZeroFindsTheJob() {
        List<Worker> workers = new ArrayList<>(found(3, true));
        Worker spare = new Worker(job, true);
        workers.getFirst().awaitSize(3);
        assertThat(spare.size).isZero();

        workers.set(1, spare).leave();
        spare.awaitSize(3);
        assertThat(spare.rank).isOne();

        workers.getFirst().leave();
        workers.set(0, new Worker(ranked(job, 0, 3), true));
        workers.getFirst().awaitSize(3);
        assertThat(workers.getFirst().rank).isZero();
        finish(workers);
    }

    @Test
    void aNewcomerWithOtherStateIsRefusedAndTheJobGoesOn() {
        List<Worker> workers = found(2, false);
        Checkpoint other = Checkpoint.create().shared(MemorySegment.ofArray(new double[1]));

        assertThatThrownBy(() -> Reprise.runElastic(other, job, _ -> {}))
                .isInstanceOf(MismatchException.class)
                .hasMessageContainingAll("1 DOUBLE", "1 LONG");
        assertThatThrownBy(() -> Reprise.join(job)).hasMessageContaining("the job has already started");

        workers.getFirst().awaitSize(2);
        finish(workers);
    }

    @Test
    void foundersWithDifferentStateAreAllTold() {
        for (Worker worker : List.of(new Worker(ranked(job, 0, 2), false), new Worker(ranked(job, 1, 2), true))) {
            assertThatThrownBy(worker.end::join)
                    .cause()
                    .isInstanceOf(MismatchException.class)
                    .hasMessageContainingAll("own []", "own [1 LONG]");
        }
    }

    @Test
    void withNoReplacementOwnStateEndsTheJobAtTheJoinTimeout() {
        job = job.with("join.timeout", "3s");
        List<Worker> workers = found(3, true);
        workers.get(1).leave();
        for (Worker survivor : List.of(workers.getFirst(), workers.getLast())) {
            assertThatThrownBy(survivor.end::join)
                    .cause()
                    .isInstanceOf(DeadlineException.class)
                    .hasMessageContainingAll("ranks [1]", "no replacement");
        }
    }

    @Test
    void allRanksSaySoWhenStateAndItsCopyAreLost() {
        List<Worker> workers = found(4, true);
        workers.get(1).leave();
        workers.get(2).leave();
        for (Worker survivor : List.of(workers.getFirst(), workers.getLast())) {
            assertThatThrownBy(survivor.end::join).hasMessageContaining("ranks [1] is lost, and so is its copy");
        }
    }

    @Test
    void anExceptionOfTheProgramsOwnEndsTheJobAlsoForRanksThatWaitElsewhere() {
        AtomicInteger calls = new AtomicInteger();
        List<CompletableFuture<Void>> ends = runOn(3, world -> {
            calls.incrementAndGet();
            Communicator other = world.idup().await();
            if (world.rank() == 1) {
                throw new IOException("no such sample");
            }
            other.barrier();
        });

        assertThatThrownBy(ends.get(1)::join).rootCause().isInstanceOf(IOException.class);
        for (int rank : new int[] {0, 2}) {
            assertThatThrownBy(ends.get(rank)::join)
                    .cause()
                    .isInstanceOf(PeerFailedException.class)
                    .hasMessageContainingAll("rank 1", "no such sample");
        }
        assertThat(calls).hasValue(3);
    }

    @Test
    void aRankThatReturnsWhileOthersNeedItEndsTheJob() {
        for (CompletableFuture<Void> end : runOn(2, world -> {
            if (world.rank() == 0) {
                world.barrier();
            }
        })) {
            assertThatThrownBy(end::join).hasMessageContaining("rank 1 has left its program");
        }
    }

    @Test
    void theStateIsRankZerosAtFirstAndOneJobMayFollowAnother() {
        IntStream.range(0, 3)
                .mapToObj(rank -> start(() -> {
                    for (int round = 0; round < 2; round++) {
                        int[] value = {round + 10 * rank};
                        Checkpoint state = Checkpoint.create().shared(MemorySegment.ofArray(value));
                        Reprise.runElastic(state, ranked(job, rank, 3), world -> {
                            assertThat(world.size()).isEqualTo(3);
                            state.commit();
                        });
                        assertThat(value).containsExactly(round);
                        assertThat(state.step()).isOne();
                        Reprise.join(ranked(job, rank, 3)).close();
                    }
                }))
                .toList()
                .forEach(CompletableFuture::join);
    }

    @Test
    void aRankMayComeEarlyForASecondJoinOfAnotherSize() {
        CountDownLatch left = new CountDownLatch(1);
        IntStream.range(0, 3)
                .mapToObj(rank -> start(() -> {
                    try (Reprise _ = Reprise.join(ranked(job, rank, 3))) {
                        if (rank == 0) {
                            Eventually.pass(left);
                            // Rank 1 is told to come again for as long as this job is open.
                            assertThatThrownBy(
                                            () -> Reprise.join(ranked(job, 1, 2).with("join.timeout", "200ms")))
                                    .isInstanceOf(DeadlineException.class);
                        }
                    }
                    if (rank == 1) {
                        left.countDown();
                    }
                    if (rank < 2) {
                        Reprise.join(ranked(job, rank, 2)).close();
                    }
                }))
                .toList()
                .forEach(CompletableFuture::join);
    }

    @Test
    void aMemberThatCannotJoinAgainKeepsTheJobGoing(@TempDir Path folder) throws IOException {
        Path rules = Files.writeString(folder.resolve("rules"), "reprise rules 1\n");
        Worker member = new Worker(ranked(job, 0, 1).with("rules", rules.toString()), false);
        member.awaitSize(1);
        Files.delete(rules);

        assertThatThrownBy(new Worker(job, false).end::join).hasMessageContaining("each join has failed");
        assertThatThrownBy(new Worker(job.with("transports", "tcp"), false).end::join)
                .hasMessageContaining("transports [tcp]");

        member.awaitSize(1);
        finish(List.of(member));
    }

    @Test
    void aJobThatIsNotElasticHasAlreadyStarted() throws InterruptedException {
        CountDownLatch joined = new CountDownLatch(2);
        CountDownLatch asked = new CountDownLatch(1);
        List<CompletableFuture<Void>> ends = IntStream.range(0, 2)
                .mapToObj(rank -> start(() -> {
                    try (Reprise reprise = Reprise.join(ranked(job, rank, 2))) {
                        joined.countDown();
                        Eventually.pass(asked);
                        reprise.world().barrier();
                    }
                }))
                .toList();
        Eventually.pass(joined);

        assertThatThrownBy(() -> Reprise.join(job)).hasMessageContaining("the job has already started");
        assertThatThrownBy(() -> Reprise.runElastic(Checkpoint.create(), job, _ -> {}))
                .hasMessageContaining("the job has already started");

        asked.countDown();
        ends.forEach(CompletableFuture::join);
    }

    @Test
    void aLaunchersReplacementDoesNotStartALostJobOver() throws IOException {
        try (RendezvousServer server = RendezvousServer.onLoopback(1)) {
            job = Settings.defaults()
                    .with("rendezvous", server.environment(0).get("REPRISE_RENDEZVOUS"))
                    .with("token", server.token());
            Worker only = found(1, false).getFirst();
            assertThat(server.isElastic()).isTrue();
            // The refusal shows that the leader has reached the server.
            assertThatThrownBy(new Worker(job, true).end::join).cause().isInstanceOf(MismatchException.class);
            assertThat(server.isOutside(0)).isFalse();

            only.leave();
            server.replace(0);

            assertThatThrownBy(new Worker(ranked(job, 0, 1), false).end::join).hasMessageContaining("state is lost");
        }
    }

    @Test
    void aCheckpointRefusesMisuse() {
        Checkpoint state = Checkpoint.create();
        MemorySegment memory = MemorySegment.ofArray(new int[1]);
        assertThatThrownBy(() -> state.shared(memory.asReadOnly())).hasMessageContaining("read-only");
        assertThatThrownBy(state::commit).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(() -> Reprise.runElastic(state, _ -> state.own(memory)))
                .hasMessageContaining("before Reprise.runElastic");
        assertThatThrownBy(() -> Reprise.runElastic(state, _ -> {})).hasMessageContaining("already");
    }

    private List<Worker> found(int size, boolean hasOwn) {
        List<Worker> workers = IntStream.range(0, size)
                .mapToObj(rank -> new Worker(ranked(job, rank, size), hasOwn))
                .toList();
        workers.forEach(worker -> worker.awaitSize(size));
        return workers;
    }

    private List<CompletableFuture<Void>> runOn(int size, RankProgram program) {
        return IntStream.range(0, size)
                .mapToObj(
                        rank -> start(() -> Reprise.runElastic(Checkpoint.create(), ranked(job, rank, size), program)))
                .toList();
    }

    private void finish(List<Worker> workers) {
        enough = true;
        workers.forEach(worker -> worker.end.join());
    }

    private static Settings ranked(Settings settings, int rank, int size) {
        return settings.with("rank", "" + rank).with("size", "" + size);
    }

    private interface Task {
        void run() throws InterruptedException;
    }

    private CompletableFuture<Void> start(Task task) {
        CompletableFuture<Void> end = new CompletableFuture<>();
        threads.add(Thread.ofPlatform().start(() -> {
            try {
                task.run();
                end.complete(null);
            } catch (Throwable e) {
                end.completeExceptionally(new CompletionException(e));
            }
        }));
        return end;
    }
}
