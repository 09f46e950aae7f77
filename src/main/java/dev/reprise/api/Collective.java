package dev.reprise.api;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.CheckReturnValue;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An immutable description of one rank's part in a collective. Nothing happens, and its arguments are not checked,
 * until it is given to a {@link Communicator}.
 *
 * <p>Counts follow from the sizes of the segments. To work in place, pass the same memory twice (with equal blocks in
 * an alltoallv), or pass this rank's own block of the larger buffer as the smaller one. A buffer that a rank does not
 * use may be {@link MemorySegment#NULL}.
 *
 * <p>Every factory also has a form that takes arrays in place of segments and a type. Both arrays of a call are of one
 * of {@code byte}, {@code short}, {@code int}, {@code long}, {@code float} and {@code double}. One that a rank does not
 * use may be null. Shorts are {@link Datatype#SHORT}; 16-bit floats take the forms that name a type.
 */
@CheckReturnValue
public final class Collective {
    private final Kind kind;
    private final MemorySegment send;
    private final @Nullable Blocks sent;
    private final MemorySegment recv;
    private final @Nullable Blocks received;

    /** Null if the call has a flaw. */
    private final @Nullable Datatype type;

    private final @Nullable Op op;
    private final int root;
    private final Options options;

    /** The collectives. */
    public enum Kind {
        /** See {@link Collective#barrier}. */
        BARRIER,
        /** See {@link Collective#allreduce}. */
        ALLREDUCE,
        /** See {@link Collective#reduce}. */
        REDUCE,
        /** See {@link Collective#scan}. */
        SCAN,
        /** See {@link Collective#exclusiveScan}. */
        EXCLUSIVE_SCAN,
        /** See {@link Collective#reduceScatter}. */
        REDUCE_SCATTER,
        /** See {@link Collective#reduceScatterv}. */
        REDUCE_SCATTERV,
        /** See {@link Collective#broadcast}. */
        BROADCAST,
        /** See {@link Collective#allgather}. */
        ALLGATHER,
        /** See {@link Collective#allgatherv}. */
        ALLGATHERV,
        /** See {@link Collective#gather}. */
        GATHER,
        /** See {@link Collective#gatherv}. */
        GATHERV,
        /** See {@link Collective#scatter}. */
        SCATTER,
        /** See {@link Collective#scatterv}. */
        SCATTERV,
        /** See {@link Collective#alltoall}. */
        ALLTOALL,
        /** See {@link Collective#alltoallv}. Also the kind of an exchange, which has {@link Collective#edges}. */
        ALLTOALLV;

        /** {@return the name that commands and files use, such as {@code reduce-scatter}} */
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    /** Apart, because nearly all calls share {@link #NONE}: building a collective then makes one small object. */
    private record Options(
            @Nullable String algorithm,
            @Nullable Path schedule,
            Sync sync,
            @Nullable String name,
            @Nullable Datatype wireType,
            Operands operands) {
        static final Options NONE = new Options(null, null, Sync.AUTO, null, null, Operands.SEGMENTS);
    }

    /**
     * What a call has in place of its two segments, if anything.
     *
     * @param flaw why the arrays that it was given cannot be used
     */
    private record Operands(
            @Nullable Edges edges,
            @Nullable List<View> tensors,
            @Nullable String flaw) {
        static final Operands SEGMENTS = new Operands(null, null, null);
    }

    private Collective(
            Kind kind,
            MemorySegment send,
            @Nullable Blocks sent,
            MemorySegment recv,
            @Nullable Blocks received,
            @Nullable Datatype type,
            @Nullable Op op,
            int root,
            Options options) {
        this.kind = kind;
        this.send = send;
        this.sent = sent;
        this.recv = recv;
        this.received = received;
        this.type = type;
        this.op = op;
        this.root = root;
        this.options = options;
    }

    private static Collective of(
            Kind kind,
            MemorySegment send,
            @Nullable Blocks sent,
            MemorySegment recv,
            @Nullable Blocks received,
            Datatype type,
            @Nullable Op op,
            int root) {
        requireNonNull(send, "the send buffer is null; an unused one is MemorySegment.NULL");
        requireNonNull(recv, "the receive buffer is null; an unused one is MemorySegment.NULL");
        requireNonNull(type, "type");
        return new Collective(kind, send, sent, recv, received, type, op, root, Options.NONE);
    }

    private static Collective unusual(Kind kind, @Nullable Datatype type, @Nullable Op op, Operands operands) {
        Options options = new Options(null, null, Sync.AUTO, null, null, operands);
        return new Collective(kind, MemorySegment.NULL, null, MemorySegment.NULL, null, type, op, 0, options);
    }

    private static Collective moving(Kind kind, MemorySegment send, MemorySegment recv, Datatype type, int root) {
        return of(kind, send, null, recv, null, type, null, root);
    }

    private static Collective reducing(
            Kind kind, MemorySegment send, MemorySegment recv, Datatype type, Op op, int root) {
        return of(kind, send, null, recv, null, type, requireNonNull(op, "op"), root);
    }

    private Collective with(Options chosen) {
        return new Collective(kind, send, sent, recv, received, type, op, root, chosen);
    }

    /** {@return a collective that ends on no rank before all have started it} */
    public static Collective barrier() {
        return moving(Kind.BARRIER, MemorySegment.NULL, MemorySegment.NULL, Datatype.BYTE, 0);
    }

    /**
     * {@return a collective that gives every rank all ranks' buffers, combined element by element}
     *
     * @param send what this rank gives
     * @param recv where its result goes
     * @param type the type of the elements
     * @param op how to combine them
     */
    public static Collective allreduce(MemorySegment send, MemorySegment recv, Datatype type, Op op) {
        return reducing(Kind.ALLREDUCE, send, recv, type, op, 0);
    }

    /**
     * {@return an {@code allreduce} of arrays}
     *
     * @param <A> an array type
     * @param send this rank's values
     * @param recv where the result goes
     * @param op how values combine
     */
    public static <A> Collective allreduce(A send, A recv, Op op) {
        return allreduce(memory(send), memory(recv), type(send, recv), op).onArrays(send, recv);
    }

    /**
     * {@return an allreduce of an array, in place}
     *
     * @param values this rank's values, and then the result
     * @param op how to combine them
     */
    public static Collective allreduce(double[] values, Op op) {
        MemorySegment memory = MemorySegment.ofArray(values);
        return allreduce(memory, memory, Datatype.DOUBLE, op);
    }

    /**
     * {@return an allreduce of an array, in place}
     *
     * @param values this rank's values, and then the result
     * @param op how to combine them
     */
    public static Collective allreduce(float[] values, Op op) {
        MemorySegment memory = MemorySegment.ofArray(values);
        return allreduce(memory, memory, Datatype.FLOAT, op);
    }

    /**
     * {@return an allreduce of an array, in place}
     *
     * @param values this rank's values, and then the result
     * @param op how to combine them
     */
    public static Collective allreduce(long[] values, Op op) {
        MemorySegment memory = MemorySegment.ofArray(values);
        return allreduce(memory, memory, Datatype.LONG, op);
    }

    /**
     * {@return an allreduce of an array, in place}
     *
     * @param values this rank's values, and then the result
     * @param op how to combine them
     */
    public static Collective allreduce(int[] values, Op op) {
        MemorySegment memory = MemorySegment.ofArray(values);
        return allreduce(memory, memory, Datatype.INT, op);
    }

    /**
     * {@return an allreduce of many tensors as one, each in place} The result is that of one buffer which holds their
     * elements in the order of the list, but no such buffer is made. All ranks give tensors of the same lengths.
     *
     * @param tensors at most 1,048,576 views of one type, in any memory. They may be empty, and must not overlap
     * @param op how to combine them
     */
    public static Collective allreduce(List<View> tensors, Op op) {
        List<View> all = List.copyOf(tensors);
        Datatype type = all.isEmpty() ? Datatype.FLOAT : all.getFirst().type();
        return unusual(Kind.ALLREDUCE, type, requireNonNull(op, "op"), new Operands(null, all, null));
    }

    /**
     * {@return a collective that gives the root all ranks' buffers, combined element by element}
     *
     * @param send what this rank gives
     * @param recv where its result goes
     * @param type the type of the elements
     * @param op how to combine them
     * @param root the root
     */
    public static Collective reduce(MemorySegment send, MemorySegment recv, Datatype type, Op op, int root) {
        return reducing(Kind.REDUCE, send, recv, type, op, root);
    }

    /**
     * {@return a {@code reduce} of arrays}
     *
     * @param <A> an array type
     * @param send this rank's values
     * @param recv where the result goes
     * @param op how values combine
     * @param root the root's rank
     */
    public static <A> Collective reduce(A send, @Nullable A recv, Op op, int root) {
        return reduce(memory(send), memory(recv), type(send, recv), op, root).onArrays(send, recv);
    }

    /**
     * {@return a collective that gives rank r the buffers of ranks 0 to r, combined}
     *
     * @param send what this rank gives
     * @param recv where its result goes
     * @param type the type of the elements
     * @param op how to combine them
     */
    public static Collective scan(MemorySegment send, MemorySegment recv, Datatype type, Op op) {
        return reducing(Kind.SCAN, send, recv, type, op, 0);
    }

    /**
     * {@return a {@code scan} of arrays}
     *
     * @param <A> an array type
     * @param send this rank's values
     * @param recv where the result goes
     * @param op how values combine
     */
    public static <A> Collective scan(A send, A recv, Op op) {
        return scan(memory(send), memory(recv), type(send, recv), op).onArrays(send, recv);
    }

    /**
     * {@return a scan that leaves out the rank itself, and does not touch {@code recv} on rank 0}
     *
     * @param send what this rank gives
     * @param recv where its result goes
     * @param type the type of the elements
     * @param op how to combine them
     */
    public static Collective exclusiveScan(MemorySegment send, MemorySegment recv, Datatype type, Op op) {
        return reducing(Kind.EXCLUSIVE_SCAN, send, recv, type, op, 0);
    }

    /**
     * {@return an {@code exclusiveScan} of arrays}
     *
     * @param <A> an array type
     * @param send this rank's values
     * @param recv where the result goes
     * @param op how values combine
     */
    public static <A> Collective exclusiveScan(A send, @Nullable A recv, Op op) {
        return exclusiveScan(memory(send), memory(recv), type(send, recv), op).onArrays(send, recv);
    }

    /**
     * {@return a collective that gives rank r the r-th of all ranks' equal blocks, combined}
     *
     * @param send what this rank gives
     * @param recv where its result goes
     * @param type the type of the elements
     * @param op how to combine them
     */
    public static Collective reduceScatter(MemorySegment send, MemorySegment recv, Datatype type, Op op) {
        return reducing(Kind.REDUCE_SCATTER, send, recv, type, op, 0);
    }

    /**
     * {@return a {@code reduceScatter} of arrays}
     *
     * @param <A> an array type
     * @param send this rank's values
     * @param recv where the result goes
     * @param op how values combine
     */
    public static <A> Collective reduceScatter(A send, A recv, Op op) {
        return reduceScatter(memory(send), memory(recv), type(send, recv), op).onArrays(send, recv);
    }

    /**
     * {@return a reduce-scatter of uneven blocks, which lie alike on every rank}
     *
     * @param send what this rank gives
     * @param sent where the block for each rank lies in {@code send}
     * @param recv where its result goes
     * @param type the type of the elements
     * @param op how to combine them
     */
    public static Collective reduceScatterv(MemorySegment send, Blocks sent, MemorySegment recv, Datatype type, Op op) {
        requireNonNull(sent, "sent");
        requireNonNull(op, "op");
        return of(Kind.REDUCE_SCATTERV, send, sent, recv, null, type, op, 0);
    }

    /**
     * {@return a {@code reduceScatterv} of arrays}
     *
     * @param <A> an array type
     * @param send this rank's values
     * @param sent the blocks of {@code send}
     * @param recv where the result goes
     * @param op how values combine
     */
    public static <A> Collective reduceScatterv(A send, Blocks sent, A recv, Op op) {
        return reduceScatterv(memory(send), sent, memory(recv), type(send, recv), op)
                .onArrays(send, recv);
    }

    /**
     * {@return a collective that gives every rank the root's buffer}
     *
     * @param buffer read on the root, written on the others
     * @param type the type of the elements
     * @param root the root
     */
    public static Collective broadcast(MemorySegment buffer, Datatype type, int root) {
        return moving(Kind.BROADCAST, buffer, buffer, type, root);
    }

    /**
     * {@return a broadcast of an array}
     *
     * @param values read on the root, written on the others
     * @param root the root
     */
    public static Collective broadcast(double[] values, int root) {
        return broadcast(MemorySegment.ofArray(values), Datatype.DOUBLE, root);
    }

    /**
     * {@return a broadcast of an array}
     *
     * @param values read on the root, written on the others
     * @param root the root
     */
    public static Collective broadcast(float[] values, int root) {
        return broadcast(MemorySegment.ofArray(values), Datatype.FLOAT, root);
    }

    /**
     * {@return a broadcast of an array}
     *
     * @param values read on the root, written on the others
     * @param root the root
     */
    public static Collective broadcast(long[] values, int root) {
        return broadcast(MemorySegment.ofArray(values), Datatype.LONG, root);
    }

    /**
     * {@return a broadcast of an array}
     *
     * @param values read on the root, written on the others
     * @param root the root
     */
    public static Collective broadcast(int[] values, int root) {
        return broadcast(MemorySegment.ofArray(values), Datatype.INT, root);
    }

    /**
     * {@return a broadcast of an array}
     *
     * @param values read on the root, written on the others
     * @param root the root
     */
    public static Collective broadcast(byte[] values, int root) {
        return broadcast(MemorySegment.ofArray(values), Datatype.BYTE, root);
    }

    /**
     * {@return a collective that gives every rank all ranks' equal blocks, in rank order}
     *
     * @param send what this rank gives
     * @param recv where its result goes
     * @param type the type of the elements
     */
    public static Collective allgather(MemorySegment send, MemorySegment recv, Datatype type) {
        return moving(Kind.ALLGATHER, send, recv, type, 0);
    }

    /**
     * {@return an {@code allgather} of arrays}
     *
     * @param <A> an array type
     * @param send this rank's values
     * @param recv where the result goes
     */
    public static <A> Collective allgather(A send, A recv) {
        return allgather(memory(send), memory(recv), type(send, recv)).onArrays(send, recv);
    }

    /**
     * {@return an allgather of uneven blocks}
     *
     * @param send what this rank gives
     * @param recv where its result goes
     * @param received where the block from each rank goes in {@code recv}
     * @param type the type of the elements
     */
    public static Collective allgatherv(MemorySegment send, MemorySegment recv, Blocks received, Datatype type) {
        requireNonNull(received, "received");
        return of(Kind.ALLGATHERV, send, null, recv, received, type, null, 0);
    }

    /**
     * {@return an {@code allgatherv} of arrays}
     *
     * @param <A> an array type
     * @param send this rank's values
     * @param recv where the result goes
     * @param received the blocks of {@code recv}
     */
    public static <A> Collective allgatherv(A send, A recv, Blocks received) {
        return allgatherv(memory(send), memory(recv), received, type(send, recv))
                .onArrays(send, recv);
    }

    /**
     * {@return a collective that gives the root all ranks' equal blocks, in rank order}
     *
     * @param send what this rank gives
     * @param recv where its result goes
     * @param type the type of the elements
     * @param root the root
     */
    public static Collective gather(MemorySegment send, MemorySegment recv, Datatype type, int root) {
        return moving(Kind.GATHER, send, recv, type, root);
    }

    /**
     * {@return a {@code gather} of arrays}
     *
     * @param <A> an array type
     * @param send this rank's values
     * @param recv where the result goes
     * @param root the root's rank
     */
    public static <A> Collective gather(A send, @Nullable A recv, int root) {
        return gather(memory(send), memory(recv), type(send, recv), root).onArrays(send, recv);
    }

    /**
     * {@return a gather of uneven blocks} Ranks other than the root may give null for {@code received}.
     *
     * @param send what this rank gives
     * @param recv where its result goes
     * @param received where the block from each rank goes in {@code recv}
     * @param type the type of the elements
     * @param root the root
     */
    public static Collective gatherv(
            MemorySegment send, MemorySegment recv, @Nullable Blocks received, Datatype type, int root) {
        return of(Kind.GATHERV, send, null, recv, received, type, null, root);
    }

    /**
     * {@return a {@code gatherv} of arrays}
     *
     * @param <A> an array type
     * @param send this rank's values
     * @param recv where the result goes
     * @param received the blocks of {@code recv}
     * @param root the root's rank
     */
    public static <A> Collective gatherv(A send, @Nullable A recv, @Nullable Blocks received, int root) {
        return gatherv(memory(send), memory(recv), received, type(send, recv), root)
                .onArrays(send, recv);
    }

    /**
     * {@return a collective that gives rank r the r-th of the root's equal blocks}
     *
     * @param send what this rank gives
     * @param recv where its result goes
     * @param type the type of the elements
     * @param root the root
     */
    public static Collective scatter(MemorySegment send, MemorySegment recv, Datatype type, int root) {
        return moving(Kind.SCATTER, send, recv, type, root);
    }

    /**
     * {@return a {@code scatter} of arrays}
     *
     * @param <A> an array type
     * @param send this rank's values
     * @param recv where the result goes
     * @param root the root's rank
     */
    public static <A> Collective scatter(@Nullable A send, A recv, int root) {
        return scatter(memory(send), memory(recv), type(send, recv), root).onArrays(send, recv);
    }

    /**
     * {@return a scatter of uneven blocks} Ranks other than the root may give null for {@code sent}.
     *
     * @param send what this rank gives
     * @param sent where the block for each rank lies in {@code send}
     * @param recv where its result goes
     * @param type the type of the elements
     * @param root the root
     */
    public static Collective scatterv(
            MemorySegment send, @Nullable Blocks sent, MemorySegment recv, Datatype type, int root) {
        return of(Kind.SCATTERV, send, sent, recv, null, type, null, root);
    }

    /**
     * {@return a {@code scatterv} of arrays}
     *
     * @param <A> an array type
     * @param send this rank's values
     * @param sent the blocks of {@code send}
     * @param recv where the result goes
     * @param root the root's rank
     */
    public static <A> Collective scatterv(@Nullable A send, @Nullable Blocks sent, A recv, int root) {
        return scatterv(memory(send), sent, memory(recv), type(send, recv), root)
                .onArrays(send, recv);
    }

    /**
     * {@return a collective that gives rank r the r-th of every rank's equal blocks, in rank order}
     *
     * @param send what this rank gives
     * @param recv where its result goes
     * @param type the type of the elements
     */
    public static Collective alltoall(MemorySegment send, MemorySegment recv, Datatype type) {
        return moving(Kind.ALLTOALL, send, recv, type, 0);
    }

    /**
     * {@return an {@code alltoall} of arrays}
     *
     * @param <A> an array type
     * @param send this rank's values
     * @param recv where the result goes
     */
    public static <A> Collective alltoall(A send, A recv) {
        return alltoall(memory(send), memory(recv), type(send, recv)).onArrays(send, recv);
    }

    /**
     * {@return an alltoall of uneven blocks}
     *
     * @param send what this rank gives
     * @param sent where the block for each rank lies in {@code send}
     * @param recv where its result goes
     * @param received where the block from each rank goes in {@code recv}
     * @param type the type of the elements
     */
    public static Collective alltoallv(
            MemorySegment send, Blocks sent, MemorySegment recv, Blocks received, Datatype type) {
        requireNonNull(sent, "sent");
        requireNonNull(received, "received");
        return of(Kind.ALLTOALLV, send, sent, recv, received, type, null, 0);
    }

    /**
     * {@return an {@code alltoallv} of arrays}
     *
     * @param <A> an array type
     * @param send this rank's values
     * @param sent the blocks of {@code send}
     * @param recv where the result goes
     * @param received the blocks of {@code recv}
     */
    public static <A> Collective alltoallv(A send, Blocks sent, A recv, Blocks received) {
        return alltoallv(memory(send), sent, memory(recv), received, type(send, recv))
                .onArrays(send, recv);
    }

    /**
     * {@return a collective that moves views between neighbours} The k-th send from a to b meets b's k-th receive from
     * a, and has its length and type. Edges may repeat, be empty, and lead to the rank itself. No receive may overlap
     * another, or a send.
     *
     * @param sends what this rank sends
     * @param receives where it receives
     */
    public static Collective exchange(List<Edge> sends, List<Edge> receives) {
        return exchanging(new Edges(sends, receives), null);
    }

    /**
     * {@return an exchange that combines what arrives into the receives, in their list's order} They may overlap.
     *
     * @param sends what this rank sends
     * @param receives where it receives; what is there is the left operand
     * @param op how to combine them
     */
    public static Collective exchange(List<Edge> sends, List<Edge> receives, Op op) {
        return exchanging(new Edges(sends, receives), requireNonNull(op, "op"));
    }

    private static Collective exchanging(Edges edges, @Nullable Op op) {
        return unusual(Kind.ALLTOALLV, Datatype.BYTE, op, new Operands(edges, null, null));
    }

    /**
     * {@return this collective with a fixed algorithm, in place of any schedule file}
     *
     * @param algorithm a name that {@code reprise algorithms} lists; one that cannot apply is an error
     */
    public Collective withAlgorithm(String algorithm) {
        return with(new Options(
                requireNonNull(algorithm), null, options.sync, options.name, options.wireType, options.operands));
    }

    /**
     * {@return this collective with a schedule from a file, in place of any algorithm}
     *
     * @param file a {@code .sched} file, which is verified when it is loaded
     */
    public Collective withSchedule(Path file) {
        return with(new Options(
                null, requireNonNull(file), options.sync, options.name, options.wireType, options.operands));
    }

    /**
     * {@return this collective with a fixed way to synchronise}
     *
     * @param sync the mode
     */
    public Collective withSync(Sync sync) {
        return with(new Options(
                options.algorithm,
                options.schedule,
                requireNonNull(sync),
                options.name,
                options.wireType,
                options.operands));
    }

    /**
     * {@return this collective with a name for errors and reports}
     *
     * @param name the same on every rank
     */
    public Collective withName(String name) {
        return with(new Options(
                options.algorithm,
                options.schedule,
                options.sync,
                requireNonNull(name),
                options.wireType,
                options.operands));
    }

    /**
     * {@return this reduction of {@code FLOAT} buffers, with its data travelling at half the size} Each rank's values
     * are rounded to the wire type and combined as {@code FLOAT} in rank order, and the result is rounded to the wire
     * type once. An allreduce, a reduce and a reduce-scatter take a wire type, with a built-in operation.
     *
     * @param wireType {@link Datatype#BFLOAT16} or {@link Datatype#FLOAT16}; the buffers' own type changes nothing
     */
    public Collective withWireType(Datatype wireType) {
        requireNonNull(wireType, "wireType");
        return with(new Options(
                options.algorithm, options.schedule, options.sync, options.name, wireType, options.operands));
    }

    /** {@return which collective this is} */
    public Kind kind() {
        return kind;
    }

    /** {@return the send buffer} */
    public MemorySegment send() {
        return send;
    }

    /** {@return the blocks of the send buffer, where they were given} */
    public Optional<Blocks> sent() {
        return Optional.ofNullable(sent);
    }

    /** {@return the receive buffer} */
    public MemorySegment recv() {
        return recv;
    }

    /** {@return the blocks of the receive buffer, where they were given} */
    public Optional<Blocks> received() {
        return Optional.ofNullable(received);
    }

    /** {@return the edges of an exchange, which stand in for its buffers and its type} */
    public Optional<Edges> edges() {
        return Optional.ofNullable(options.operands.edges);
    }

    /** {@return the tensors of an allreduce of many, which stand in for its buffers} */
    public Optional<List<View>> tensors() {
        return Optional.ofNullable(options.operands.tensors);
    }

    /**
     * {@return the type of the elements}
     *
     * @throws IllegalArgumentException if it was given no type, and anything but arrays of one numeric type
     */
    public Datatype type() {
        if (type == null) {
            throw new IllegalArgumentException(options.operands.flaw);
        }
        return type;
    }

    /** {@return the type in which the elements travel, which is their own unless another was asked for} */
    public Datatype wireType() {
        return options.wireType == null ? type() : options.wireType;
    }

    /** {@return the operation of a reduction} */
    public Optional<Op> op() {
        return Optional.ofNullable(op);
    }

    /** {@return the root, or 0 where there is none} */
    public int root() {
        return root;
    }

    /** {@return the algorithm asked for} */
    public Optional<String> algorithm() {
        return Optional.ofNullable(options.algorithm);
    }

    /** {@return the schedule file asked for} */
    public Optional<Path> schedule() {
        return Optional.ofNullable(options.schedule);
    }

    /** {@return the sync mode asked for} */
    public Sync sync() {
        return options.sync;
    }

    /** {@return the name given} */
    public Optional<String> name() {
        return Optional.ofNullable(options.name);
    }

    @Override
    public String toString() {
        String what = options.operands.edges == null ? kind.toString() : "exchange";
        return options.name == null ? what : what + " '" + options.name + "'";
    }

    /**
     * Marks a call whose arrays are not of one numeric type. A factory must not throw for that: the other ranks would
     * wait for this one, whereas a communicator that refuses the call tells them.
     */
    private Collective onArrays(@Nullable Object sendArray, @Nullable Object recvArray) {
        String flaw = flawOf(sendArray, recvArray);
        return flaw == null ? this : unusual(kind, null, op, new Operands(null, null, flaw));
    }

    private static @Nullable String flawOf(@Nullable Object send, @Nullable Object recv) {
        Object array = send != null ? send : recv;
        if (array == null) {
            return "both arrays are null";
        }
        if (typeOf(array) == null) {
            String name = array instanceof MemorySegment
                    ? "MemorySegment"
                    : array.getClass().getSimpleName();
            return "a " + name + " is not an array of numbers; a segment needs a Datatype beside it, and a java.nio"
                    + " buffer becomes one through NioBuffers.segmentOf";
        }
        return recv == null || recv.getClass() == array.getClass()
                ? null
                : "the send buffer is a " + array.getClass().getSimpleName() + ", but the receive buffer a "
                        + recv.getClass().getSimpleName();
    }

    private static MemorySegment memory(@Nullable Object array) {
        return switch (array) {
            case byte[] values -> MemorySegment.ofArray(values);
            case short[] values -> MemorySegment.ofArray(values);
            case int[] values -> MemorySegment.ofArray(values);
            case long[] values -> MemorySegment.ofArray(values);
            case float[] values -> MemorySegment.ofArray(values);
            case double[] values -> MemorySegment.ofArray(values);
            case null, default -> MemorySegment.NULL;
        };
    }

    /** Any type will do for arrays that have none, since {@link #onArrays} then marks the call. */
    private static Datatype type(@Nullable Object send, @Nullable Object recv) {
        return requireNonNullElse(typeOf(send != null ? send : recv), Datatype.BYTE);
    }

    private static @Nullable Datatype typeOf(@Nullable Object array) {
        return switch (array) {
            case byte[] _ -> Datatype.BYTE;
            case short[] _ -> Datatype.SHORT;
            case int[] _ -> Datatype.INT;
            case long[] _ -> Datatype.LONG;
            case float[] _ -> Datatype.FLOAT;
            case double[] _ -> Datatype.DOUBLE;
            case null, default -> null;
        };
    }
}
