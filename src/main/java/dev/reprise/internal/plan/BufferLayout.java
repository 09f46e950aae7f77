package dev.reprise.internal.plan;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.reprise.api.Blocks;
import dev.reprise.api.Collective;
import dev.reprise.api.Op;
import dev.reprise.api.View;
import dev.reprise.internal.comm.CountCheck;
import dev.reprise.internal.comm.EdgeCheck;
import dev.reprise.internal.comm.PairCheck;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * How one rank's buffers are cut up in a collective, once their sizes have been checked against its rules.
 *
 * @param count the elements that all ranks must agree on; 0 in a vector collective, which has a count check instead
 * @param blockBytes the whole buffer in an elementwise collective, otherwise this rank's largest block
 */
public record BufferLayout(
        Side input,
        Side output,
        long count,
        long blockBytes,
        @Nullable PairCheck pairCheck) {
    /** A buffer, and its blocks if it has one for each rank. */
    public record Side(MemorySegment memory, @Nullable Blocks blocks) {
        static final Side UNUSED = new Side(MemorySegment.NULL, null);

        @SuppressWarnings("ReferenceEquality") // A buffer that is in use may be empty too.
        public boolean isUsed() {
            return this != UNUSED;
        }
    }

    public static BufferLayout of(Collective collective, int rank, int size) {
        if (collective.edges().isPresent()) {
            return new BufferLayout(
                    Side.UNUSED,
                    Side.UNUSED,
                    0,
                    0,
                    new EdgeCheck(collective.edges().get()));
        }
        if (collective.tensors().isPresent()) {
            long count =
                    collective.tensors().get().stream().mapToLong(View::count).sum();
            return new BufferLayout(
                    Side.UNUSED, Side.UNUSED, count, count * collective.type().byteSize(), null);
        }
        MemorySegment send = collective.send();
        MemorySegment recv = collective.recv();
        if (Aliasing.isSameMemory(send, recv)) {
            return new Rules(collective, rank, size, send, recv).inPlace().measure();
        }
        return new Rules(collective, rank, size, send, recv).measure();
    }

    private record Rules(Collective collective, int rank, int size, MemorySegment send, MemorySegment recv) {
        /** Where one buffer stands for both, cuts the smaller one out of it, at the place that MPI_IN_PLACE means. */
        Rules inPlace() {
            boolean atRoot = rank == collective.root();
            return switch (collective.kind()) {
                case ALLGATHER -> sending(ownBlock(equalBlocks()));
                case GATHER -> atRoot ? sending(ownBlock(equalBlocks())) : this;
                case ALLGATHERV -> sending(ownBlock(received()));
                case GATHERV -> atRoot ? sending(ownBlock(received())) : this;
                case SCATTER -> atRoot ? receiving(ownBlock(equalBlocks())) : this;
                case SCATTERV -> atRoot ? receiving(ownBlock(sent())) : this;
                case REDUCE_SCATTER ->
                    receiving(recv.asSlice(0, ownBlock(equalBlocks()).byteSize()));
                case REDUCE_SCATTERV ->
                    receiving(recv.asSlice(0, ownBlock(sent()).byteSize()));
                default -> this;
            };
        }

        private Rules sending(MemorySegment block) {
            return new Rules(
                    collective, rank, size, send.asSlice(block.address() - send.address(), block.byteSize()), recv);
        }

        private Rules receiving(MemorySegment block) {
            return new Rules(
                    collective, rank, size, send, recv.asSlice(block.address() - recv.address(), block.byteSize()));
        }

        private MemorySegment ownBlock(Side side) {
            Blocks blocks = requireNonNull(side.blocks);
            long bytes = blocks.count(rank) * elementBytes();
            return side.memory.asSlice(bytes == 0 ? 0 : blocks.displacement(rank) * elementBytes(), bytes);
        }

        BufferLayout measure() {
            int root = collective.root();
            checkArgument(root >= 0 && root < size, "root %s is not a rank of 0..%s", root, size - 1);
            boolean atRoot = rank == root;
            return switch (collective.kind()) {
                case BARRIER -> new BufferLayout(Side.UNUSED, Side.UNUSED, 0, 0, null);
                case ALLREDUCE, SCAN, BROADCAST -> elementwise(true);
                case REDUCE -> elementwise(atRoot);
                case EXCLUSIVE_SCAN -> elementwise(rank > 0);
                case ALLGATHER -> gathering(true);
                case GATHER -> gathering(atRoot);
                case REDUCE_SCATTER -> scattering(true);
                case SCATTER -> scattering(atRoot);
                case ALLTOALL -> exchanging();
                case ALLTOALLV -> vector(sent(), received(), _ -> true, _ -> true);
                case ALLGATHERV -> vector(whole(send()), received(), _ -> true, _ -> true);
                case GATHERV -> vector(whole(send()), atRoot ? received() : Side.UNUSED, to -> to == root, _ -> atRoot);
                case REDUCE_SCATTERV -> vector(sent(), whole(recv()), _ -> true, _ -> true);
                case SCATTERV ->
                    vector(atRoot ? sent() : Side.UNUSED, whole(recv()), _ -> atRoot, from -> from == root);
            };
        }

        private BufferLayout elementwise(boolean receives) {
            long count = count(send(), "send");
            Side output = receives ? new Side(sized(recv(), "receive", count, 1), null) : Side.UNUSED;
            return regular(whole(send()), output, count);
        }

        private BufferLayout gathering(boolean receives) {
            long count = count(send(), "send");
            return regular(whole(send()), receives ? equalBlocks(recv(), "receive", count) : Side.UNUSED, count);
        }

        private BufferLayout scattering(boolean sends) {
            long count = count(recv(), "receive");
            return regular(sends ? equalBlocks(send(), "send", count) : Side.UNUSED, whole(recv()), count);
        }

        private BufferLayout exchanging() {
            long count = count(send(), "send") / size;
            return regular(equalBlocks(), equalBlocks(recv(), "receive", count), count);
        }

        private Side equalBlocks() {
            long total = count(send(), "send");
            checkArgument(total % size == 0, "the send buffer's %s elements are not %s equal blocks", total, size);
            return equalBlocks(send(), "send", total / size);
        }

        private BufferLayout regular(Side input, Side output, long count) {
            requireWholeValues(count);
            return new BufferLayout(input, output, count, count * elementBytes(), null);
        }

        private BufferLayout vector(Side input, Side output, IntPredicate sendsTo, IntPredicate receivesFrom) {
            IntToLongFunction sentTo = counts(input, "send", sendsTo);
            IntToLongFunction expectedFrom = counts(output, "receive", receivesFrom);
            long largest = 0;
            for (int peer = 0; peer < size; peer++) {
                requireWholeValues(sentTo.applyAsLong(peer));
                largest = Math.max(largest, Math.max(sentTo.applyAsLong(peer), expectedFrom.applyAsLong(peer)));
            }
            return new BufferLayout(input, output, 0, largest * elementBytes(), new CountCheck(sentTo, expectedFrom));
        }

        private IntToLongFunction counts(Side side, String name, IntPredicate involves) {
            Blocks blocks = side.blocks;
            if (blocks != null) {
                return blocks::count;
            }
            long count = count(side.memory, name);
            return peer -> involves.test(peer) ? count : 0;
        }

        private Side sent() {
            return given(send(), "send", collective.sent().orElse(null));
        }

        private Side received() {
            return given(recv(), "receive", collective.received().orElse(null));
        }

        private Side given(MemorySegment memory, String name, @Nullable Blocks blocks) {
            if (blocks == null) {
                throw new IllegalArgumentException(
                        "the root's " + name + " blocks are null; only the other ranks need none");
            }
            checkArgument(blocks.size() == size, "there are %s %s blocks for %s ranks", blocks.size(), name, size);
            long room = memory.byteSize() / elementBytes();
            checkArgument(
                    blocks.extent() <= room,
                    "the %s buffer is too short: it holds %s elements (%s bytes), and its blocks reach to %s",
                    name,
                    room,
                    memory.byteSize(),
                    blocks.extent());
            return new Side(memory, blocks);
        }

        private Side equalBlocks(MemorySegment memory, String name, long count) {
            long[] counts = new long[size];
            Arrays.fill(counts, count);
            return new Side(sized(memory, name, count, size), Blocks.packed(counts));
        }

        private MemorySegment sized(MemorySegment memory, String name, long count, int blocks) {
            long held = count(memory, name);
            if (held % blocks != 0 || held / blocks != count) {
                String needed = blocks == 1 ? "as many as the send buffer: " : blocks + " blocks of ";
                throw new IllegalArgumentException(
                        "the %s buffer holds %d elements (%d bytes), and must hold %s%d (%d bytes)"
                                .formatted(name, held, memory.byteSize(), needed, count, count * elementBytes()));
            }
            return memory;
        }

        private long count(MemorySegment memory, String name) {
            if (memory.byteSize() % elementBytes() != 0) {
                throw new IllegalArgumentException("the %s buffer's %d bytes are not a whole number of %s elements"
                        .formatted(name, memory.byteSize(), collective.type()));
            }
            return memory.byteSize() / elementBytes();
        }

        private void requireWholeValues(long count) {
            Op op = collective.op().orElse(null);
            if (op != null && count % op.width() != 0) {
                throw new IllegalArgumentException(
                        "a count of " + count + " is not a multiple of the width of '" + op + "', " + op.width());
            }
        }

        private static Side whole(MemorySegment memory) {
            return new Side(memory, null);
        }

        private int elementBytes() {
            return collective.type().byteSize();
        }
    }
}
