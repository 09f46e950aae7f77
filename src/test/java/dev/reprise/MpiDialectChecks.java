package dev.reprise;

import static dev.reprise.MpiProgram.refused;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.function.Consumer;
import mpi.Comm;
import mpi.Datatype;
import mpi.Group;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Message;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;
import mpi.Win;

/** The part of {@link MpiProgram} that checks what each dialect's own library does. */
final class MpiDialectChecks {
    private static final ByteOrder FOREIGN =
            ByteOrder.nativeOrder().equals(ByteOrder.BIG_ENDIAN) ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN;
    private static final String ORDER = "machine's byte order";

    private final Intracomm world = MPI.COMM_WORLD.dup();
    private final int rank = world.getRank();
    private final int next = (rank + 1) % 4;
    private final int previous = (rank + 3) % 4;

    void run() {
        mpjThrowsUnderAFatalHandler();
        world.setErrhandler(MPI.ERRORS_RETURN);
        newCommunicatorsInheritTheHandler();
        mpjHasCopiedAnArrayOnceItsSendHasStarted();
        mpjReceivesMayNameMoreRoom();
        mpjBroadcastsIntoMoreRoom();
        aProbeCountsObjects();
        onlyOpenMpisBytesAreUnsigned();
        everyExtentIsPadded();
        comparisons();
        foreignBytesMoveOnlyAmongTheirLike();
        foreignBytesAreNotNumbers();
        anIntercommunicatorSplits();
        paddedPairsAccumulateAtomically();
        aCancelledRequestMayBeFreed();
    }

    private static ByteBuffer foreign(int... values) {
        ByteBuffer buffer = ByteBuffer.allocateDirect(4 * values.length).order(FOREIGN);
        buffer.asIntBuffer().put(values);
        return buffer;
    }

    private void mpjThrowsUnderAFatalHandler() {
        assertThat(world.getErrhandler()).isSameAs(MPI.ERRORS_ARE_FATAL);
        world.Send(new int[2], 0, 2, MPI.INT, next, 0);
        refused(MPI.ERR_TRUNCATE, "room", world.Irecv(new int[1], 0, 1, MPI.INT, previous, 0)::Wait);
        refused(MPI.ERR_ROOT, "root 9", () -> world.Gather(null, 0, 0, MPI.INT, null, 0, 0, MPI.INT, 9));
        refused(MPI.ERR_GROUP, "null", () -> world.Create(MPI.GROUP_NULL));
    }

    private void newCommunicatorsInheritTheHandler() {
        Comm[] children = {
            world.split(0, 0), world.create(world.getGroup()), world.createCart(new int[] {4}, new boolean[1], false)
        };
        assertThat(children).extracting(Comm::getErrhandler).containsOnly(MPI.ERRORS_RETURN);
    }

    /** No receive is posted until the array has been overwritten. */
    private void mpjHasCopiedAnArrayOnceItsSendHasStarted() {
        for (int count : new int[] {100, 10_000, 300_000, 10_000}) {
            int[] values = new int[count];
            Arrays.fill(values, 1);
            Request standard = world.Isend(values, 0, count, MPI.INT, next, 1);
            Arrays.fill(values, 2);
            Request synchronous = world.Issend(values, 0, count, MPI.INT, next, 2);
            Arrays.fill(values, 3);
            Prequest persistent = world.Send_init(values, 0, count, MPI.INT, next, 3);
            persistent.Start();
            Arrays.fill(values, 4);
            world.Barrier();
            for (int tag = 1; tag <= 3; tag++) {
                world.Recv(values, 0, count, MPI.INT, previous, tag);
                assertThat(Arrays.stream(values).distinct()).containsExactly(tag);
            }
            Request.Waitall(new Request[] {standard, synchronous, persistent});
        }
    }

    private void mpjReceivesMayNameMoreRoom() {
        int[] got = new int[5];
        world.Send(new int[] {1, 2, 3, 4}, 0, 2, MPI.INT2, next, 0);
        Status status = world.Recv(got, 1, 100, MPI.INT2, previous, 0);
        assertThat(got).containsExactly(0, 1, 2, 3, 4);
        assertThat(new int[] {status.count, status.numEls, status.countInBytes}).containsExactly(2, 4, 16);
        world.Send(new int[6], 0, 6, MPI.INT, next, 0);
        refused(MPI.ERR_TRUNCATE, "room for 5", () -> world.Recv(got, 0, 100, MPI.INT, previous, 0));
        refused(MPI.ERR_BUFFER, "buffer of 5", () -> world.recv(got, 100, MPI.INT, previous, 0));
    }

