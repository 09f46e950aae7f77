package dev.reprise.internal.elastic;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import dev.reprise.api.CancelledException;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.DeadlineException;
import dev.reprise.api.MismatchException;
import dev.reprise.api.Op;
import dev.reprise.api.PeerException;
import dev.reprise.api.PeerFailedException;
import dev.reprise.api.RepriseException;
import dev.reprise.internal.bootstrap.Applicant;
import dev.reprise.internal.config.Setting;
import dev.reprise.internal.elastic.Report.Generation;
import dev.reprise.internal.elastic.Report.Status;
import dev.reprise.internal.engine.Team;
import dev.reprise.internal.types.LiveState;
import dev.reprise.internal.wire.Log;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One rank's part in an elastic job, from its entry until the job ends or shuts it out.
 *
 * <pre>
 *   ┌─► shrink ─► census ─┬─► restore ─► program ─┐
 *   │                     ├─► admission ──────────┤
 *   │                     └─► verdict ────────────┤
 *   └─────────────────────────────────────────────┘
 * </pre>
 *
 * <p>A round works on a communicator of its own, which is also the program's world. Whatever ends a round closes that,
 * which ends it on all ranks, and they meet again in the shrink.
 *
 * <p>A collective can succeed on some ranks and fail on others, but only if a member is lost, and a shrink gives all
 * the same members. So a shrink that loses nobody proves that the collective before it has succeeded everywhere. The
 * two steps that cannot be undone wait for that proof: ending the job, and moving to a new engine.
 */
final class Member {
    private static final Duration GLANCE = Duration.ofMillis(1);
    private static final Duration PAUSE_FOR_REPLACEMENTS = Duration.ofMillis(20);

    private final Driver driver;
    private final Store store;
    private final String state;

    private final Duration patience;
    private final long[] newcomersWait = new long[1];
    private final Collective confirmation =
            Collective.allreduce(newcomersWait, Op.MAX).withName("commit");

    private @Nullable Team team;
    private @Nullable Communicator world;

    /** The team before a move, whose engine must still answer members that are slow to learn of the move. */
    private @Nullable Team former;

    private @Nullable Admission admission;

    /** What to do if the next shrink loses nobody. */
    private @Nullable Runnable proposal;

    /** Whether a failure now would mean that this rank is no member. */
    private boolean onTrial;

    /** Whether a commit has thrown, so that the program has not run its course even if it returns. */
    private boolean recalled;

    private int origin;
    private long foundedAt;
    private Status status = Status.READY;
    private @Nullable Throwable failure;
    private String failureText = "";

    /** The origins of the members at the latest census. */
    private List<Integer> origins = List.of();

    /** With own state, the job's size. */
    private int seats;

    /** {@code patience} is how long the job waits for a replacement. */
    Member(LiveState live, Driver driver, Arena arena, int origin, Duration patience) {
        this.driver = driver;
        this.origin = origin;
        this.patience = patience;
        store = new Store(live, driver, arena);
        state = Store.describe(live);
    }

    void enter(Team first, boolean founder) {
        team = first;
        seats = first.communicator().size();
        status = Status.READY;
        foundedAt = founder ? System.currentTimeMillis() : Long.MAX_VALUE;
        if (founder) {
            origin = first.communicator().rank();
            store.found();
            regroup();
        } else {
            onTrial = true;
            Admission.tryOut(driver, first, this::regroup);
        }
    }

    /** Throws through the driver if the program is to stop. */
    void commit(Runnable next) {
        if (recalled) {
            throw new CancelledException("commit: the members are changing, so the program must let this pass");
        }
        recalled = true;
        store.save(
                requireNonNull(world),
                () -> confirm(() -> {
                    store.publishStep();
                    if (newcomersWait[0] != 0) {
                        throw new CancelledException(
                                "commit: newcomers are joining, so the program will be called again");
                    }
                    recalled = false;
                    next.run();
                }));
    }

    void onProgramEnd(@Nullable Throwable thrown) {
        if (thrown != null && Throwables.getCausalChain(thrown).stream().noneMatch(PeerException.class::isInstance)) {
            setFailure(Status.FAILED, thrown);
        } else if (recalled && newcomersWait[0] != 0) {
            status = Status.READY;
        } else if (thrown != null || recalled) {
            setFailure(Status.DISTURBED, thrown != null ? thrown : new RepriseException("a commit has failed"));
        } else {
            status = Status.RETURNED;
        }
        regroup();
    }

