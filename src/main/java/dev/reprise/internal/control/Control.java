package dev.reprise.internal.control;

import static java.util.Objects.requireNonNullElse;

import dev.reprise.internal.config.Setting;
import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.msg.Envelope;
import dev.reprise.internal.msg.Messenger;
import dev.reprise.internal.profile.Profiler;
import dev.reprise.internal.profile.Tallies;
import dev.reprise.internal.progress.Progress;
import dev.reprise.internal.transport.ControlTransport;
import dev.reprise.internal.transport.Liveness;
import dev.reprise.internal.transport.Transport;
import dev.reprise.internal.transport.TransportContext;
import dev.reprise.internal.wire.Failure;
import dev.reprise.internal.wire.Log;
import dev.reprise.internal.wire.WireReader;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.ObjLongConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One rank's control plane: it polls the messenger, and hands each message to the context or the peer that it
 * concerns.
 */
public final class Control {
    private static final long WORLD_ID = 0;
    private static final long CHECK_NANOS = 200_000_000;
    private static final int BEATS_PER_TIMEOUT = 16;

    private final int rank;
    private final Messenger messenger;

    /** What has arrived. It is handled after the transports have returned, so that it may sever peers. */
    private final Queue<Runnable> arrivals = new ArrayDeque<>();

    private final List<ControlTransport> controlTransports;
    private final Duration heartbeatTimeout;
    private final Peers peers;
    private final StallDiagnostics diagnostics;
    private final Deadlocks deadlocks;
    private final Profiler profiler;
    private final @Nullable ProfileCollection profiles;
    private final Map<Long, Context> contexts = new HashMap<>();
    private final StandingAnswers standingAnswers = new StandingAnswers();
    private final Context world;

    /** The last one that a message was for. */
    private Context recent;

    /** At first it is long ago on any clock. */
    private long lastCheck = Long.MIN_VALUE / 2;

    private long checks;
    private boolean stopped;

    /** It was an error that stopped it, and not the rank's departure. */
    private boolean broken;

    /** {@code controlTransports} are in order of preference. */
    public Control(
            TransportContext context,
            Messenger messenger,
            List<Transport> dataTransports,
            List<ControlTransport> controlTransports,
            Profiler profiler) {
        this.rank = context.rank();
        this.messenger = messenger;
        this.controlTransports = controlTransports;
        messenger.connect(dataTransports, controlTransports, new Arrivals());
        heartbeatTimeout = context.config().duration(Setting.HEARTBEAT_TIMEOUT);
        peers = new Peers(rank, context.size(), messenger, profiler, this::onPeerChanged);
        diagnostics = new StallDiagnostics(peers);
        deadlocks = new Deadlocks(peers, contexts::get);
        this.profiler = profiler;
        Tallies tallies = profiler.tallies();
        profiles = tallies == null ? null : new ProfileCollection(rank, context.size(), peers, tallies);
        world = register(WORLD_ID);
        recent = world;
        world.establish(new Group(IntStream.range(0, context.size()).toArray(), rank));
        for (int neighbour : world.group().hypercube().neighbours) {
            peers.greet(neighbour);
        }
    }

    public Messenger messenger() {
        return messenger;
    }

    public Context world() {
        return world;
    }

    public StallDiagnostics diagnostics() {
        return diagnostics;
    }

    public Profiler profiler() {
        return profiler;
    }

    /** A debugger may hold that rank, so it may stay silent far longer than the heartbeat timeout. */
    public void excuseSilence(int peer) {
        peers.excuseSilence(peer);
    }

    /** Does a leaving rank's part in printing the profile, if one is wanted. Called <em>without</em> the lock. */
    public void reportProfile(Progress progress, Failure cause, long limitNanos) {
        if (profiles != null) {
            profiles.finish(progress, cause, limitNanos);
        }
    }

    public Deadlocks deadlocks() {
        return deadlocks;
    }

    @Boundary
    public int poll(boolean spinning) {
        if (stopped) {
            return 0;
        }
        int work = messenger.poll(spinning);
        for (; !arrivals.isEmpty(); work++) {
            arrivals.remove().run();
        }
        return work;
    }

    /** Shows a sign of life. Called by the heartbeat thread alone, <em>without</em> the lock. */
    public void beat() {
        controlTransports.forEach(ControlTransport::beat);
    }

    public Duration beatInterval() {
        return Duration.ofNanos(Math.min(heartbeatTimeout.toNanos() / BEATS_PER_TIMEOUT, 1_000_000_000));
    }