    private void mpjBroadcastsIntoMoreRoom() {
        for (int room : new int[] {20, 200_000}) {
            Intracomm fresh = world.dup();
            for (String sent : new String[] {"hey", "there"}) {
                char[] text = rank == 1 ? sent.toCharArray() : new char[rank == 2 ? sent.length() : room];
                fresh.Bcast(text, 0, rank == 3 ? room + 1 : text.length, MPI.CHAR, 1);
                assertThat(new String(text).trim()).isEqualTo(sent);
            }
            Runnable tooLong = () -> fresh.Bcast(new int[2], 0, rank == 3 ? 1 : 2, MPI.INT, 0);
            Runnable ofLongs = () -> fresh.Bcast(new long[2], 0, 2, MPI.LONG, 0);
            if (rank == 3) {
                refused(MPI.ERR_TRUNCATE, "room for 4", tooLong);
                refused(MPI.ERR_TYPE, "another type", ofLongs);
            } else {
                tooLong.run();
                tooLong.run();
            }
        }
        refused(MPI.ERR_COUNT, "count", () -> world.bcast(new int[2], rank == 0 ? 1 : 2, MPI.INT, 0));
    }

    private void aProbeCountsObjects() {
        for (int count : new int[] {0, 1, 2, 3, 31, 32, 1000}) {
            String[] sent = new String[count];
            Arrays.setAll(sent, Integer::toString);
            Request[] sends = {
                world.Isend(sent, 0, count, MPI.OBJECT, next, 0), world.Isend(sent, 0, count, MPI.OBJECT, next, 0)
            };
            Status found = world.Probe(previous, 0);
            assertThat(found.Get_count(MPI.OBJECT)).isEqualTo(count).isEqualTo(found.Get_elements(MPI.OBJECT));
            String[] got = new String[count];
            assertThat(world.Recv(got, 0, count, MPI.OBJECT, previous, 0).Get_count(MPI.OBJECT))
                    .isEqualTo(count);
            assertThat(got).isEqualTo(sent);
            assertThat(new Message().mProbe(previous, 0, world).getCount(MPI.OBJECT))
                    .isEqualTo(count);
            Request.Waitall(sends);
        }
    }

    private void onlyOpenMpisBytesAreUnsigned() {
        byte[] mine = {(byte) (rank == 0 ? 200 : 100)};
        byte[] got = new byte[1];
        world.allReduce(mine, got, 1, MPI.BYTE, MPI.MAX);
        assertThat(got).containsExactly(200);
        world.iAllReduce(mine, got, 1, MPI.BYTE, MPI.MIN).waitFor();
        assertThat(got).containsExactly(100);
        world.Allreduce(mine, 0, got, 0, 1, MPI.BYTE, MPI.MAX);
        assertThat(got).containsExactly(100);
        ByteBuffer cell = MPI.newByteBuffer(1);
        Win window = new Win(cell, 1, 1, MPI.INFO_NULL, world);
        window.fence(0);
        window.accumulate(mine, 1, MPI.BYTE, 1, 0, 1, MPI.BYTE, MPI.MAX);
        window.fence(0);
        assertThat(cell.get(0)).isEqualTo((byte) (rank == 1 ? 200 : 0));
        window.free();
    }

    private void everyExtentIsPadded() {
        byte[] records = new byte[48];
        records[24] = 1;
        byte[] packed = new byte[32];
        assertThat(world.pack(records, 2, Datatype.createHVector(2, 1, 12, MPI.DOUBLE), packed, 0))
                .isEqualTo(32);
        assertThat(packed[16]).isEqualTo((byte) 1);
        assertThat(Datatype.createHIndexed(new int[] {1, 1}, new int[] {0, 6}, MPI.INT)
                        .getExtent())
                .isEqualTo(3);
    }

    /** Classes that were compiled against MPJ Express hold these numbers. */
    private void comparisons() {
        Intracomm reversed = world.split(0, -rank);
        assertThat(new int[] {
                    Comm.Compare(world, world),
                    Comm.Compare(world, reversed),
                    Comm.Compare(world, MPI.COMM_SELF),
                    Comm.Compare(world, MPI.COMM_WORLD),
                    Group.Compare(world.group, reversed.group)
                })
                .containsExactly(0, 1, 2, 3, 1);
    }

