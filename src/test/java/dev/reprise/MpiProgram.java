package dev.reprise;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.io.Serializable;
import java.nio.IntBuffer;
import java.util.Arrays;
import mpi.CartComm;
import mpi.Datatype;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;
import mpi.UserFunction;
import mpi.Win;

/** Checks the mpi package on four ranks. Its state is static, so {@link MpiTest} runs this as processes. */
public final class MpiProgram {
    private final Intracomm world = MPI.COMM_WORLD;
    private final int rank = world.getRank();
    private final int next = (rank + 1) % 4;
    private final int previous = (rank + 3) % 4;

    private record Note(String text) implements Serializable {}

    public static void main(String[] args) {
        refused(MPI.ERR_OTHER, "before MPI.Init", MPI.COMM_WORLD::getRank);
        MPI.Init(args);
        new MpiDialectChecks().run();
        MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
        MpiProgram program = new MpiProgram();
        program.offsetsAndObjects();
        program.aColumnArrivesPacked();
        program.aColumnTakesOnlyWhatWasSent();
        program.waitAnyGoesOnFromItsLastFind();

        program.reductions();
        program.aPersistentSumReadsItsArrayAtEachStart();
        program.intercommunicator();
        program.neighbours();
        program.persistentNeighboursStartInAnyOrder();
        program.aNonblockingCollectiveOfObjectsDoesNotWait();
        program.windows();
        program.badArguments();
        MPI.Finalize();
        refused(MPI.ERR_OTHER, "after MPI.Finalize", MPI.COMM_WORLD::getRank);
        System.out.println("checked");
    }

    static void refused(int errorClass, String cause, Runnable call) {
        assertThatExceptionOfType(MPIException.class)
                .isThrownBy(call::run)
                .withMessageContaining(cause)
                .returns(errorClass, MPIException::getErrorClass);
    }

    private void offsetsAndObjects() {
        Object[] got = new Object[4];
        Request sent = world.Isend(new Object[] {"skipped", new Note("of " + rank), null}, 1, 2, MPI.OBJECT, next, 5);
        Status status = world.Recv(got, 1, 3, MPI.OBJECT, MPI.ANY_SOURCE, MPI.ANY_TAG);
        sent.Wait();
        assertThat(got).containsExactly(null, new Note("of " + previous), null, null);
        assertThat(new int[] {status.source, status.tag, status.Get_count(MPI.OBJECT)})
                .containsExactly(previous, 5, 2);
    }

    private void aColumnArrivesPacked() {
        Datatype column = Datatype.createVector(3, 1, 2, MPI.INT);
        column.commit();
        int[] got = new int[3];
        world.sendRecv(new int[] {rank, -1, 10, -1, 20}, 1, column, next, 0, got, 3, MPI.INT, previous, 0);
        assertThat(got).containsExactly(previous, 10, 20);
        assertThat(column.getSize()).isEqualTo(3);
    }

    /** The second receive uses the first one's memory again, and the first one's values must not show. */
    private void aColumnTakesOnlyWhatWasSent() {
        Datatype column = Datatype.createVector(3, 1, 2, MPI.INT);
        int[] got = new int[5];
        world.sendRecv(new int[] {1, 2, 3}, 3, MPI.INT, next, 0, got, 1, column, previous, 0);
        assertThat(got).containsExactly(1, 0, 2, 0, 3);
        int[] fewer = new int[5];
        world.send(new int[] {4, 5}, 2, MPI.INT, next, 0);
        assertThat(world.recv(fewer, 1, column, previous, 0).getCount(MPI.INT)).isEqualTo(2);
        assertThat(fewer).containsExactly(4, 0, 5, 0, 0);
        world.send(new int[4], 4, MPI.INT, next, 0);
        refused(MPI.ERR_TRUNCATE, "room", () -> world.recv(got, 1, column, previous, 0));
        assertThat(world.recv(got, 1, column, MPI.PROC_NULL, 0).getSource()).isEqualTo(MPI.PROC_NULL);
        assertThat(got).containsExactly(1, 0, 2, 0, 3);
    }

