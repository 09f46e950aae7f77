package dev.reprise.internal.rma;

import dev.reprise.internal.exposure.DynamicWindow;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** Runs the {@link RmaRequest}s that origins send to this rank. Their credits bound all that waits here. */
final class RmaRequestHandler {
    private final DynamicWindow window;
    private final SyncBlock syncBlock;
    private final RegionTable regionTable;

    /** Requests that wait for the latch, or for their turn at the lock. */
    private final List<Visit> waiting = new ArrayList<>();

    private record Visit(int origin, RmaRequest request, long ticket, byte[] answer) {}

    RmaRequestHandler(DynamicWindow window, SyncBlock syncBlock, RegionTable regionTable) {
        this.window = window;
        this.syncBlock = syncBlock;
        this.regionTable = regionTable;
    }

    void accept(int origin, RmaRequest request) {
        long ticket = request.opCode() == OpCode.LOCK ? syncBlock.takeTicket() : 0;
        Visit visit = new Visit(
                origin, request, ticket, request.blankAnswer(window.routes().channel()));
        if (!tryServe(visit)) {
            waiting.add(visit);
        }
    }

    boolean isIdle() {
        return waiting.isEmpty();
    }

    int poll() {
        if (isIdle()) {
            return 0;
        }
        int work = 0;
        for (Iterator<Visit> visits = waiting.iterator(); visits.hasNext(); ) {
            if (tryServe(visits.next())) {
                visits.remove();
                work++;
            }
        }

        return work;
    }

    private boolean tryServe(Visit visit) {
        if (!tryApply(visit)) {
            return false;
        }
        if (visit.request.counter() != Operation.SILENT) {
            syncBlock.raise(visit.request.counter(), visit.request.value());
        }
        window.routes().channel().sendActive(visit.origin, visit.answer);
        return true;
    }

    private boolean tryApply(Visit visit) {
        RmaRequest request = visit.request;
        if (request.opCode() == OpCode.LOCK) {
            return syncBlock.tryEnter(visit.ticket, request.mode(), visit.origin, window::wakePartners);
        }
        if (request.opCode() == OpCode.UNLOCK) {
            syncBlock.leave(request.mode(), window::wakePartners);
            return true;
        }
        WindowRegion region = regionTable.served(request.region());
        region.checkBounds(request.offset(), request.bytes());
        return region.tryApply(syncBlock, request.operands(visit.answer), request.offset(), 0, request.bytes());
    }
}