    /** Looks for dead and silent peers, if it is time to. Returns 0 if nothing moved. */
    @Boundary
    public int checkPeers(long now) {
        long interval = Math.min(heartbeatTimeout.toNanos() / 4, CHECK_NANOS);
        int work = 0;
        if (!stopped && now - lastCheck >= interval) {
            // Time in which this rank did not run, as when the whole job was suspended, is not held against its peers.
            long elapsed = Math.min(now - lastCheck, 2 * interval);
            if (checks++ > 0 && now - lastCheck > heartbeatTimeout.toNanos() / 2) {
                peers.onOverslept(heartbeatTimeout);
            }
            lastCheck = now;
            controlTransports.forEach(ControlTransport::checkPeers);
            work = poll(false);
            peers.checkPulses(elapsed, heartbeatTimeout);
            messenger.tick();
            List.copyOf(contexts.values()).forEach(Context::tick);
        }
        return work;
    }

    /** How often this rank has checked its peers. */
    public long checks() {
        return checks;
    }

    /** Whether a peer that is gone may have given up on this rank first, and gone on without it. */
    public boolean isEstranged(int peer) {
        return peers.isEstranged(peer);
    }

    /** Whether the process of a peer that is gone has exited. */
    public Liveness livenessOf(int peer) {
        return messenger.controlTransportTo(peer).livenessOf(peer);
    }

    /** What peers are told when this rank closes something: a failure that may have made it do so comes first. */
    public Failure causeOfClosing(String deed) {
        Failure first = peers.firstFailure();
        return first == null ? Failure.cancelled(rank, deed) : first;
    }

    /** The same for a rank that leaves the job. */
    public Failure causeOfLeaving() {
        return requireNonNullElse(peers.firstFailure(), Failure.leaving(rank));
    }

    /** The program has dealt with the failures so far. */
    public void recovered() {
        peers.recovered();
    }

    public void closeAll(Failure cause) {
        List.copyOf(contexts.values()).forEach(context -> context.close(cause));
    }

    /** Returns the contexts that it has closed, whose work may still be drawing to an end. */
    public List<Context> closeAllBut(Context spared, Failure cause) {
        List<Context> others =
                contexts.values().stream().filter(each -> !each.equals(spared)).toList();
        others.forEach(context -> context.close(cause));
        return others;
    }

    /** Whether the user's buffers are left alone, and all that this rank's work sent has landed. */
    public boolean isDrained() {
        return stopped
                || (contexts.values().stream().allMatch(context -> context.allOwners(o -> o.isQuiet() && o.isDrained()))
                        && messenger.isDelivered());
    }

    public void announceLeaving(Failure cause) {
        peers.sendFinalMessage(cause.write(MessageType.GOODBYE.begin()));
    }

    /** In place of a goodbye, after which peers would wait for good for what this rank will never deliver. */
    public void announceFailure(Failure ownFailure) {
        peers.sendFinalMessage(ownFailure.write(MessageType.FAILED.begin().putBoolean(false)));
    }

    /** Whether all that this rank has sent, up to its last word, would reach its peers if it exited now. */
    public boolean isHeard() {
        return stopped || (messenger.isFlushed() && peers.haveHungUp());
    }

    /** Polls no more. Returns the work that is still retiring, to be disposed of. */
    public List<CallContext.Owner> stop() {
        stopped = true;
        return contexts.values().stream().flatMap(Context::owners).toList();
    }

    public void report(ObjLongConsumer<String> counters) {
        counters.accept("control.messages", peers.messagesSent());
        counters.accept("shm.short.messages", messenger.shortReceives());
        counters.accept("control.contexts", contexts.size());
        counters.accept(
                "control.channels",
                contexts.values().stream().mapToInt(Context::channelCount).sum());
    }

    StandingAnswers standingAnswers() {
        return standingAnswers;
    }

    Peers peers() {
        return peers;
    }

    Context register(long id) {
        Context context = new Context(this, id);
        contexts.put(id, context);
        return context;
    }

    void unregister(long id) {
        contexts.remove(id);
        recent = world;
    }

    void tellClosed(int peer, long context, long firstUnmade, long recoveries, Failure cause) {
        peers.send(
                peer,
                cause.write(MessageType.CLOSED
                        .begin()
                        .putLong(context)
                        .putLong(firstUnmade)
                        .putLong(recoveries)));
    }

