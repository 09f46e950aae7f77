package dev.reprise.internal.schedule;

/** A rank's input, output or scratch, as its logical schedule sees it. */
final class Buffer {
    /** Buffers that do not alias lie this far apart, and no buffer is longer than half of it. */
    static final long SPACING = 1L << 60;

    final Area.Kind kind;

    /** Where it lies in a made-up address space, in which ranges overlap just if their memory does. */
    final long base;

    final int unitBytes;

    /** Whether peers and transports can access it. */
    final boolean reachable;

    final Shape.Form form;

    Buffer(Area.Kind kind, long base, int unitBytes, boolean reachable) {
        this(kind, base, unitBytes, reachable, Shape.Form.FLAT);
    }

    Buffer(Area.Kind kind, long base, int unitBytes, boolean reachable, Shape.Form form) {
        this.kind = kind;
        this.base = base;
        this.unitBytes = unitBytes;
        this.reachable = reachable;
        this.form = form;
    }

    boolean isConverted() {
        return form == Shape.Form.CONVERTED;
    }

    /** Whether a transport can take any fragment of it as it lies. Otherwise the fragment is first copied to a room. */
    boolean isSentAsItLies() {
        return reachable && form == Shape.Form.FLAT;
    }
}
