package dev.reprise.internal.transport.shm;

import dev.reprise.internal.transport.Transport;
import dev.reprise.internal.transport.TransportContext;
import dev.reprise.internal.transport.TransportContract;
import java.util.List;

class ShmContractTest extends TransportContract {
    @Override
    protected List<Transport> open(TransportContext context) {
        return List.of(new ShmTransport(context));
    }
}
