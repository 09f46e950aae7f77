package dev.reprise.internal.p2p;

import dev.reprise.api.Datatype;
import dev.reprise.internal.comm.Services;
import dev.reprise.internal.control.Context;
import dev.reprise.internal.control.Group;
import dev.reprise.internal.msg.MessageBuffer;
import dev.reprise.internal.msg.MessageHeader;
import dev.reprise.internal.msg.ShortPath;
import dev.reprise.internal.profile.Profiler;
import dev.reprise.internal.profile.Span;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** One communicator's sends and receives by the {@link ShortPath}. Used under the lock. */
final class ShortMessages {

    static final long NOT_RECEIVED = -1;

    private final Services services;
    private final Profiler profiler;
    private final Group group;
    private final Members members;
    private final MessageHeader header = new MessageHeader();

    ShortMessages(Services services, Context context, Members members) {
        this.services = services;
        this.profiler = services.profiler();
        this.group = context.group();
        this.members = members;
        header.context = context.id();
    }

    boolean trySend(MemorySegment data, Datatype type, int to, int tag) {
        ShortPath path = services.shortPath(group.worldRank(to));
        if (path == null || data.byteSize() > ShortPath.MOST_BYTES || !members.isKnownPresent(to)) {
            return false;
        }
        header.source = group.rank();
        header.type = type;
        header.tag = tag;
        header.bytes = data.byteSize();
        Span span = profiler.beginBrief(SendCall.ACTIVITY);
        boolean sent = path.trySend(header, data, 0);
        if (span != null && sent) {
            span.end(group.worldRank(to), data.byteSize());
        }
        return sent;
    }

    /** For a receive with no wildcard, that comes after no other message or receive. Returns the message's bytes. */
    long tryReceive(MemorySegment into, Datatype type, int from, int tag, int spins) {
        Span span = profiler.beginBrief(ReceiveCall.ACTIVITY);
        ShortPath path = await(into.byteSize(), type, from, tag, spins);
        long bytes = path != null && path.tryRead(into, 0) ? path.consume(header) : NOT_RECEIVED;
        if (span != null && bytes != NOT_RECEIVED) {
            span.end(group.worldRank(from), bytes);
        }
        return bytes;
    }

    /** The same for one that has been posted. */
    long tryReceive(MessageBuffer into, long capacity, Datatype type, int from, int tag) {
        ShortPath path = into.isContiguous() && into.isAccessible()
                ? await(capacity, type, from, tag, services.progress().briefSpins())
                : null;
        return path != null && path.tryRead(into.segment(), into.base()) ? path.consume(header) : NOT_RECEIVED;
    }

    private @Nullable ShortPath await(long capacity, Datatype type, int from, int tag, int spins) {
        ShortPath path = services.shortPath(group.worldRank(from));
        if (path == null || !services.progress().maySkipPolls(Math.min(capacity, ShortPath.MOST_BYTES))) {
            return null;
        }
        header.source = from;
        header.type = type;
        header.tag = tag;
        return path.await(header, spins) && path.bytes() <= capacity ? path : null;
    }

    /** Whether any frame of a member's is waiting in its ring. */
    boolean hasArrived(int from) {
        ShortPath path = services.shortPath(group.worldRank(from));
        return path != null && path.hasFrame();
    }
}
