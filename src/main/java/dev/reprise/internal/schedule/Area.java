package dev.reprise.internal.schedule;

import org.jspecify.annotations.Nullable;

/**
 * A piece of memory that a schedule addresses. Binding gives each a base.
 *
 * @param partner for a port, the one peer that writes it; for shared slots, the higher rank; otherwise the owner
 */
public record Area(Kind kind, int owner, int partner) {
    /** What an area is for. */
    public enum Kind {
        /** The user's send buffer. */
        INPUT,
        /** The user's receive buffer. */
        OUTPUT,
        /** The algorithm's working memory, which peers may access as they do allocated buffers. */
        SCRATCH,
        /** The counters and slots that one peer writes. Both ends work out its layout from their matched transfers. */
        PORT,
        /** Counters and staging that no peer knows of. */
        PRIVATE,
        /** Slots that two mapped ranks write in turn. They lie with the lower rank. */
        SHARED
    }

    public static Area of(Kind kind, int owner) {
        return new Area(kind, owner, owner);
    }

    public static Area port(int owner, int writer) {
        return new Area(Kind.PORT, owner, writer);
    }

    public static Area sharedBy(int one, int other) {
        return new Area(Kind.SHARED, Math.min(one, other), Math.max(one, other));
    }

    public boolean isShared() {
        return kind == Kind.SHARED;
    }

    /** The other of the two ranks that use it, which is {@code rank} if no other does. */
    public int peerOf(int rank) {
        return owner == rank ? partner : owner;
    }

    /** Whether reading it is a get for that rank. Shared slots are as much its own. */
    public boolean isRemoteTo(int rank) {
        return owner != rank && !isShared();
    }

    public boolean isUsers() {
        return kind == Kind.INPUT || kind == Kind.OUTPUT;
    }

    /** Written out, with {@link #hashCode}: linking a record's own takes a new JVM 30 ms. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Area that && kind == that.kind && owner == that.owner && partner == that.partner;
    }

    @Override
    public int hashCode() {
        return (kind.ordinal() * 31 + owner) * 0x9E3779B9 + partner;
    }
}