    private void foreignBytesMoveOnlyAmongTheirLike() {
        ByteBuffer got = foreign(0, 0, 0, 0);
        world.sendRecv(foreign(rank), 1, MPI.INT, next, 0, got, 1, MPI.INT, previous, 0);
        assertThat(got.getInt(0)).isEqualTo(previous);
        world.allGather(foreign(rank), 1, MPI.INT, got, 1, MPI.INT);
        assertThat(got).isEqualTo(foreign(0, 1, 2, 3));

        world.send(foreign(7), 1, MPI.INT, next, 0);
        refused(MPI.ERR_BUFFER, ORDER, () -> world.recv(new int[1], 1, MPI.INT, previous, 0));
        world.send(new char[] {'a'}, 1, MPI.CHAR, next, 0);
        refused(MPI.ERR_BUFFER, ORDER, () -> world.recv(got, 1, MPI.CHAR, previous, 0));
        refused(MPI.ERR_BUFFER, ORDER, () -> world.bcast(rank == 2 ? got : new int[1], 1, MPI.INT, 0));
        refused(MPI.ERR_BUFFER, ORDER, () -> world.allGather(got, 1, MPI.INT, new int[4], 1, MPI.INT));
    }

    private void foreignBytesAreNotNumbers() {
        ByteBuffer bits = foreign(1 << (9 * rank));
        refused(MPI.ERR_BUFFER, ORDER, () -> world.allReduce(bits, 1, MPI.INT, MPI.SUM));
        refused(MPI.ERR_BUFFER, ORDER, () -> world.reduceScatterBlock(foreign(0, 0, 0, 0), 1, MPI.INT, MPI.MAX));
        refused(MPI.ERR_BUFFER, ORDER, () -> Comm.reduceLocal(foreign(1), bits, 1, MPI.INT, MPI.LAND));
        world.allReduce(bits, 1, MPI.INT, MPI.BOR);
        assertThat(bits.getInt(0)).isEqualTo(1 | 1 << 9 | 1 << 18 | 1 << 27);

        // A typed buffer holds numbers in its own order, whatever that is.
        IntBuffer numbers = foreign(200).asIntBuffer();
        int[] sum = new int[1];
        world.allReduce(numbers, sum, 1, MPI.INT, MPI.SUM);
        assertThat(sum).containsExactly(800);
    }

    /** Rank 0 against the other three, of which rank 2 has a color that rank 0 lacks. */
    private void anIntercommunicatorSplits() {
        boolean alone = rank == 0;
        Intercomm whole = world.createIntercomm(world.split(alone ? 0 : 1, rank), 0, alone ? 1 : 0, 9);
        Intercomm part = whole.split(rank == 2 ? 1 : 0, -rank);
        assertThat(part.isNull()).isEqualTo(rank == 2);
        if (rank != 2) {
            int[] others = new int[part.getRemoteSize()];
            part.allGather(new int[] {rank}, 1, MPI.INT, others, 1, MPI.INT);
            assertThat(others).containsExactly(alone ? new int[] {3, 1} : new int[] {0});
        }
        assertThat(whole.Split(alone ? -1 : 0, 0)).isNull();
    }

    /** Each rank's index is its value's last digit, so a pair that was torn would show. */
    private void paddedPairsAccumulateAtomically() {
        ByteBuffer least = MPI.newByteBuffer(32).putDouble(0, 1e9).putDouble(16, 1e9);
        Win window = new Win(least, 32, 16, MPI.INFO_NULL, world);
        ByteBuffer pair = MPI.newByteBuffer(16);
        ByteBuffer old = MPI.newByteBuffer(16);
        Consumer<Integer> offer = value -> pair.putDouble(0, value).putInt(8, value % 10);
        window.lockAll(0);
        for (int tens = 30; tens > 0; tens--) {
            offer.accept(10 * tens + rank);
            window.getAccumulate(pair, 1, MPI.DOUBLE_INT, old, 1, MPI.DOUBLE_INT, 0, 0, 1, MPI.DOUBLE_INT, MPI.MINLOC);
            window.flush(0);
            assertThat(old.getInt(8)).isEqualTo((int) old.getDouble(0) % 10);
        }
        window.unlockAll();
        window.fence(0);
        offer.accept(49 - rank);
        window.accumulate(pair, 1, MPI.DOUBLE_INT, 0, 1, 1, MPI.DOUBLE_INT, MPI.MINLOC);
        window.fence(0);
        if (rank == 0) {
            assertThat(new double[] {least.getDouble(0), least.getInt(8), least.getDouble(16), least.getInt(24)})
                    .containsExactly(10, 0, 46, 6);
        }
        window.free();
    }

    /** Neither ends the job, though the second is never matched. */
    private void aCancelledRequestMayBeFreed() {
        Request cancelled = world.iRecv(new int[1], 1, MPI.INT, previous, 77);
        cancelled.cancel();
        cancelled.free();
        world.iRecv(new int[1], 1, MPI.INT, previous, 78).free();
    }
}
