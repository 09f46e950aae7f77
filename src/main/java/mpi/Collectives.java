package mpi;

import static dev.reprise.api.Datatype.BYTE;

import dev.reprise.api.Collective;
import dev.reprise.api.MismatchException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes the operation for each collective. One that only moves items goes as bytes, since MPI lets the ranks describe
 * those by different types. A buffer that only the root uses is checked only there.
 */
record Collectives(Comm comm, Dialect dialect) {
    Operation barrier() {
        return new NativeCollective(comm, dialect, Collective.barrier(), Staging.UNUSED, Staging.UNUSED);
    }

    Operation broadcast(Parts items, int root) {
        try {
            boolean isRoot = comm.isRoot(root);
            if (needsMessages(items)) {
                MessageCollective call = new MessageCollective(comm, dialect);
                peersIf(isRoot).filter(peer -> peer != root).forEach(peer -> call.send(peer, 0, items.at(0)));
                if (!isRoot && root >= 0) {
                    call.receive(root, 0, items.at(0));
                }
                return call;
            }
            Staging buffer = Staging.of(items.at(0));
            return new NativeCollective(
                    comm,
                    dialect,
                    Collective.broadcast(buffer.memory, BYTE, root),
                    isRoot ? buffer : Staging.UNUSED,
                    isRoot ? Staging.UNUSED : buffer);
        } catch (RuntimeException e) {
            throw dialect.raise(comm, e);
        }
    }

    /**
     * Runs a broadcast whose receivers may have room for more than the root sends, as MPJ Express allows. That takes a
     * second broadcast, so a communicator begins with it only once all ranks have been told that their counts differ.
     */
    void runBroadcastIntoRoom(@Nullable Object buffer, int offset, int count, Datatype type, int root) {
        boolean isRoot = comm.isRoot(root);
        Parts items = Parts.even(buffer, offset, isRoot ? count : Data.fitting(buffer, offset, count, type), type);
        if (!comm.broadcastsIntoRoom || needsMessages(items)) {
            try {
                Comm.run(broadcast(items, root));
                return;
            } catch (MPIException e) {
                if (e.getErrorClass() != MPI.ERR_COUNT || !(e.getCause() instanceof MismatchException)) {
                    throw e;
                }
                comm.broadcastsIntoRoom = true;
            }
        }
        Data own = items.at(0);
        long[] sent = {own.bytes(), type.baseType};
        Comm.run(broadcast(Parts.even(sent, 0, sent.length, MPI.LONG), root));
        if (sent[0] == own.bytes()) {
            Comm.run(broadcast(items, root));
            return;
        }
        MemorySegment packed = Buffers.temporary(sent[0]);
        Comm.run(new NativeCollective(
                comm, dialect, Collective.broadcast(packed, BYTE, root), Staging.UNUSED, Staging.UNUSED));
        if (sent[1] != type.baseType) {
            throw MPIException.of(
                    MPI.ERR_TYPE, "the root has broadcast %d bytes of another type than %s", sent[0], type);
        }
        own.unpack(packed);
    }

    /** The rank sends part {@code own} of {@code send}. */
    Operation gather(Parts send, int own, Parts recv, int root) {
        try {
            boolean isRoot = comm.isRoot(root);
            if (needsMessages(send)) {
                MessageCollective call = new MessageCollective(comm, dialect);
                if (root >= 0) {
                    call.send(root, 0, send.at(own));
                }
                peersIf(isRoot).forEach(peer -> call.receive(peer, 0, recv.at(peer)));
                return call;
            }
            Staging out = isRoot ? Staging.of(recv, comm.peers()) : Staging.UNUSED;
            Staging in = Staging.of(send.at(own)).apartFrom(out);
            return new NativeCollective(
                    comm,
                    dialect,
                    recv.isEven()
                            ? Collective.gather(in.memory, out.memory, BYTE, root)
                            : Collective.gatherv(in.memory, out.memory, out.blocks, BYTE, root),
                    in,
                    out);
        } catch (RuntimeException e) {
            throw dialect.raise(comm, e);
        }
    }

