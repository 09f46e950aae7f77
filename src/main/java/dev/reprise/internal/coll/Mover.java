package dev.reprise.internal.coll;

/** The copy or reduction of one move, which can be done piece by piece. */
abstract class Mover {
    final Place result;

    /** The data is cut only at multiples of this. */
    final int grain;

    Mover(Place result, int grain) {
        this.result = result;
        this.grain = grain;
    }

    /** Does a piece. If an operand is a message, that piece of it lies at the address. */
    abstract void move(long position, long address, long bytes);

    /** Whether it only writes a message to its result, so that a transport may do that instead. */
    boolean isDelivery() {
        return false;
    }

    /** Whether its operands are as long as its result. With uneven blocks, a rank can disagree with itself. */
    boolean isConsistent() {
        return true;
    }

    /** Writes a message to a place, through that buffer's view if it has one. */
    static final class Delivery extends Mover {
        Delivery(Place result, int grain) {
            super(result, grain);
        }

        @Override
        void move(long position, long address, long bytes) {
            result.buffer.write(result.offset + position, address, bytes);
        }

        @Override
        boolean isDelivery() {
            return true;
        }
    }
}
