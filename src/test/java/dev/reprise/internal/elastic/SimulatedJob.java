package dev.reprise.internal.elastic;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Ints;
import dev.reprise.api.Checkpoint;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.RepriseException;
import dev.reprise.api.Request;
import dev.reprise.internal.bootstrap.Applicant;
import dev.reprise.internal.engine.Engine;
import dev.reprise.internal.engine.PendingEngine;
import dev.reprise.internal.engine.Simulation;
import dev.reprise.internal.engine.Simulation.Network;
import dev.reprise.internal.engine.Team;
import dev.reprise.internal.engine.Timeline;
import dev.reprise.internal.types.LiveState;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** An elastic job of real {@link Member}s and engines on one thread. Each join is a {@link Simulation} of its own. */
final class SimulatedJob implements AutoCloseable {
    private static final long TICK_NANOS = 200_000_000;
    private static final long LOBBY_NANOS = 300_000;
    private static final long HANG_NANOS = 600_000_000_000L;
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    final SplittableRandom random;
    final Timeline timeline = new Timeline();

    private final Supplier<Program> programs;
    private final List<Process> processes = new ArrayList<>();
    private final List<Visit> lobby = new ArrayList<>();
    private final List<Seat> seats = new ArrayList<>();
    private final Map<Integer, Simulation> joins = new HashMap<>();
    private final Arena arena = Arena.ofConfined();

    /** One process's program and memory. It must not block, and calls {@code done} when it returns. */
    interface Program {
        Checkpoint state();

        void run(Process process, Communicator world, Runnable done);
    }

    SimulatedJob(int size, long seed, Supplier<Program> programs) {
        this.programs = programs;
        random = new SplittableRandom(seed);
        List<Seat> first = IntStream.range(0, size)
                .mapToObj(rank -> new Seat(new Process(rank), rank))
                .toList();
        List<byte[]> entries = first.stream().map(Seat::entry).toList();
        first.forEach(seat ->
                seat.owner.soon(0, () -> seat.owner.member.enter(new Team(seat.complete(entries)), true)));
        tick();
    }

    /** Runs until no member is left. {@code fate} gets a turn after each event. */
    void run(Runnable fate) {
        do {
            timeline.step();
            fate.run();
            assertThat(timeline.now()).as("the job hangs").isLessThan(HANG_NANOS);
        } while (processes.stream().anyMatch(process -> process.visit == null && !process.ended));
    }

    /** Those that have not been killed. */
    List<Process> processes() {
        return processes;
    }

    void startNewcomer(int origin) {
        new Process(origin).apply();
    }

    @Override
    public void close() {
        joins.values().forEach(Simulation::close);
        arena.close();
    }

    private void tick() {
        processes.forEach(process -> process.ranks().forEach(Simulation.Rank::tick));
        timeline.at(timeline.now() + TICK_NANOS, this::tick);
    }

    /** A rank in one join. Its engine exists from the moment that any rank completes the join. */
    private final class Seat implements PendingEngine {
        final Process owner;
        final int number;
        final int id = seats.size();
        Simulation.Rank rank;
        boolean complete;
        boolean closed;

        Seat(Process owner, int number) {
            this.owner = owner;
            this.number = number;
            seats.add(this);
            owner.open.add(this);
        }

        @Override
        public byte[] entry() {
            return Ints.toByteArray(id);
        }

        @Override
        public Engine complete(List<byte[]> entries) {
            if (rank == null) {
                Simulation join = new Simulation(entries.size(), Network.UNRULY, random.nextLong(), timeline);
                joins.put(id, join);
                for (Simulation.Rank each : join.ranks()) {
                    Seat seat = seats.get(Ints.fromByteArray(entries.get(each.number())));
                    assertThat(seat.number).isEqualTo(each.number());
                    seat.rank = each;
                    each.afterEachEvent(seat.owner::advance);
                    if (seat.closed) {
                        each.killAfter(0, seat.owner.silent);
                    }
                }
            }
            complete = true;
            return rank.engine();
        }

        @Override
        public void close() {
            if (!complete) {
                end();
            }
        }

        void end() {
            closed = true;
            owner.open.remove(this);
            if (rank != null) {
                rank.killAfter(0, owner.silent);
            }
        }
    }

    /** A newcomer's stay in the lobby. Each word takes some time to reach it. */
    private final class Visit implements Applicant {
        final Process guest;
        Process host;
        Seat seat;
        byte[] entry;

        Visit(Process guest) {
            this.guest = guest;
        }

        @Override
        public int origin() {
            return guest.origin;
        }

        @Override
        public void invite(int rank, int size) {
            lobby.remove(this);
            later(() -> {
                seat = new Seat(guest, rank);
                entry = seat.entry();
            });
        }

        @Override
        public byte[] entry() {
            return guest.isAlive() && equals(guest.visit) ? entry : guest.silent ? null : new byte[0];
        }

