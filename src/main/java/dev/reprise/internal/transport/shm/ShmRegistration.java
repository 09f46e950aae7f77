package dev.reprise.internal.transport.shm;

import dev.reprise.internal.memory.Slab;
import dev.reprise.internal.memory.Span;
import dev.reprise.internal.transport.Registration;
import dev.reprise.internal.wire.WireWriter;

/** Peers can map pool memory without any registration, so the key only says where the memory is. */
record ShmRegistration(Span span, long address) implements Registration {
    @Override
    public byte[] key() {
        Slab slab = span.block().slab();
        WireWriter key = new WireWriter();
        slab.name().write(key);
        return key.putBoolean(span.block().ownsSlab())
                .putLong(address - slab.address())
                .toBytes();
    }

    @Override
    public void close() {}
}