    /** The rank receives into part {@code own} of {@code recv}. */
    Operation scatter(Parts send, Parts recv, int own, int root) {
        try {
            boolean isRoot = comm.isRoot(root);
            if (needsMessages(recv)) {
                MessageCollective call = new MessageCollective(comm, dialect);
                peersIf(isRoot).forEach(peer -> call.send(peer, 0, send.at(peer)));
                if (root >= 0) {
                    call.receive(root, 0, recv.at(own));
                }
                return call;
            }
            Staging in = isRoot ? Staging.of(send, comm.peers()) : Staging.UNUSED;
            Staging out = Staging.of(recv.at(own)).apartFrom(in);
            return new NativeCollective(
                    comm,
                    dialect,
                    send.isEven()
                            ? Collective.scatter(in.memory, out.memory, BYTE, root)
                            : Collective.scatterv(in.memory, in.blocks, out.memory, BYTE, root),
                    in,
                    out);
        } catch (RuntimeException e) {
            throw dialect.raise(comm, e);
        }
    }

    Operation allGather(Parts send, int own, Parts recv) {
        try {
            if (needsMessages(recv)) {
                return everyPair(_ -> send.at(own), recv);
            }
            Staging out = Staging.of(recv, comm.peers());
            Staging in = Staging.of(send.at(own)).apartFrom(out);
            return new NativeCollective(
                    comm,
                    dialect,
                    recv.isEven()
                            ? Collective.allgather(in.memory, out.memory, BYTE)
                            : Collective.allgatherv(in.memory, out.memory, out.blocksOf(BYTE), BYTE),
                    in,
                    out);
        } catch (RuntimeException e) {
            throw dialect.raise(comm, e);
        }
    }

    Operation allToAll(Parts send, Parts recv) {
        try {
            if (needsMessages(recv)) {
                return everyPair(send::at, recv);
            }
            Staging out = Staging.of(recv, comm.peers());
            Staging in = Staging.of(send, comm.peers()).apartFrom(out);
            return new NativeCollective(
                    comm,
                    dialect,
                    recv.isEven()
                            ? Collective.alltoall(in.memory, out.memory, BYTE)
                            : Collective.alltoallv(in.memory, in.blocksOf(BYTE), out.memory, out.blocksOf(BYTE), BYTE),
                    in,
                    out);
        } catch (RuntimeException e) {
            throw dialect.raise(comm, e);
        }
    }

    private Operation everyPair(IntFunction<Data> send, Parts recv) {
        MessageCollective call = new MessageCollective(comm, dialect);
        peersIf(true).forEach(peer -> call.send(peer, 0, send.apply(peer)));
        peersIf(true).forEach(peer -> call.receive(peer, 0, recv.at(peer)));
        return call;
    }

    Operation neighbors(Parts send, boolean sameForAll, Parts recv) {
        try {
            Neighbors neighbors = comm.neighbors();
            MessageCollective call = new MessageCollective(comm, dialect);
            // In a grid one peer may lie on both sides, and what it sends downwards comes from above.
            for (int i = 0; i < neighbors.destinations().length; i++) {
                call.send(neighbors.destinations()[i], neighbors.inPairs() ? i : 0, send.at(sameForAll ? 0 : i));
            }
            for (int i = 0; i < neighbors.sources().length; i++) {
                call.receive(neighbors.sources()[i], neighbors.inPairs() ? i ^ 1 : 0, recv.at(i));
            }
            return call;
        } catch (RuntimeException e) {
            throw dialect.raise(comm, e);
        }
    }

    Operation reduce(Parts send, Parts recv, @Nullable Op op, int root) {
        try {
            boolean isRoot = comm.isRoot(root);
            return reduction(
                    send,
                    isRoot ? recv.at(0) : null,
                    op,
                    root >= 0 ? List.of(root) : List.of(),
                    comm.peers(),
                    (in, out, type, own) -> Collective.reduce(in, out, type, own, root));
        } catch (RuntimeException e) {
            throw dialect.raise(comm, e);
        }
    }

    Operation allReduce(Parts send, Parts recv, @Nullable Op op) {
        try {
            return reduction(send, recv.at(0), op, () -> peersIf(true).iterator(), comm.peers(), Collective::allreduce);
        } catch (RuntimeException e) {
            throw dialect.raise(comm, e);
        }
    }