    /** A search from the start would pass all that it has taken, and here would find index 0 again and again. */
    private void waitAnyGoesOnFromItsLastFind() {
        Request[] requests = new Request[1000];
        Arrays.setAll(requests, _ -> world.iRecv(new int[1], 1, MPI.INT, MPI.PROC_NULL, 0));
        for (int i = 0; i < requests.length; i++) {
            assertThat(Request.waitAny(requests)).isEqualTo(i);
            requests[0] = world.iRecv(new int[1], 1, MPI.INT, MPI.PROC_NULL, 0);
        }
        assertThat(Request.waitAny(requests)).isZero();
        requests[0] = world.iRecv(new int[1], 1, MPI.INT, MPI.PROC_NULL, 0);
        assertThat(Request.waitAny(requests)).isZero();
        assertThat(Request.waitAny(requests)).isEqualTo(MPI.UNDEFINED);
    }

    private void reductions() {
        int[] least = new int[2];
        world.Allreduce(new int[] {Math.abs(2 * rank - 3), rank}, 0, least, 0, 1, MPI.INT2, MPI.MINLOC);
        assertThat(least).containsExactly(1, 1);
        assertThat(new int[] {MPI.INT2.getExtent(), MPI.INT2.Extent()}).containsExactly(8, 2);

        Op digits = new Op(
                new UserFunction() {
                    @Override
                    public void call(Object in, Object inOut, int count, Datatype type) {
                        long[] right = (long[]) inOut;
                        right[0] = Long.parseLong("" + ((long[]) in)[0] + right[0]);
                    }
                },
                false);
        long[] joined = {rank + 1};
        world.allReduce(joined, 1, MPI.LONG, digits);
        assertThat(joined).containsExactly(1234);
    }

    private void aPersistentSumReadsItsArrayAtEachStart() {
        double[] mine = new double[1];
        double[] sum = new double[1];
        Prequest plan = world.allReduceInit(mine, sum, 1, MPI.DOUBLE, MPI.SUM);
        for (int step = 1; step <= 3; step++) {
            mine[0] = step * rank;
            plan.start();
            plan.waitFor();
            assertThat(sum).containsExactly(6.0 * step);
        }
        plan.free();
    }

    /** Rank 0 against the other three. */
    private void intercommunicator() {
        boolean alone = rank == 0;
        Intercomm inter = world.createIntercomm(world.split(alone ? 0 : 1, rank), 0, alone ? 1 : 0, 9);
        int[] sum = new int[1];
        inter.allReduce(new int[] {rank + 1}, sum, 1, MPI.INT, MPI.SUM);
        assertThat(sum).containsExactly(alone ? 9 : 1);
        int[] others = new int[inter.getRemoteSize()];
        inter.allGather(new int[] {rank}, 1, MPI.INT, others, 1, MPI.INT);
        assertThat(others).containsExactly(alone ? new int[] {1, 2, 3} : new int[] {0});
        int[] value = {rank};
        inter.bcast(value, 1, MPI.INT, alone ? 1 : rank == 2 ? MPI.ROOT : MPI.PROC_NULL);
        assertThat(value).containsExactly(alone ? 2 : rank);
        assertThat(inter.merge(alone).getRank()).isEqualTo(previous);
    }

    /** In a periodic dimension of two ranks, both neighbours are the same. */
    private void neighbours() {
        CartComm grid = world.createCart(new int[] {2, 2}, new boolean[] {true, false}, false);
        int[] got = new int[4];
        Arrays.fill(got, -1);
        int base = 10 * rank;
        grid.neighborAllToAll(new int[] {base, base + 1, base + 2, base + 3}, 1, MPI.INT, got, 1, MPI.INT);
        int across = 10 * (rank ^ 2);
        int beside = 10 * (rank ^ 1);
        boolean left = rank % 2 == 0;
        assertThat(got).containsExactly(across + 1, across, left ? -1 : beside + 3, left ? beside + 2 : -1);
    }