    private void handle(int peer, MessageType type, WireReader message) {
        switch (type) {
            case HELLO -> {}
            case GOODBYE -> peers.onGoodbye(peer, Failure.read(message));
            case FAILED -> onFailed(peer, message.getBoolean(), Failure.read(message));
            case STEP, ENDED -> deliver(peer, type, message);
            case CLOSED -> {
                Context context = contexts.get(message.getLong());
                if (context != null) {
                    context.onClosed(peer, message);
                }
            }
            case QUESTION -> {
                long inquiry = message.getLong();
                Context context = contexts.get(message.getLong());
                String status = context == null
                        ? "has closed the communicator"
                        : context.status(message.getLong(), message.getLong());
                diagnostics.answer(peer, inquiry, status);
            }
            case ANSWER -> diagnostics.onAnswer(peer, message);
            case PROBE -> deadlocks.onProbe(peer, message);
            case BLOCKED -> deadlocks.onBlocked(peer, message);
            case PROFILE_WANTED, PROFILE, PROFILE_TAKEN -> onProfileMessage(peer, type, message);
        }
    }

    private void onProfileMessage(int peer, MessageType type, WireReader message) {
        if (profiles == null) {
            String problem = "%s is on at rank %s but off at rank %s: set it on every rank"
                    .formatted(Setting.PROFILE.variable(), peer, rank);
            Log.get().log(System.Logger.Level.WARNING, problem);
        } else if (type == MessageType.PROFILE) {
            profiles.onProfile(peer, message);
        } else if (type == MessageType.PROFILE_TAKEN) {
            profiles.onTaken(peer);
        } else {
            profiles.onWanted(peer);
        }
    }

    private void deliver(int peer, MessageType type, WireReader message) {
        long id = message.getLong();
        long number = message.getLong();
        Context context = contexts.get(id);
        CallContext channel = context == null ? null : context.route(number);
        if (channel != null && type == MessageType.STEP) {
            channel.onStep(peer, message);
        } else if (channel != null) {
            channel.onEnded(peer, message);
        } else if (type == MessageType.STEP) {
            answerLateStep(peer, id, number, message.getInt());
        } else if (message.getBoolean()) {
            peers.send(
                    peer, MessageType.STEP.begin().putLong(id).putLong(number).putInt(Tags.RELEASED));
        }
    }

    private void answerLateStep(int peer, long id, long number, int tag) {
        StandingAnswers.Answer answer = standingAnswers.find(id, number);
        Context context = contexts.get(id);
        if (answer != null) {
            if (tag != answer.tag()) {
                peers.send(peer, answer.message());
            }
        } else if (number < 0 && (context == null || context.isClosed())) {
            // A recovery may wait for any member, and only this rank's neighbours were told that it had closed.
            tellClosed(peer, id, Long.MAX_VALUE, -1 - number, Failure.cancelled(rank, "closed the communicator"));
        }
    }

    private void onFailed(int teller, boolean exited, Failure cause) {
        if (cause.rank() == teller) {
            peers.onResigned(teller);
        }
        if (cause.rank() == rank) {
            peers.onExpelled(cause);
        } else {
            peers.onFailed(cause, exited);
        }
    }

    private void onPeerChanged(int peer) {
        List.copyOf(contexts.values()).forEach(context -> context.onPeerChanged(peer));
    }

    /**
     * After an unforeseen error nothing is certain, so this rank fails as a whole rather than let anyone hang. If the
     * heap is full this throws, and is called again, so each step must bear repeating.
     */
    public void breakDown(Throwable error) {
        broken |= !stopped;
        stopped = true;
        if (broken) {
            Failure cause = new Failure(Failure.Kind.PEER_FAILED, rank, "rank " + rank + " failed: " + error, error);
            announceFailure(cause);
            peers.onExpelled(cause);
        }
        Log.get().log(System.Logger.Level.ERROR, "rank " + rank + " cannot go on", error);
    }

    private final class Arrivals implements Messenger.Listener {
        @Override
        @Boundary
        public void onEnvelope(Envelope envelope) {
            Context context = recent.id() == envelope.context ? recent : contexts.get(envelope.context);
            if (context == null) {
                envelope.refuse(causeOfClosing("closed the communicator"));
            } else {
                recent = context;
                context.onEnvelope(envelope);
            }
        }

        @Override
        public void onControl(int peer, byte[] bytes) {
            arrivals.add(() -> {
                WireReader message = new WireReader(bytes);
                if (peers.hear(peer)) {
                    handle(peer, message.getEnum(MessageType.ALL), message);
                }
            });
        }

        @Override
        public void onRequest(int peer, long id, long window, long frame) {
            Context context = recent.id() == id ? recent : contexts.get(id);
            CallContext call = context == null ? null : context.route(window);
            CallContext.Owner owner = call == null ? null : call.owner();
            if (owner != null && peers.failureOf(peer) == null) {
                owner.onRequest(frame);
            }
        }

        @Override
        public void onFirstUse(int peer) {
            peers.greet(peer);
        }

        @Override
        public void onLost(int peer, boolean established, String why) {
            arrivals.add(() -> peers.onLost(peer, established, why));
        }
    }
}