        @Override
        public void admit(List<byte[]> entries) {
            later(() -> {
                guest.visit = null;
                guest.member.enter(new Team(seat.complete(entries)), false);
            });
        }

        @Override
        public void dismiss() {
            later(() -> {
                if (seat != null) {
                    seat.close();
                }
                guest.apply();
            });
        }

        private void later(Runnable word) {
            timeline.at(timeline.now() + LOBBY_NANOS, () -> {
                if (guest.isAlive() && equals(guest.visit)) {
                    word.run();
                    guest.advance();
                }
            });
        }
    }

    /** One process, with as many engines as it has open. */
    final class Process implements Driver {
        final int origin;
        final Program program = programs.get();
        private final Member member;
        private final List<Seat> open = new ArrayList<>();

        /** Its rank when the program was last called, or -1. */
        int rank = -1;

        boolean running;
        boolean ended;
        Throwable failure;
        private Visit visit;
        private boolean silent;
        private BooleanSupplier awaited;
        private Runnable continuation;

        Process(int origin) {
            this.origin = origin;
            member = new Member(LiveState.claim(program.state()), this, arena, origin, PATIENCE);
            processes.add(this);
        }

        /** It falls silent on its newest engine after so many messages, which may be in the middle of a step. */
        void weaken(int messages, boolean silently) {
            if (!ranks().isEmpty()) {
                ranks().getLast().killAfter(messages, silently);
            }
        }

        void kill(boolean silently) {
            silent = silently;
            processes.remove(this);
            lobby.remove(visit);
            List.copyOf(open).forEach(Seat::end);
            follow();
        }

        void commit(Runnable next) {
            member.commit(next);
        }

        void awaitUntil(BooleanSupplier condition, Runnable next) {
            assertThat(awaited).as("a step waits for one thing").isNull();
            awaited = condition;
            continuation = next;
        }

        @Override
        public <T> void await(Request<T> request, Consumer<T> next) {
            awaitUntil(request::test, () -> next.accept(request.await()));
        }

        @Override
        public void run(Communicator communicator, Collective collective, Runnable next) {
            await(communicator.irun(collective), _ -> next.run());
        }

        @Override
        public void pause(Duration time, Runnable next) {
            soon(time.toNanos(), next);
        }

        @Override
        public long nanoTime() {
            return timeline.now();
        }

        @Override
        public PendingEngine prepare(int number, int size) {
            return new Seat(this, number);
        }

        @Override
        public void leave(Team team) {
            Seat seat = open.stream()
                    .filter(each -> each.complete && each.rank.engine().equals(team.engine()))
                    .findAny()
                    .orElseThrow();
            open.remove(seat);
            seat.rank.leave();
            seat.rank.advance();
        }

        @Override
        public void lead(long foundedAt, List<Integer> origins) {}

        /** As in the real lobby, those whom a leader has seen apply again when it goes. */
        @Override
        public void follow() {
            processes.stream()
                    .map(process -> process.visit)
                    .filter(each -> each != null && equals(each.host))
                    .forEach(Visit::dismiss);
        }

        @Override
        public List<Applicant> applicants() {
            lobby.forEach(each -> each.host = this);
            return List.copyOf(lobby);
        }

        @Override
        public void runProgram(Communicator world) {
            rank = world.rank();
            running = true;
            program.run(this, world, () -> endProgram(null));
        }

        @Override
        public void onEnd(Throwable verdict, List<Integer> origins) {
            ended = true;
            failure = verdict;
            member.leave();
        }

        @Override
        public void onShutOut(RuntimeException cause) {
            rank = -1;
            apply();
        }

        private void apply() {
            lobby.remove(visit);
            visit = new Visit(this);
            lobby.add(visit);
        }

        private void endProgram(Throwable thrown) {
            running = false;
            member.onProgramEnd(thrown);
        }

        private List<Simulation.Rank> ranks() {
            return open.stream()
                    .filter(seat -> seat.rank != null)
                    .map(seat -> seat.rank)
                    .toList();
        }

        /** One whose engine has gone dumb does nothing more until it is killed. */
        private boolean isAlive() {
            return processes.contains(this) && open.stream().allMatch(seat -> seat.rank == null || seat.rank.isAlive());
        }

        private void soon(long nanos, Runnable step) {
            timeline.at(timeline.now() + nanos, () -> {
                if (isAlive()) {
                    awaitUntil(() -> true, step);
                    advance();
                }
            });
        }

        private void advance() {
            while (awaited != null && isAlive()) {
                ranks().forEach(Simulation.Rank::advance);
                try {
                    if (!isAlive() || !awaited.getAsBoolean()) {
                        return;
                    }
                    awaited = null;
                    continuation.run();
                } catch (RepriseException e) {
                    awaited = null;
                    awaitUntil(() -> true, running ? () -> endProgram(e) : () -> member.onFailure(e));
                }
            }
        }
    }
}
