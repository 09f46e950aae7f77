package dev.reprise.internal.rma;

import dev.reprise.internal.exposure.DynamicWindow;
import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.msg.Requests;
import java.util.ArrayList;
import java.util.List;

/** Runs the {@link RmaRequest}s that origins send to this rank. Their credits bound all that waits here. */
final class RmaRequestHandler {
    private final DynamicWindow window;
    private final SyncBlock syncBlock;
    private final RegionTable regionTable;
    private final Requests[] links;

    /** Requests that wait for the latch, for their turn at the lock, or for room for their answer. */
    private final List<Visit> waiting = new ArrayList<>();

    private record Visit(RmaRequest request, long ticket) {}

    RmaRequestHandler(DynamicWindow window, SyncBlock syncBlock, RegionTable regionTable, Requests[] links) {
        this.links = links;
        this.window = window;
        this.syncBlock = syncBlock;
        this.regionTable = regionTable;
    }

    void accept(RmaRequest request) {
        long ticket = request.opCode() == OpCode.LOCK ? syncBlock.takeTicket() : 0;
        if (!tryServe(request, ticket)) {
            waiting.add(new Visit(request.kept(), ticket));
        }
    }

    boolean isIdle() {
        return waiting.isEmpty();
    }

    int poll() {
        int before = waiting.size();
        if (before > 0) {
            waiting.removeIf(visit -> isWorthTrying(visit.request) && tryServe(visit.request, visit.ticket));
        }
        return before - waiting.size();
    }

    /** An answer that is claimed in vain still crosses the link. */
    private boolean isWorthTrying(RmaRequest request) {
        return !request.opCode().isAtomic() || !syncBlock.isLatched();
    }

    /** What is fetched goes straight into the answer, so that is claimed first. Any other answer can always be sent. */
    @Boundary
    private boolean tryServe(RmaRequest request, long ticket) {
        Requests link = links[request.origin()];
        boolean fetches = request.opCode().fetches();
        long answer = fetches ? link.tryClaim(request.bytes()) : 0;
        boolean served = false;
        try {
            served = (answer != 0 || !fetches) && tryApply(request, ticket, request.operands(answer));
            answer = served && !fetches ? link.claim() : answer;
        } finally {
            if (answer != 0) {
                request.answerIn(answer, window.routes().channel().group().rank());
                if (served && request.opCode() == OpCode.GET) {
                    // No program may change these bytes before the origin has them.
                    regionTable.served(request.region()).lend(link, answer, request.offset(), request.bytes());
                } else {
                    link.commit(answer, fetches && served ? request.bytes() : 0, served);
                }
            }
        }
        return served;
    }

    private boolean tryApply(RmaRequest request, long ticket, Operands operands) {
        if (request.opCode() == OpCode.LOCK) {
            return syncBlock.tryEnter(ticket, request.mode(), request.origin(), window::wakePartners);
        }
        if (request.opCode() == OpCode.UNLOCK) {
            syncBlock.leave(request.mode(), window::wakePartners);
            return true;
        }
        WindowRegion region = regionTable.served(request.region());
        region.checkBounds(request.offset(), request.bytes());
        boolean inFrame = request.payload().isNative();
        boolean applied = region.tryApply(syncBlock, operands, inFrame, request.offset(), 0, request.bytes());
        if (applied && request.counter() != Operation.SILENT) {
            syncBlock.raise(request.counter(), request.value());
        }
        return applied;
    }
}
