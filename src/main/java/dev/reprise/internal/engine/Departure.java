package dev.reprise.internal.engine;

import dev.reprise.api.RepriseException;
import dev.reprise.internal.comm.Services;
import dev.reprise.internal.comm.Waiter;
import dev.reprise.internal.config.Setting;
import dev.reprise.internal.config.Values;
import dev.reprise.internal.control.CallContext;
import dev.reprise.internal.control.Control;
import dev.reprise.internal.progress.Progress;
import dev.reprise.internal.progress.ProgressThread;
import dev.reprise.internal.progress.WaitCondition;
import dev.reprise.internal.transport.TransportContext;
import dev.reprise.internal.wire.Failure;
import dev.reprise.internal.wire.Log;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * How a rank leaves its job. What it sent must land before its goodbye, or a slower peer's last replay would be cut
 * short. So it waits until each peer has taken that or has failed, which the heartbeat decides.
 */
final class Departure {
    /** By now the peers have all that they need, so this only bounds the courtesy of an orderly shutdown. */
    private static final Duration SHUTDOWN_PATIENCE = Duration.ofSeconds(10);

    private final TransportContext context;
    private final Services services;
    private final Control control;
    private final Progress progress;
    private final ProgressThread progressThread;
    private final Transports transports;
    private boolean left;

    Departure(TransportContext context, Services services, ProgressThread progressThread, Transports transports) {
        this.context = context;
        this.services = services;
        this.progressThread = progressThread;
        this.transports = transports;
        control = services.control();
        progress = services.progress();
    }

    /** Leaves in good order, and throws if the user's limit made it leave data behind. */
    void close() {
        leave(control::causeOfLeaving);
    }

    /** Leaves because the program threw. That exception matters more than one from leaving, so it carries the other. */
    void abandon(Throwable thrown) {
        try {
            leave(() -> {
                Failure earlier = control.causeOfLeaving();
                return earlier.kind() == Failure.Kind.PEER_FAILED
                        ? earlier
                        : Failure.peerFailed(context.rank(), "its program threw " + thrown);
            });
        } catch (RepriseException undelivered) {
            thrown.addSuppressed(undelivered);
        }
    }

    private synchronized void leave(Supplier<Failure> reason) {
        if (left) {
            return;
        }
        left = true;
        Optional<Duration> limit =
                context.config().optional(Setting.CLOSE_TIMEOUT).map(Values::duration);
        long began = System.nanoTime();
        long limitNanos = limit.map(Duration::toNanos).orElse(Waiter.FOREVER);
        Failure cause = progress.lockedGet(reason);
        boolean delivered;
        try {
            progress.locked(() -> control.closeAll(cause));
            control.reportProfile(progress, cause, limitNanos);
            delivered = reaches(control::isDrained, began, limitNanos);
            if (delivered) {
                progress.locked(() -> control.announceLeaving(cause));
            } else {
                String why = "it closed Reprise, and a peer did not take its data within REPRISE_CLOSE_TIMEOUT";
                progress.locked(() -> control.announceFailure(Failure.peerFailed(context.rank(), why)));
            }
            delivered &= reaches(control::isHeard, began, limitNanos);
        } finally {
            release(cause, Math.min(SHUTDOWN_PATIENCE.toNanos(), limitNanos - (System.nanoTime() - began)));
        }
        if (!delivered) {
            throw new RepriseException("rank " + context.rank() + " has left although a peer had not taken all that was"
                    + " sent to it: REPRISE_CLOSE_TIMEOUT ended the wait after "
                    + limit.orElseThrow().toMillis() + " ms");
        }
    }

    private boolean reaches(WaitCondition goal, long began, long limitNanos) {
        Duration reportAfter = context.config().duration(Setting.STALL_REPORT);
        long left = limitNanos - (System.nanoTime() - began);
        if (left > reportAfter.toNanos()
                && progress.await(goal, reportAfter.toNanos(), false) == Progress.Outcome.TIMED_OUT) {
            Log.get()
                    .log(
                            System.Logger.Level.WARNING,
                            "close: rank {0} has waited {1} s for a peer to take what was sent to it",
                            context.rank(),
                            reportAfter.toMillis() / 1000.0);
        }
        return progress.await(goal, limitNanos - (System.nanoTime() - began), false) == Progress.Outcome.REACHED;
    }

    private void release(Failure cause, long patienceNanos) {
        progressThread.stop();
        progress.locked(() -> {
            List<CallContext.Owner> retiring = control.stop();
            transports.close(System.nanoTime() + patienceNanos);
            control.messenger().close(cause);
            context.pool().close();
            retiring.forEach(CallContext.Owner::dispose);
        });
        services.profiler().close();
    }
}