    void onFailure(RepriseException cause) {
        if (onTrial) {
            shutOut(cause);
        } else if (admission != null || cause instanceof PeerException) {
            if (admission != null && !(cause instanceof PeerException)) {
                Log.get().log(System.Logger.Level.WARNING, "newcomers could not join: {0}", cause.getMessage());
            }
            cancelAdmission();
            regroup();
        } else {
            throw cause;
        }
    }

    /** Closes its engines, and forgets the state. */
    void leave() {
        cancelAdmission();
        driver.follow();
        List<Team> teams = Stream.of(team, former).flatMap(Stream::ofNullable).toList();
        team = null;
        former = null;
        world = null;
        proposal = null;
        store.forget();
        teams.forEach(driver::leave);
    }

    private void regroup() {
        onTrial = true;
        world = null;
        shrinkOnce(team().closeAllOthers());
    }

    private void shrinkOnce(BooleanSupplier quiet) {
        if (!quiet.getAsBoolean()) {
            driver.pause(GLANCE, () -> shrinkOnce(quiet));
            return;
        }
        driver.await(team().ishrink(), survivors -> {
            boolean whole =
                    survivors.communicator().size() == team().communicator().size();
            team = survivors;
            if (former != null && !whole) {
                // Newcomers must not give a quorum to members that were cut off before the others agreed to move.
                driver.await(former.ishrink(), _ -> onShrunk(false));
            } else {
                onShrunk(whole);
            }
        });
    }

    private void onShrunk(boolean whole) {
        onTrial = false;
        if (former != null) {
            driver.leave(former);
            former = null;
        }
        Runnable proposed = proposal;
        proposal = null;
        if (whole && proposed != null) {
            proposed.run();
            return;
        }
        cancelAdmission();
        if (!whole && (status == Status.RETURNED || status == Status.DISTURBED)) {
            if (status == Status.DISTURBED && team().communicator().rank() == 0) {
                String cause = requireNonNull(failure).getMessage();
                Log.get().log(System.Logger.Level.WARNING, "the job goes back to its last commit: {0}", cause);
            }
            status = Status.READY;
        }
        long began = driver.nanoTime();
        driver.await(team().communicator().idup(), duplicate -> {
            world = duplicate;
            takeCensus(began);
        });
    }

    private void takeCensus(long began) {
        List<Applicant> applicants = applicants();
        Report report = new Report(
                status,
                failureText,
                state,
                origin,
                foundedAt,
                store.generations(),
                applicants.stream().map(Applicant::origin).toList(),
                driver.nanoTime() - began > patience.toNanos());
        Census.take(driver, requireNonNull(world), report, census -> {
            origins = census.reports().stream().map(Report::origin).toList();
            if (reachesVerdict(census)) {
                propose(this::end);
            } else if (census.common().isEmpty()) {
                shutOut(new RepriseException("the ranks that had the job's state have gone"));
            } else {
                announce(census);
                fill(census, applicants, () -> takeCensus(began));
            }
        });
    }

    /** Returns whether the job must end, and notes how. */
    private boolean reachesVerdict(Census census) {
        Optional<Report> failed = census.firstWith(Status.FAILED);
        boolean changing = census.firstWith(Status.READY).isPresent();
        if (failed.isEmpty() && !changing) {
            failed = census.firstWith(Status.DISTURBED);
        }
        if (census.firstWith(Status.FINISHED).isPresent() || census.allHave(Status.RETURNED)) {
            status = Status.FINISHED;
        } else if (failed.isPresent()) {
            if (status != failed.get().status()) {
                failureText = failed.get().failure();
                failure = new PeerFailedException(
                        census.seats().get(census.reports().indexOf(failed.get())), failureText);
            }
            status = Status.FAILED;
        } else {
            status = Status.READY;
            census.misfit().ifPresent(difference -> fail(new MismatchException(difference)));
        }
        return status != Status.READY;
    }

