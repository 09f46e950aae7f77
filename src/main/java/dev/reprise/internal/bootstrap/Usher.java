package dev.reprise.internal.bootstrap;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.reprise.api.RepriseException;
import dev.reprise.internal.config.Config;
import dev.reprise.internal.config.Setting;
import dev.reprise.internal.wire.Log;
import dev.reprise.internal.wire.WireReader;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.channels.Selector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The thread by which the leader of an elastic job stays in touch with the {@link Lobby}. It lists those who wait,
 * and refuses one with other state than the job's, so that the job never stops for it.
 */
final class Usher {
    private static final Duration BEAT = Duration.ofSeconds(1);
    private static final Duration REDIAL_PAUSE = Duration.ofMillis(100);

    private final RendezvousClient client;
    private final JoinParams own;
    private final Duration silenceLimit;
    private final long foundedAt;
    private final Thread thread;
    private volatile boolean outranked;

    /** Each commit reads it, and takes no lock for that. */
    private volatile List<Applicant> applicants = List.of();

    // Guarded by this.
    private final Map<Long, Guest> guests = new LinkedHashMap<>();
    private List<Integer> roster;
    private @Nullable Selector visit;

    Usher(RendezvousClient client, JoinParams own, Config config, long foundedAt, List<Integer> roster) {
        this.foundedAt = foundedAt;
        this.client = client;
        this.own = own;
        this.roster = roster;
        silenceLimit = config.duration(Setting.HEARTBEAT_TIMEOUT).plus(BEAT);
        thread = Thread.ofPlatform().daemon().name("reprise-usher").start(this::run);
    }

    List<Applicant> applicants() {
        return applicants;
    }

    boolean isOutranked() {
        return outranked;
    }

    synchronized void setRoster(List<Integer> ranks) {
        if (!roster.equals(ranks)) {
            roster = ranks;
            send(Lobby.SELF, Lobby.roster(foundedAt, ranks));
        }
    }

    /** One that has a rank is not told, since it may be early for the program's next job. */
    synchronized void announceEnd() {
        guests.values().stream()
                .filter(guest -> guest.origin == Hello.NEWCOMER)
                .forEach(guest -> guest.tell(Outcome.refused("the job has ended, and did not need this process")));
    }

    void stop() {
        thread.interrupt();
        Uninterruptibles.joinUninterruptibly(thread);
    }

    private void run() {
        boolean warned = false;
        while (!outranked && !Thread.currentThread().isInterrupted()) {
            try (Selector selector = Selector.open()) {
                client.dial(own.as(Hello.LEADER, own.size(), Deadline.after(silenceLimit)));
                warned = false;
                attend(selector);
            } catch (IOException e) {
                Log.get().log(System.Logger.Level.DEBUG, "the connection to the rendezvous has ended", e);
            } catch (RepriseException e) {
                if (!warned && !Thread.currentThread().isInterrupted()) {
                    Log.get().log(System.Logger.Level.WARNING, "no newcomer can join for now: {0}", e.getMessage());
                }
                warned = true;
            }
            LockSupport.parkNanos(REDIAL_PAUSE.toNanos());
        }
    }

    private void attend(Selector selector) throws IOException {
        Deadline silence = Deadline.after(silenceLimit);
        Deadline beat = Deadline.after(BEAT);
        try {
            begin(selector);
            while (!Thread.currentThread().isInterrupted()) {
                if (beat.hasPassed()) {
                    beat = Deadline.after(BEAT);
                    showLife();
                }
                if (receive()) {
                    silence = Deadline.after(silenceLimit);
                } else if (silence.hasPassed()) {
                    throw new SocketTimeoutException("the rendezvous has fallen silent");
                }
                selector.select(_ -> {}, flush() ? beat.millisLeft() : 1);
            }
            var _ = flush();
        } finally {
            end();
        }
    }

    private synchronized void begin(Selector selector) throws IOException {
        client.stream().registerWith(selector);
        client.greet(Lobby.roster(foundedAt, roster));
        visit = selector;
    }

    private synchronized void end() {
        visit = null;
        guests.values().forEach(guest -> guest.entry = new byte[0]);
        guests.clear();
        applicants = List.of();
        client.hangUp();
    }

    private synchronized void showLife() {
        send(Lobby.SELF, new byte[0]);
        guests.values().stream().filter(guest -> !guest.invited).forEach(guest -> guest.tell(Outcome.WAIT));
    }

    private synchronized boolean flush() throws IOException {
        return client.stream().flush();
    }

    /** Returns whether anything had come. */
    private synchronized boolean receive() throws IOException {
        boolean heard = false;
        for (byte[] bytes; (bytes = client.stream().receive(Integer.MAX_VALUE)) != null; heard = true) {
            WireReader in = new WireReader(bytes);
            long number = in.getLong();
            byte[] content = in.getBytes();
            Guest guest = content.length == 0 ? guests.remove(number) : guests.get(number);
            if (number == Lobby.SELF) {
                outranked |= content.length > 0;
            } else if (guest != null) {
                guest.entry = content;
            } else if (content.length > 0) {
                consider(number, new WireReader(content));
            }
            list();
        }
        return heard;
    }

    private void consider(long number, WireReader application) {
        Guest guest = new Guest(number, application.getInt());
        String state = application.getString();
        if (state.equals(own.state())) {
            guests.put(number, guest);
            guest.tell(Outcome.WAIT);
        } else {
            String difference = "has other state than the job: it has " + state + ", but the job has " + own.state();
            Log.get().log(System.Logger.Level.WARNING, "a newcomer was refused, since it {0}", difference);
            send(number, Outcome.mismatch("this process " + difference).bytes());
        }
    }

    private void list() {
        List<Applicant> waiting = new ArrayList<>();
        guests.values().stream().filter(guest -> !guest.invited).forEach(waiting::add);
        applicants = List.copyOf(waiting);
    }

    private void send(long number, byte[] content) {
        if (visit != null) {
            client.stream().send(Lobby.message(number, content));
            visit.wakeup();
        }
    }

    private final class Guest implements Applicant {
        final long number;
        final int origin;
        boolean invited;
        volatile byte @Nullable [] entry;

        Guest(long number, int origin) {
            this.number = number;
            this.origin = origin;
        }

        @Override
        public int origin() {
            return origin;
        }

        @Override
        public void invite(int rank, int size) {
            synchronized (Usher.this) {
                invited = true;
                list();
                tell(Outcome.invited(rank, size));
            }
        }

        @Override
        public byte @Nullable [] entry() {
            return entry;
        }

        @Override
        public void admit(List<byte[]> entries) {
            tell(Outcome.gathered(entries));
        }

        @Override
        public void dismiss() {
            tell(Outcome.NOT_NOW);
        }

        /** After a new dial its number may be another's. */
        void tell(Outcome outcome) {
            synchronized (Usher.this) {
                if (equals(guests.get(number))) {
                    send(number, outcome.bytes());
                }
            }
        }
    }
}
