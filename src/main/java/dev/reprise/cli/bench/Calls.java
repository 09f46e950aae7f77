package dev.reprise.cli.bench;

import static java.util.Objects.requireNonNull;

import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Plan;
import dev.reprise.api.Request;
import dev.reprise.api.Status;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What one timed step of a benchmark is. */
enum Calls {
    /** A replay of a plan. */
    PERSISTENT,
    /** A one-shot call. */
    BLOCKING,
    /** A message to a partner, and one back. */
    PINGPONG,
    /** Messages both ways at once. */
    SENDRECV;

    boolean areMessages() {
        return this == PINGPONG || this == SENDRECV;
    }

    /** One step. Only {@link #PERSISTENT} has a plan. */
    Runnable step(Communicator world, Collective call, @Nullable Plan plan) {
        int partner = world.rank() ^ 1;
        return switch (this) {
            case PERSISTENT -> requireNonNull(plan)::run;
            case BLOCKING -> () -> world.run(call);
            case PINGPONG ->
                () -> {
                    if (world.rank() < partner) {
                        world.send(call.send(), call.type(), partner, 0);
                    }
                    world.receive(call.recv(), call.type(), partner, 0);
                    if (world.rank() > partner) {
                        world.send(call.send(), call.type(), partner, 0);
                    }
                };
            case SENDRECV ->
                () -> {
                    Request<Status> receive = world.ireceive(call.recv(), call.type(), partner, 0);
                    world.send(call.send(), call.type(), partner, 0);
                    receive.await();
                };
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