    private void persistentNeighboursStartInAnyOrder() {
        CartComm original = world.createCart(new int[] {4}, new boolean[] {true}, false);
        CartComm ring = original.dup();
        original.free();
        int[][] got = new int[2][2];
        Prequest[] plans = new Prequest[2];
        Arrays.setAll(plans, i -> ring.neighborAllGatherInit(new int[] {i}, 1, MPI.INT, got[i], 1, MPI.INT));
        plans[rank % 2].start();
        plans[1 - rank % 2].start();
        Request.waitAll(plans);
        assertThat(got).isDeepEqualTo(new int[][] {{0, 0}, {1, 1}});
    }

    private void aNonblockingCollectiveOfObjectsDoesNotWait() {
        Intracomm fresh = world.split(0, rank);
        Object[] text = {rank == 0 ? "text" : null};
        if (rank == 1) {
            fresh.recv(null, 0, MPI.INT, 0, 0);
        }
        Request broadcast = fresh.iBcast(text, 1, MPI.OBJECT, 0);
        if (rank == 0) {
            fresh.bSend(null, 0, MPI.INT, 1, 0);
        }
        broadcast.waitFor();
        assertThat(text).containsExactly("text");
    }

    private void windows() {
        IntBuffer cell = MPI.newIntBuffer(1);
        Win counter = new Win(cell, 1, 1, MPI.INFO_NULL, world);
        counter.setErrhandler(MPI.ERRORS_RETURN);
        counter.fence(0);
        counter.accumulate(MPI.newIntBuffer(1).put(0, rank), 1, MPI.INT, 0, 0, 1, MPI.INT, MPI.SUM);
        counter.fence(0);
        assertThat(cell.get(0)).isEqualTo(rank == 0 ? 6 : 0);
        int[] spaced = {-1, -1, -1};
        Datatype second = Datatype.createIndexed(new int[] {1, 0}, new int[] {1, 0}, MPI.INT);
        refused(MPI.ERR_DISP, "outside", () -> counter.get(spaced, 1, second, 0, 5, 1, MPI.INT));
        counter.rGet(spaced, 1, second, 0, 0, 1, MPI.INT).waitFor();
        assertThat(spaced).containsExactly(-1, 6, -1);
        counter.fence(0);
        counter.free();

        Win dynamic = new Win(MPI.INFO_NULL, world);
        IntBuffer attached = MPI.newIntBuffer(1).put(0, 100 + rank);
        dynamic.attach(attached, 1);
        int[] places = new int[4];
        world.allGather(new int[] {dynamic.getDisplacement(attached)}, 1, MPI.INT, places, 1, MPI.INT);
        dynamic.lock(MPI.LOCK_SHARED, next, 0);
        dynamic.get(cell, 1, MPI.INT, next, places[next], 1, MPI.INT);
        dynamic.unlock(next);
        assertThat(cell.get(0)).isEqualTo(100 + next);
        dynamic.free();
    }

    private void badArguments() {
        int[] two = new int[2];
        refused(MPI.ERR_RANK, "rank 4", () -> world.send(two, 1, MPI.INT, 4, 0));
        refused(MPI.ERR_COUNT, "-1", () -> world.send(two, -1, MPI.INT, 0, 0));
        refused(MPI.ERR_TAG, "-7", () -> world.send(two, 1, MPI.INT, 0, -7));
        refused(MPI.ERR_TYPE, "int[]", () -> world.send(two, 1, MPI.DOUBLE, 0, 0));
        refused(MPI.ERR_BUFFER, "buffer of 2", () -> world.Send(two, 1, 2, MPI.INT, 0, 0));
        refused(MPI.ERR_OP, "predefined", MPI.SUM::free);
        refused(MPI.ERR_ROOT, "root 9", () -> world.bcast(two, 1, MPI.INT, 9));
        refused(MPI.ERR_UNSUPPORTED_OPERATION, "support", Intracomm::openPort);
        Request sent = world.iSend(two, 2, MPI.INT, next, 0);
        refused(MPI.ERR_TRUNCATE, "8", () -> world.recv(new int[1], 1, MPI.INT, previous, 0));
        world.barrier();
        sent.free();
    }
}
