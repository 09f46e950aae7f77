package dev.reprise.internal.exposure;

import dev.reprise.internal.memory.Span;
import dev.reprise.internal.transport.Registration;
import dev.reprise.internal.wire.WireWriter;
import org.jspecify.annotations.Nullable;

/** Pool memory in a window. It is registered with a transport when a peer on that transport first needs it. */
public final class Attachment {
    private final Routes routes;
    private final Span memory;
    private final @Nullable Registration[] byTransport;

    Attachment(Routes routes, Span memory) {
        this.routes = routes;
        this.memory = memory;
        byTransport = new Registration[routes.transports().size()];
    }

    public Span memory() {
        return memory;
    }

    public Registration registrationFor(int peer) {
        return registrationOn(routes.choice(peer));
    }

    /** Returns a key for each transport in use, from which {@link Routes#keyOf} picks a member's. It is never empty. */
    public byte[] keys() {
        int[] choices = routes.choicesInUse();
        WireWriter out = new WireWriter().putInt(choices.length);
        for (int choice : choices) {
            out.putString(routes.transports().get(choice).name());
            out.putBytes(registrationOn(choice).key());
        }
        return out.toBytes();
    }

    private Registration registrationOn(int choice) {
        Registration registration = byTransport[choice];
        if (registration == null) {
            registration = routes.transports().get(choice).register(memory);
            byTransport[choice] = registration;
        }
        return registration;
    }

    void deregister() {
        for (Registration registration : byTransport) {
            if (registration != null) {
                registration.close();
            }
        }
    }
}
