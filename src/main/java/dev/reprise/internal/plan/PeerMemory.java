package dev.reprise.internal.plan;

import static com.google.common.base.Preconditions.checkState;

import dev.reprise.internal.exposure.PeerState;
import dev.reprise.internal.schedule.Area;
import dev.reprise.internal.transport.RemoteMemory;
import java.util.EnumMap;
import java.util.Map;

/** One partner's {@link PlanMemory}. Each part is opened when the schedule first names it. */
final class PeerMemory {
    private final PeerState partner;
    private final PlanMemory.Keys keys;
    private final Map<Area.Kind, RemoteMemory> opened = new EnumMap<>(Area.Kind.class);

    PeerMemory(PeerState partner, PlanMemory.Keys keys) {
        this.partner = partner;
        this.keys = keys;
    }

    PeerState partner() {
        return partner;
    }

    RemoteMemory memoryOf(Area area) {
        return switch (area.kind()) {
            case INPUT -> open(Area.Kind.INPUT, keys.input());
            case OUTPUT -> open(Area.Kind.OUTPUT, keys.output());
            case SCRATCH, PORT, PRIVATE, SHARED -> planBlock();
        };
    }

    /** Where the area begins in {@link #memoryOf} it. */
    long offsetOf(Area area) {
        long offset = switch (area.kind()) {
            case INPUT, OUTPUT -> 0;
            case SCRATCH -> keys.scratch();
            case PORT -> keys.port();
            case SHARED -> keys.shared();
            case PRIVATE -> -1;
        };
        checkState(offset >= 0, "the schedule names %s, which its owner did not expose", area);
        return offset;
    }

    long revokedAddress() {
        return planBlock().mappedAddress() + PlanMemory.REVOKED;
    }

    private RemoteMemory planBlock() {
        return open(Area.Kind.PORT, keys.own());
    }

    private RemoteMemory open(Area.Kind kind, byte[] key) {
        checkState(key.length > 0, "the schedule names a peer's %s, which is not allocated", kind);
        return opened.computeIfAbsent(kind, _ -> partner.open(key));
    }
}
