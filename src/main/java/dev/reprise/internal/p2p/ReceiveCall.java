package dev.reprise.internal.p2p;

import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.Message;
import dev.reprise.api.MismatchException;
import dev.reprise.api.Status;
import dev.reprise.api.View;
import dev.reprise.internal.datatype.Typemap;
import dev.reprise.internal.memory.AutoMemory;
import dev.reprise.internal.msg.Envelope;
import dev.reprise.internal.msg.Receive;
import dev.reprise.internal.wire.Failure;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A receive or a probe of the user's. It is posted, then matched, and then over. */
abstract class ReceiveCall<T> extends MessageCall<T> {
    static final String ACTIVITY = "receive";

    final NodeList.Node<ReceiveCall<?>> pattern = new NodeList.Node<>(this);

    /** Null unless it waits for a match. */
    @Nullable
    PostedReceives postedIn;

    long order;
    Datatype type = Datatype.BYTE;

    private final Receive receive;
    private @Nullable T result;

    private ReceiveCall(PointToPoint owner) {
        super(owner);
        receive = new Receive(buffer) {
            @Override
            protected void onEnd(@Nullable Failure failure) {
                end(result, failure);
            }
        };
    }

    /** Gets ready for a message, and gives what the call will yield. It throws if the message does not fit. */
    abstract T prepare(Envelope message);

    void match(Envelope message) {
        try {
            if (message.type != type && message.type != Datatype.BYTE && type != Datatype.BYTE && message.bytes > 0) {
                throw mismatch(message, "expects " + type);
            }
            result = prepare(message);
        } catch (MismatchException | OutOfMemoryError e) {
            message.discard();
            end(null, Failure.inSetup(owner.context.group().ownWorldRank(), e));
            return;
        }
        noteTransfer(message.source, message.bytes);
        receive.accept(message);
    }

    final MismatchException mismatch(Envelope message, String expectation) {
        return new MismatchException("rank %d sent %d elements of %s (%d bytes) with tag %d, but rank %d %s"
                .formatted(
                        message.peer(),
                        message.bytes / message.type.byteSize(),
                        message.type,
                        message.bytes,
                        message.tag,
                        owner.context.group().ownWorldRank(),
                        expectation));
    }

    final boolean hasAnySource() {
        return peer == Communicator.ANY_SOURCE;
    }

    final boolean hasWildcard() {
        return hasAnySource() || tag == Communicator.ANY_TAG;
    }

    /** Does nothing once it has matched, so that no message is lost. */
    @Override
    protected final void stop(Failure cause) {
        if (postedIn != null) {
            postedIn.remove(this);
            end(null, cause);
        }
    }

    @Override
    final void abort(Failure cause) {
        receive.abort(cause);
        stop(cause);
    }

    @Override
    final boolean needsCall() {
        return postedIn != null;
    }

    @Override
    public String activity() {
        return ACTIVITY;
    }

    @Override
    public String label() {
        return "receive of " + describe("from");
    }

    /** Into the user's buffer. */
    static final class IntoBuffer extends ReceiveCall<Status> {
        private long capacity;

        private boolean blocking;
        int foundSource;
        int foundTag;
        long foundBytes;

        IntoBuffer(PointToPoint owner) {
            super(owner);
        }

        void aim(View into, Typemap map) {
            blocking = false;
            buffer.set(into, map, true);
            type = into.type();
            capacity = map.bytes();
        }

        void aim(MemorySegment into, Datatype elements, boolean blocks) {
            blocking = blocks;
            buffer.set(into);
            type = elements;
            capacity = into.byteSize();
        }

        @Override
        Status prepare(Envelope message) {
            if (message.bytes > capacity) {
                throw mismatch(
                        message,
                        "has room for " + capacity / type.byteSize() + " of " + type + " (" + capacity + " bytes)");
            }
            foundSource = message.source;
            foundTag = (int) message.tag;
            foundBytes = message.bytes;
            // A blocking caller makes its own.
            return blocking ? PointToPoint.FROM_NOBODY : statusOf(message);
        }

        @Override
        public boolean tryShortPath() {
            PostedReceives posted = postedIn;
            if (posted == null || !posted.isNext(this)) {
                return false;
            }
            long bytes = owner.shortMessages.tryReceive(buffer, capacity, type, peer, tag);
            if (bytes == ShortMessages.NOT_RECEIVED) {
                return false;
            }
            posted.remove(this);
            noteTransfer(peer, bytes);
            end(new Status(peer, tag, bytes), null);
            return true;
        }
    }

    /** Into memory that is made for the message. */
    static final class AnyLength extends ReceiveCall<Message> {
        AnyLength(PointToPoint owner, Datatype type) {
            super(owner);
            this.type = type;
        }

        @Override
        Message prepare(Envelope message) {
            if (message.bytes % type.byteSize() != 0) {
                throw mismatch(message, "expects whole elements of " + type);
            }
            MemorySegment data = AutoMemory.allocate(type, message.bytes / type.byteSize());
            buffer.set(data);
            return new Message(message.source, (int) message.tag, data);
        }
    }

    /** Only looks. */
    static final class Peek extends ReceiveCall<Status> {
        Peek(PointToPoint owner) {
            super(owner);
        }

        @Override
        Status prepare(Envelope message) {
            return statusOf(message);
        }

        @Override
        void match(Envelope message) {
            noteTransfer(message.source, 0);
            end(prepare(message), null);
        }

        @Override
        public String activity() {
            return "probe";
        }

        @Override
        public String label() {
            return "probe for " + describe("from");
        }
    }

    static Status statusOf(Envelope message) {
        return new Status(message.source, (int) message.tag, message.bytes);
    }
}