    private void announce(Census census) {
        foundedAt = census.reports().stream().mapToLong(Report::foundedAt).min().orElseThrow();
        if (team().communicator().rank() == 0) {
            driver.lead(foundedAt, origins);
        } else {
            driver.follow();
        }
    }

    /** Gets the members that the job needs or may have, and then runs the program. */
    private void fill(Census census, List<Applicant> applicants, Runnable again) {
        Generation common = census.common().orElseThrow();
        boolean fixed = store.hasOwnState();
        int[] keepers = fixed ? census.keepers(seats) : new int[0];
        List<Integer> lost = ranksWhere(rank -> fixed && common.number() > 0 && keepers[rank] < 0);
        List<Integer> vacancies = ranksWhere(rank -> fixed && !census.seats().contains(rank));
        // Until its shared state has reached all ranks, only a new rank 0 can stand in for the first.
        boolean lacksFirst = common.number() == 0
                && store.hasSharedState()
                && census.firstRank().isEmpty();
        int waiting = census.leader().applicants().size();
        if (!lost.isEmpty()) {
            fail(new RepriseException(
                    "the own state of ranks %s is lost, and so is its copy: the job cannot go on from step %s"
                            .formatted(lost, common.step())));
            propose(this::end);
        } else if (!fixed && waiting > 0) {
            admit(Admission.growing(census), applicants);
        } else if (!vacancies.isEmpty() && waiting >= vacancies.size()) {
            admit(Admission.replacing(census, vacancies), applicants);
        } else if (vacancies.isEmpty() && !lacksFirst) {
            resume(census);
        } else if (census.leader().late()) {
            String loss = vacancies.isEmpty()
                    ? "rank 0 was lost before it had handed out the shared state"
                    : "ranks %s were lost after step %s".formatted(vacancies, common.step());
            fail(new DeadlineException(
                    "%s, and no replacement has come in time (%s sets the limit); 'reprise run --restarts N' starts one"
                            .formatted(loss, Setting.JOIN_TIMEOUT.variable())));
            propose(this::end);
        } else {
            driver.pause(PAUSE_FOR_REPLACEMENTS, again);
        }
    }

    private void admit(List<Integer> ranks, List<Applicant> applicants) {
        admission = new Admission(driver, requireNonNull(world), ranks, applicants);
        admission.begin(fresh -> propose(() -> {
            admission = null;
            former = team;
            team = fresh;
            regroup();
        }));
    }

    private void resume(Census census) {
        Communicator members = requireNonNull(world);
        store.restore(
                members,
                census,
                team()::hostOf,
                () -> confirm(() -> {
                    store.load();
                    recalled = false;
                    newcomersWait[0] = 0;
                    driver.runProgram(members);
                }));
    }

    /** Goes on once all ranks have saved their newest generation. The leader also tells whether newcomers wait. */
    private void confirm(Runnable next) {
        newcomersWait[0] = store.hasOwnState() ? 0 : applicants().size();
        driver.run(requireNonNull(world), confirmation, next);
    }

    private void propose(Runnable step) {
        proposal = step;
        regroup();
    }

    private void end() {
        driver.onEnd(status == Status.FAILED ? failure : null, origins);
    }

    private void shutOut(RepriseException cause) {
        if (status == Status.FINISHED || status == Status.FAILED) {
            end(); // The others may have left already.
        } else {
            leave();
            driver.onShutOut(cause);
        }
    }

    /** For a failure that all ranks have found alike. */
    private void fail(RepriseException verdict) {
        status = Status.FAILED;
        failure = verdict;
        failureText = String.valueOf(verdict.getMessage());
    }

    private void setFailure(Status kind, Throwable thrown) {
        status = kind;
        failure = thrown;
        failureText = "rank %s failed: its program threw %s"
                .formatted(team().communicator().rank(), thrown);
    }

    private void cancelAdmission() {
        Admission cancelled = admission;
        admission = null;
        if (cancelled != null) {
            cancelled.cancel();
        }
    }

    /** A former leader may still have some, until the census that tells it. */
    private List<Applicant> applicants() {
        return team().communicator().rank() == 0 ? driver.applicants() : List.of();
    }

    private List<Integer> ranksWhere(IntPredicate test) {
        return IntStream.range(0, seats).filter(test).boxed().toList();
    }

    private Team team() {
        return requireNonNull(team);
    }
}
