package dev.reprise.internal.bootstrap;

import dev.reprise.api.DeadlineException;
import dev.reprise.api.RepriseException;
import dev.reprise.internal.config.Config;
import dev.reprise.internal.config.Setting;
import dev.reprise.internal.wire.WireWriter;
import dev.reprise.spi.Rendezvous;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One process's dealings with the rendezvous of an elastic job. It comes to found the job, or applies to the job that
 * runs. While it is the job's leader, its {@link Usher} has the connection.
 */
public final class Entrance implements AutoCloseable {
    private final RendezvousClient client;
    private final JoinParams own;
    private final Config config;
    private final Runnable closeServer;
    private @Nullable Usher usher;
    private Deadline deadline;

    Entrance(RendezvousClient client, JoinParams own, Config config) {
        this.client = client;
        this.own = own;
        this.config = config;
        closeServer = client.keepServer();
        deadline = own.deadline();
    }

    /** The rank with which this process was started, or a number above all ranks. */
    public int origin() {
        return own.rank();
    }

    public boolean hasRank() {
        return own.rank() != Hello.NEWCOMER;
    }

    /** Tells where to listen, and after {@link #apply} as which rank. */
    public Rendezvous rendezvous() {
        return client;
    }

    /** Comes as one of the job's first ranks. The exchange throws {@link TurnedAway} if the job runs already. */
    public Rendezvous found() {
        client.dial(own.as(own.rank(), own.size(), deadline));
        return client;
    }

    /** Waits to be offered a rank, for as long as the job lives, or throws {@link TurnedAway}. */
    public void apply() {
        client.dial(own.as(Hello.NEWCOMER, 0, deadline));
        client.greet(new WireWriter().putInt(own.rank()).putString(own.state()).toBytes());
        client.become(awaitNews().invite(own.as(Hello.NEWCOMER, 0, deadline)));
    }

    /** Takes the offer, and returns every rank's bytes, or throws {@link TurnedAway}. */
    public List<byte[]> accept(byte[] entry) {
        client.stream().send(entry);
        return awaitNews().parts();
    }

    /** Ends a visit that has led nowhere, and waits a moment before the next. */
    public void stepBack() {
        client.hangUp();
        if (deadline.hasPassed()) {
            throw new DeadlineException("no running job has taken this process in time (%s sets the limit)"
                    .formatted(Setting.JOIN_TIMEOUT.variable()));
        }
        client.pause();
    }

    /** Makes this process the leader, or tells of new members: the ranks with which they were started. */
    public void lead(long foundedAt, List<Integer> origins) {
        if (usher == null) {
            usher = new Usher(client, own, config, foundedAt, origins);
        } else {
            usher.setRoster(origins);
        }
    }

    /** Ends this process's visit or its leadership, and gives it the whole join timeout for the next. */
    public void withdraw() {
        if (usher != null) {
            usher.stop();
            usher = null;
        }
        client.hangUp();
        deadline = Deadline.after(patience());
    }

    /** Throws if this process leads a job that was founded while an older one still ran at the same rendezvous. */
    public void checkSoleJob() {
        if (usher != null && usher.isOutranked()) {
            throw new RepriseException("an older job still runs at this rendezvous, so this one was founded by mistake:"
                    + " start its processes again, and they will join that one");
        }
    }

    /** Those that wait for a rank, oldest first. There are none unless this process leads. */
    public List<Applicant> applicants() {
        return usher == null ? List.of() : usher.applicants();
    }

    /** Tells those that still wait that the job is over, if this process leads. */
    public void announceEnd() {
        if (usher != null) {
            usher.announceEnd();
        }
    }

    @Override
    public void close() {
        withdraw();
        closeServer.run();
    }

    private Outcome awaitNews() {
        Outcome outcome = client.answer();
        for (; outcome.is(Outcome.WAIT); outcome = client.answer()) {
            deadline = Deadline.after(patience());
            client.become(own.as(client.rank(), client.size(), deadline));
        }
        return outcome;
    }

    private Duration patience() {
        return config.duration(Setting.JOIN_TIMEOUT);
    }
}
