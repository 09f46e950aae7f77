package dev.reprise.internal.msg;

import dev.reprise.internal.memory.Block;
import dev.reprise.internal.memory.Slab;
import dev.reprise.internal.memory.Span;
import dev.reprise.internal.transport.Registration;
import dev.reprise.internal.transport.Transport;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * The slabs that are registered so that one peer can read messages from them, or this rank can fetch into them.
 * Registering and mapping a slab is slow, so a registration is kept for a few ticks after its last use.
 */
final class Exports {
    static final int NONE = -1;

    private static final int IDLE_TICKS = 5;

    private final Transport transport;
    private final FrameQueue frames;
    private final Map<Slab, Export> bySlab = new HashMap<>();
    private final BitSet ids = new BitSet();

    /** The registration of one slab. Each user also holds a block of the slab, which keeps the slab open. */
    static final class Export {
        private final Slab slab;
        private final Registration registration;
        private int id = NONE;
        private int users;
        private int idleTicks;

        private Export(Slab slab, Registration registration) {
            this.slab = slab;
            this.registration = registration;
        }

        Registration registration() {
            return registration;
        }

        long offsetOf(long address) {
            return address - slab.address();
        }

        void release() {
            users--;
        }
    }

    Exports(Transport transport, FrameQueue frames) {
        this.transport = transport;
        this.frames = frames;
    }

    Export acquire(Block block) {
        Slab slab = block.slab();
        Export export = bySlab.get(slab);
        if (export == null) {
            // The peer's mapping keeps a closed slab's pages in memory, so drop such slabs before adding another.
            dropIf(old -> old.slab.isClosed());
            export = new Export(slab, transport.register(new Span(block, slab.address(), slab.bytes())));
            bySlab.put(slab, export);
        }
        export.users++;
        export.idleTicks = 0;
        return export;
    }

    /** Returns the id by which the peer knows an export. The first call sends the peer its key. */
    int publish(Export export) {
        if (export.id == NONE) {
            export.id = ids.nextClearBit(0);
            ids.set(export.id);
            frames.send(Frame.EXPORT, export.id, export.registration.key());
        }
        return export.id;
    }

    void tick() {
        if (!bySlab.isEmpty()) {
            dropIf(export -> export.slab.isClosed() || ++export.idleTicks > IDLE_TICKS);
        }
    }

    private void dropIf(Predicate<Export> unwanted) {
        for (Export export : List.copyOf(bySlab.values())) {
            if (export.users == 0 && unwanted.test(export)) {
                bySlab.remove(export.slab);
                export.registration.close();
                if (export.id != NONE) {
                    ids.clear(export.id);
                    frames.send(Frame.FORGET, export.id);
                }
            }
        }
    }
}