    Operation scan(Parts send, Parts recv, @Nullable Op op, boolean exclusive) {
        try {
            int terms = comm.getRank() + (exclusive ? 0 : 1);
            return reduction(
                    send,
                    terms == 0 ? null : recv.at(0),
                    op,
                    () -> IntStream.range(comm.getRank() + (exclusive ? 1 : 0), comm.peers())
                            .iterator(),
                    terms,
                    exclusive ? Collective::exclusiveScan : Collective::scan);
        } catch (RuntimeException e) {
            throw dialect.raise(comm, e);
        }
    }

    private interface Reduction {
        Collective of(MemorySegment in, MemorySegment out, dev.reprise.api.Datatype type, dev.reprise.api.Op op);
    }

    /**
     * Over messages, the rank sends to some {@code destinations}, and combines the items of the first {@code terms}
     * peers.
     */
    private Operation reduction(
            Parts send,
            @Nullable Data result,
            @Nullable Op given,
            Iterable<Integer> destinations,
            int terms,
            Reduction reduction) {
        Datatype type = Datatype.check(send.type());
        Op op = dialect.resolve(given, type);
        dev.reprise.api.Op own = comm.isInter() ? null : op.ownFor(type);
        if (own == null) {
            if (result != null) {
                ByteOrders.checkOperand(result, op);
            }
            MessageCollective call = new MessageCollective(comm, dialect);
            destinations.forEach(peer -> call.send(peer, 0, send.at(0)));
            if (result != null) {
                call.reduce(terms, result, op);
            }
            return call;
        }
        Data items = send.at(0);
        ByteOrders.checkOperand(items, op);
        Staging out = result == null ? Staging.UNUSED : Staging.of(result);
        Staging in = Staging.of(items);
        in = in.memory.equals(out.memory) ? in : in.apartFrom(out);
        return new NativeCollective(
                comm, dialect, reduction.of(in.memory, out.memory, wireType(items, own), own), in, out);
    }

    Operation reduceScatter(Parts send, Parts recv, @Nullable Op given) {
        try {
            Data mine = send.at(comm.getRank());
            Op op = dialect.resolve(given, mine.type);
            ByteOrders.checkOperand(mine, op);
            Data result = Data.of(recv.buffer(), recv.offset(), mine.count, mine.type);
            dev.reprise.api.Op own = op.ownFor(mine.type);
            if (comm.isInter()) {
                return reduceScatterAcross(send, result, op);
            }
            if (own == null) {
                MessageCollective call = new MessageCollective(comm, dialect);
                peersIf(true).forEach(peer -> call.send(peer, 0, send.at(peer)));
                call.reduce(comm.peers(), result, op);
                return call;
            }
            Staging in = Staging.of(send, comm.peers());
            Staging out = Staging.of(result).apartFrom(in);
            dev.reprise.api.Datatype type = wireType(mine, own);
            return new NativeCollective(
                    comm,
                    dialect,
                    send.isEven()
                            ? Collective.reduceScatter(in.memory, out.memory, type, own)
                            : Collective.reduceScatterv(in.memory, in.blocksOf(type), out.memory, type, own),
                    in,
                    out);
        } catch (RuntimeException e) {
            throw dialect.raise(comm, e);
        }
    }

    /** Every rank reduces all of the other group's items, and keeps its part. */
    private Operation reduceScatterAcross(Parts send, Data result, Op op) {
        int before = IntStream.range(0, comm.getRank())
                .map(rank -> send.at(rank).count)
                .sum();
        Data all = Data.of(
                send.buffer(),
                send.offset(),
                IntStream.range(0, comm.getSize())
                        .map(rank -> send.at(rank).count)
                        .sum(),
                result.type);
        Data sum = all.scratch();
        MessageCollective call = new MessageCollective(comm, dialect);
        peersIf(true).forEach(peer -> call.send(peer, 0, all));
        call.reduce(comm.peers(), sum, op);
        call.andThen(() -> result.unpack(
                new Data(sum.buffer, sum.offset(), before * sum.type.extent(), result.count, sum.type).pack()));
        return call;
    }

    private static dev.reprise.api.Datatype wireType(Data items, dev.reprise.api.Op op) {
        return op.combiner().isPresent() || items.foreign ? BYTE : items.wireType();
    }

    private boolean needsMessages(Parts items) {
        return comm.isInter() || items.holdsObjects();
    }

    private IntStream peersIf(boolean wanted) {
        return IntStream.range(0, wanted ? comm.peers() : 0);
    }
}
