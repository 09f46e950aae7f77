package mpi;

import java.nio.ByteBuffer;

/**
 * A program's own reduction, in Open MPI's dialect: override either method. It may run on any thread, and must not
 * communicate.
 */
public abstract class UserFunction {
    /** For subclasses. */
    public UserFunction() {}

    /** Sets each item of the array {@code inOutVec} to that of {@code inVec} combined with it. */
    public void call(Object inVec, Object inOutVec, int count, Datatype datatype) {
        throw MPIException.of(
                MPI.ERR_OP, "%s overrides neither form of call", getClass().getName());
    }

    /** The same for buffers. Unless it is overridden, it copies them to arrays. */
    public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype datatype) {
        Data target = Data.of(inOut, 0, count, datatype);
        Data left = Data.scratch(datatype, count, datatype.countsBytes(), Object.class);
        Data right = Data.scratch(datatype, count, datatype.countsBytes(), Object.class);
        left.unpack(Data.of(in, 0, count, datatype).pack());
        right.unpack(target.pack());
        call(left.buffer, right.buffer, count, datatype);
        target.unpack(right.pack());
    }
}
