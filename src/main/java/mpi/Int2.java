package mpi;

/** A value and its index, for {@code MINLOC} and {@code MAXLOC}. */
public final class Int2 extends Struct {
    private final int value = addInt();
    private final int index = setOffset(4).addInt();

    Int2() {}

    @Override
    protected Data newData() {
        return new Data();
    }

    /** One pair. */
    public final class Data extends Struct.Data {
        /** Of no buffer, until {@code getData} gives it one. */
        public Data() {}

        /** {@return the value} */
        public int getValue() {
            return getInt(value);
        }

        /** {@return the index} */
        public int getIndex() {
            return getInt(index);
        }

        /** Sets the value. */
        public void putValue(int v) {
            putInt(value, v);
        }

        /** Sets the index. */
        public void putIndex(int v) {
            putInt(index, v);
        }
    }
}
