package dev.reprise.internal.engine;

import dev.reprise.api.RepriseException;
import dev.reprise.internal.config.Setting;
import dev.reprise.internal.config.Values;
import dev.reprise.internal.progress.EventSource;
import dev.reprise.internal.transport.ControlTransport;
import dev.reprise.internal.transport.Transport;
import dev.reprise.internal.transport.TransportContext;
import dev.reprise.internal.transport.shm.ShmTransport;
import dev.reprise.internal.transport.tcp.TcpTransport;
import dev.reprise.internal.transport.ucx.UcxTransport;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A rank's transports.
 *
 * @param data those that may carry the data of plans and windows
 * @param controlTransports those that may carry control messages, best first
 */
public record Transports(List<Transport> data, List<ControlTransport> controlTransports) {
    /** Opens what the settings ask for, or throws. */
    public static Transports open(TransportContext context) {
        return open(context, Values.transports(context.config().text(Setting.TRANSPORTS)));
    }

    /** As {@link #open}. Threads can always map each other, so by default they need no socket beside {@code shm}. */
    static Transports openInOneJvm(TransportContext context) {
        return context.config().isGiven(Setting.TRANSPORTS)
                        || context.config().isGiven(Setting.HOST)
                        || ShmTransport.obstacle().isPresent()
                ? open(context)
                : open(context, List.of("shm"));
    }

    private static Transports open(TransportContext context, List<String> names) {
        Transports opened = new Transports(new ArrayList<>(), new ArrayList<>());
        try {
            if (names.contains("shm")) {
                Optional<String> obstacle = ShmTransport.obstacle();
                if (obstacle.isEmpty()) {
                    opened.add(new ShmTransport(context), true);
                } else if (names.size() == 1) {
                    throw new RepriseException("the shm transport is not available: " + obstacle.get());
                }
            }
            // UCX cannot tell that a peer has stopped, so control stays on tcp.
            if (names.contains("tcp") || names.contains("ucx")) {
                opened.add(new TcpTransport(context), names.contains("tcp"));
            }
            if (names.contains("ucx")) {
                opened.add(new UcxTransport(context), true);
            }
            return opened;
        } catch (RuntimeException | Error e) {
            opened.close(System.nanoTime());
            throw e;
        }
    }

    private void add(Transport transport, boolean carriesData) {
        if (carriesData) {
            data.add(transport);
        }
        if (transport instanceof ControlTransport control) {
            controlTransports.add(control);
        }
    }

    List<EventSource> events() {
        return all().stream().flatMap(transport -> transport.events().stream()).toList();
    }

    List<Transport> all() {
        return Stream.concat(controlTransports.stream(), data.stream())
                .distinct()
                .toList();
    }

    /**
     * Closes the transports that no peer will use, so that a job on one host keeps no port open. That matters most for
     * UCX, whose ports let anyone in.
     */
    Transports withoutSpares(TransportContext context) {
        ControlTransport best = controlTransports.getFirst();
        // Data prefers ucx to tcp, so only shm, or having no peer, makes ucx spare.
        boolean outdone = !(best instanceof ShmTransport) && data.stream().anyMatch(UcxTransport.class::isInstance);
        boolean suffices = outdone
                ? context.size() == 1
                : data.contains(best)
                        && IntStream.range(0, context.size())
                                .allMatch(peer -> peer == context.rank() || best.reaches(peer));
        if (!suffices) {
            return this;
        }
        all().stream().filter(spare -> !spare.equals(best)).forEach(spare -> spare.close(System.nanoTime()));
        return new Transports(List.of(best), List.of(best));
    }

    /** Data first: the peers hear of this rank's going from the controlTransports. */
    void close(long deadlineNanos) {
        all().reversed().forEach(transport -> transport.close(deadlineNanos));
    }
}
