package dev.reprise.internal.elastic;

import static java.util.Objects.requireNonNull;

import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.PeerException;
import dev.reprise.api.RepriseException;
import dev.reprise.internal.bootstrap.Applicant;
import dev.reprise.internal.engine.PendingEngine;
import dev.reprise.internal.engine.Team;
import dev.reprise.internal.wire.WireReader;
import dev.reprise.internal.wire.WireWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A fresh join of the members and some newcomers, beside the engine that the members have. Their entries travel by that
 * engine, and the newcomers' through the leader. Nothing is given up until the {@link Member}s agree to move.
 */
final class Admission {
    /** A newcomer that is alive has only to open its transports. All members wait for that, so the limit is short. */
    private static final Duration ANSWER_LIMIT = Duration.ofSeconds(10);

    private static final Duration GLANCE = Duration.ofMillis(1);

    private final Driver driver;
    private final Communicator members;
    private final List<Applicant> guests;

    /** The new ranks: first the members', then the newcomers'. */
    private final List<Integer> seats;

    private @Nullable PendingEngine pending;
    private @Nullable Team fresh;

    /** Only the leader has {@code guests}: at least one for each seat that is not a member's. */
    Admission(Driver driver, Communicator members, List<Integer> seats, List<Applicant> guests) {
        this.driver = driver;
        this.members = members;
        this.seats = seats;
        this.guests = guests.subList(0, members.rank() == 0 ? seats.size() - members.size() : 0);
    }

    /** The members keep their order, and all who have applied come after them. */
    static List<Integer> growing(Census census) {
        return IntStream.range(
                        0, census.seats().size() + census.leader().applicants().size())
                .boxed()
                .toList();
    }

    /** The members keep their ranks. A newcomer gets the rank that it was started with, if that is vacant. */
    static List<Integer> replacing(Census census, List<Integer> vacancies) {
        List<Integer> left = new ArrayList<>(vacancies);
        List<Integer> seats = new ArrayList<>(census.seats());
        for (Integer origin : census.leader().applicants().subList(0, vacancies.size())) {
            seats.add(left.remove(/* element */ origin) ? origin : -1);
        }
        seats.replaceAll(seat -> seat < 0 ? left.removeFirst() : seat);
        return seats;
    }

    /** Goes on once every member has seen the new engine work. */
    void begin(Consumer<Team> next) {
        for (int i = 0; i < guests.size(); i++) {
            guests.get(i).invite(seats.get(members.size() + i), seats.size());
        }
        pending = attempt(() -> driver.prepare(seats.get(members.rank()), seats.size()));
        awaitGuests(driver.nanoTime(), next);
    }

    void cancel() {
        guests.forEach(Applicant::dismiss);
        if (pending != null) {
            pending.close();
        }
        if (fresh != null) {
            driver.leave(fresh);
        }
    }

    private void awaitGuests(long began, Consumer<Team> next) {
        if (guests.stream().anyMatch(guest -> guest.entry() == null)
                && driver.nanoTime() - began < ANSWER_LIMIT.toNanos()) {
            driver.pause(GLANCE, () -> awaitGuests(began, next));
            return;
        }
        WireWriter out = new WireWriter().putBytes(requireNonNull(pending).entry());
        for (Applicant guest : guests) {
            byte[] entry = guest.entry();
            if (entry == null || entry.length == 0) {
                throw new RepriseException("a newcomer has ended or fallen silent");
            }
            out.putBytes(entry);
        }
        Census.allgather(driver, members, out.toBytes(), all -> connect(inRankOrder(all), next));
    }

    private List<byte[]> inRankOrder(List<byte[]> byMember) {
        List<WireReader> readers = byMember.stream().map(WireReader::new).toList();
        List<byte[]> entries = new ArrayList<>(Collections.nCopies(seats.size(), new byte[0]));
        for (int i = 0; i < seats.size(); i++) {
            entries.set(seats.get(i), readers.get(i < members.size() ? i : 0).getBytes());
        }
        return entries;
    }

    private void connect(List<byte[]> entries, Consumer<Team> next) {
        guests.forEach(guest -> guest.admit(entries));
        Team team = new Team(attempt(() -> requireNonNull(pending).complete(entries)));
        fresh = team;
        tryOut(
                driver,
                team,
                () -> driver.run(members, Collective.barrier().withName("recovery"), () -> next.accept(team)));
    }

    /** A join reads the settings' files again. If one has gone, that must cost the admission, and not the job. */
    private static <T> T attempt(Supplier<T> part) {
        try {
            return part.get();
        } catch (RuntimeException e) {
            throw e instanceof PeerException lost ? lost : new RepriseException(String.valueOf(e.getMessage()), e);
        }
    }

    /** Newcomers do this too. One that cannot be reached must be found before it has a say in any quorum. */
    static void tryOut(Driver driver, Team fresh, Runnable next) {
        driver.run(fresh.communicator(), Collective.barrier().withName("admission"), next);
    }
}
