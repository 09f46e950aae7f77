package dev.reprise.internal.rma;

import dev.reprise.api.LockMode;
import dev.reprise.internal.control.CallContext;
import dev.reprise.internal.exposure.Attachment;
import dev.reprise.internal.exposure.DynamicWindow;
import dev.reprise.internal.exposure.PeerState;
import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.memory.Pool;
import dev.reprise.internal.msg.Requests;
import dev.reprise.internal.transport.RemoteMemory;
import dev.reprise.internal.wire.Failure;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** One rank's part in a window that has been created: as an origin, as a target, and as a member. */
final class WindowState {
    final CallContext channel;
    final SyncBlock syncBlock;
    final RegionTable regionTable;
    final CloseProtocol closeProtocol;
    final WindowStats stats = new WindowStats();

    private final WindowControl notices;
    private final RmaRequestHandler requestHandler;
    private final Target[] targets;

    /** The targets that have operations under way. */
    private final BitSet busy = new BitSet();

    private long exchanges;

    /** {@code syncBlockKeys} has the {@link Attachment#keys} of each member's sync block. */
    WindowState(DynamicWindow window, Pool pool, long id, SyncBlock syncBlock, List<byte[]> syncBlockKeys) {

        this.syncBlock = syncBlock;
        channel = window.routes().channel();
        notices = new WindowControl(channel);
        regionTable = new RegionTable(window, pool, notices, id);
        Requests[] links = IntStream.range(0, syncBlockKeys.size())
                .mapToObj(channel::requestsTo)
                .toArray(Requests[]::new);
        requestHandler = new RmaRequestHandler(window, syncBlock, regionTable, links);
        targets = new Target[syncBlockKeys.size()];
        targets[rank()] = new Target(window, pool, stats, rank(), syncBlock, null);
        for (int peer : channel.group().others()) {
            PeerState partner = window.partner(peer);
            RemoteMemory remote = partner.open(window.routes().keyOf(peer, syncBlockKeys.get(peer)));
            SyncBlock mapped = partner.endpoint().maps() ? new SyncBlock(remote.mappedAddress()) : null;
            targets[peer] =
                    new Target(window, pool, stats, peer, mapped, new InFlightOps(window, peer, remote, links[peer]));
        }
        closeProtocol = new CloseProtocol(window, notices, targets);
    }

    int rank() {
        return channel.group().rank();
    }

    int size() {
        return targets.length;
    }

    Target target(int member) {
        return targets[member];
    }

    void submit(int member, Operation operation) {
        targets[member].submit(operation);
        watch(member);
    }

    BooleanSupplier requestLock(int member, LockMode mode) {
        BooleanSupplier granted = targets[member].requestLock(mode, rank());
        watch(member);
        return granted;
    }

    /** The number of the next exchange. */
    long beginExchange() {
        return exchanges++;
    }

    /** Tells the peers that this rank is closing, once its operations have landed. Returns whether it may now go. */
    boolean tryDepart(boolean leaving, Failure cause) {
        if (!busy.isEmpty()) {
            return false;
        }
        return closeProtocol.tryDepart(leaving, exchanges, cause);
    }

    boolean isIdle() {
        return busy.isEmpty() && requestHandler.isIdle();
    }

    int[] busyTargets() {
        return busy.stream().toArray();
    }

    @Boundary
    int poll() {
        int work = requestHandler.poll();
        for (int member = busy.nextSetBit(0); member >= 0; member = busy.nextSetBit(member + 1)) {
            work += targets[member].poll();
            busy.set(member, !targets[member].isIdle());
        }
        regionTable.poll();
        closeProtocol.poll();
        return work;
    }

    void onRequest(long frame) {
        if (RmaRequest.isAnswer(frame)) {
            targets[RmaRequest.senderOf(frame)].onAnswer(frame);
        } else {
            requestHandler.accept(RmaRequest.read(frame));
        }
    }

    void takeNotices() {
        notices.deliver((peer, kind, content) -> {
            switch (kind) {
                case DETACHING -> regionTable.onDetaching(peer, content.getLong());
                case FORGOTTEN -> regionTable.onForgotten(peer, content.getLong());
                case CLOSING, LEAVING -> closeProtocol.onDeparture(peer, kind == WindowControl.Kind.LEAVING, content);
                case WATCHING -> closeProtocol.onWatch(peer);
                case FAREWELL -> closeProtocol.onFarewell(peer);
            }
        });
    }

    Map<String, Long> counters() {
        return stats.toMap(
                Arrays.stream(targets).mapToLong(Target::piecesInFlight).sum());
    }

    /** The window has ended, and no transport uses this rank's buffers any more. */
    void abandon() {
        Arrays.stream(targets).forEach(Target::abandon);
        regionTable.abandon();
    }

    private void watch(int member) {
        if (!targets[member].isIdle()) {
            busy.set(member);
        }
    }
}
