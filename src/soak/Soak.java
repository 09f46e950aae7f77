import static dev.reprise.api.Datatype.LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.reprise.api.Blocks;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Grid;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import dev.reprise.api.Region;
import dev.reprise.api.Request;
import dev.reprise.api.Shuffled;
import dev.reprise.api.View;
import dev.reprise.api.Window;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.LongBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;

/**
 * Uses every part of Reprise in a loop, as a careless program would: with fresh buffers, and messages that arrive
 * early. It fails on a wrong result, and if resident memory ends more than 10% above that of the run's third tenth.
 */
public final class Soak {
    private static final int TENTHS = 10;
    private static final int BASELINE_TENTH = 2;
    private static final double MOST_GROWTH = 1.1;
    private static final int[] COUNTS = {1, 100, 4000, 40_000, 200_000};
    private static final int ROWS = 512;
    private static final int COLUMNS = 64;

    private final Communicator world = MPI.COMM_WORLD.getCommunicator();
    private final int size = world.size();
    private final int next = (world.rank() + 1) % size;
    private final int previous = (world.rank() + size - 1) % size;

    /** All ranks draw the same numbers, so they agree on each size. */
    private final Random common = new Random(1);

    private long round;

    private Soak() {}

    /** Takes the length of the run in seconds. */
    public static void main(String[] args) throws IOException {
        if (args.length != 1 || !args[0].matches("[1-9]\\d{0,7}")) {
            throw new IllegalArgumentException("give the length in seconds, not " + Arrays.toString(args));
        }
        MPI.Init(args);
        boolean level = new Soak().run(Long.parseLong(args[0]) * 1_000_000_000 / TENTHS);
        MPI.Finalize();
        System.exit(level ? 0 : 1);
    }

    /** Returns whether the memory of every rank stayed level. */
    private boolean run(long tenthNanos) throws IOException {
        long[] peaks = new long[TENTHS];
        long began = System.nanoTime();
        for (int tenth = 0; tenth < TENTHS; tenth++) {
            do {
                round++;
                burst();
                messagesOfAnyLength();
                calls();
                views();
                windows();
                mpi();
                peaks[tenth] = Math.max(peaks[tenth], residentKib());
            } while (world.allreduce(System.nanoTime() - began, Op.MAX) < (tenth + 1) * tenthNanos);
            System.out.printf(
                    "rank %d, tenth %d: %d MiB after %d rounds%n", world.rank(), tenth + 1, peaks[tenth] >> 10, round);
        }
        double growth = (double) peaks[TENTHS - 1] / peaks[BASELINE_TENTH];
        System.out.printf(
                "rank %d %s: %+.1f%% since the third tenth%n",
                world.rank(), growth > MOST_GROWTH ? "has grown" : "is level", 100 * (growth - 1));
        return world.allreduce(growth, Op.MAX) <= MOST_GROWTH;
    }

    /** The barrier makes the messages arrive before their receives. */
    private void burst() {
        long[] sent = filled(1 + common.nextInt(4000));
        List<Request<?>> sends = new ArrayList<>();
        for (int tag = 0; tag < 100; tag++) {
            sends.add(world.isend(sent, next, tag));
        }
        world.barrier();
        for (int tag = 0; tag < 100; tag++) {
            long[] got = new long[sent.length];
            world.receive(got, tag % 2 == 0 ? previous : Communicator.ANY_SOURCE, tag);
            check("a burst", MemorySegment.ofArray(got), got.length, valueOf(previous));
        }
        Request.awaitAll(sends);
    }

    private void messagesOfAnyLength() {
        for (int count : COUNTS) {
            Request<?> send = world.isend(allocated(count), LONG, next, 0);
            check("a message", world.receive(LONG, previous, 0).data(), count, valueOf(previous));
            send.await();
        }
    }

    private void calls() {
        int count = anyCount();
        try (Communicator own = world.idup().await()) {
            long[] values = filled(count);
            own.run(Collective.allreduce(values, Op.SUM));
            check("a blocking sum", MemorySegment.ofArray(values), count, sum());

            MemorySegment result = own.allocate(LONG, count);
            try (Plan plan = own.init(Collective.allreduce(allocated(count), result, LONG, Op.SUM))) {
                plan.run();
            }
            check("a planned sum", result, count, sum());

            long[] counts = new long[size];
            counts[next] = count;
            Shuffled shuffled = own.shuffle(allocated(count), Blocks.packed(counts), LONG);
            check("a shuffle", shuffled.data(), count, valueOf(previous));
        }
    }

    private void views() {
        Request<?> send = world.isend(strided(), next, 0);
        MemorySegment packed = MemorySegment.ofArray(new long[ROWS * COLUMNS]);
        world.ireceive(View.of(packed, LONG, ROWS, COLUMNS).transpose(1, 0), previous, 0)
                .await();
        send.await();
        check("a view", packed, ROWS * COLUMNS, valueOf(previous));

        MemorySegment field = allocated(ROWS * COLUMNS);
        world.run(Grid.of(world, new int[] {size, 1}, true, true).halo(View.of(field, LONG, ROWS, COLUMNS), 1, false));
        check("a halo", field.asSlice(Long.BYTES, (COLUMNS - 2) * Long.BYTES), COLUMNS - 2, valueOf(previous));
    }

    private void windows() {
        int count = ROWS * COLUMNS;
        MemorySegment exposed =
                common.nextBoolean() ? world.allocate(LONG, count) : MemorySegment.ofArray(new long[count]);
        try (Window window = world.icreateWindow().await()) {
            Region target = window.iexchange(window.attach(exposed)).await().get(next);
            View source = strided();
            MemorySegment back = MemorySegment.ofArray(new long[count]);
            window.lockAll();
            for (int i = 0; i < 4; i++) {
                window.put(source, target, 0);
                window.flush(next);
            }
            window.accumulate(allocated(count), target, 0, LONG, Op.SUM);
            window.flush(next);
            window.get(back, target, 0);
            window.unlockAll();
            world.barrier();
            check("a get", back, count, 2 * valueOf(world.rank()));
            check("a put and an accumulate", exposed, count, 2 * valueOf(previous));
        }
    }

    private void mpi() {
        Intracomm own = MPI.COMM_WORLD.dup();
        int count = anyCount();
        LongBuffer sent = MPI.newLongBuffer(count).put(0, filled(count));
        LongBuffer got = MPI.newLongBuffer(count);
        mpi.Request.waitAll(new mpi.Request[] {
            own.iSend(sent, count, MPI.LONG, next, 0), own.iRecv(got, count, MPI.LONG, previous, 0)
        });
        check("an MPI message", MemorySegment.ofBuffer(got), count, valueOf(previous));
        own.allReduce(sent, got, count, MPI.LONG, MPI.SUM);
        check("an MPI sum", MemorySegment.ofBuffer(got), count, sum());

        Datatype columns = Datatype.createVector(ROWS, COLUMNS, 2 * COLUMNS, MPI.LONG);
        columns.commit();
        long[] matrix = new long[2 * ROWS * COLUMNS];
        own.sendRecv(filled(matrix.length), 1, columns, next, 1, matrix, 1, columns, previous, 1);
        for (int i = 0; i < matrix.length; i++) {
            expect("an MPI vector", i, matrix[i], i / COLUMNS % 2 == 0 ? valueOf(previous) : 0);
        }
        columns.free();

        Object[] objects = new Object[1];
        own.Sendrecv(new Object[] {filled(count)}, 0, 1, MPI.OBJECT, next, 2, objects, 0, 1, MPI.OBJECT, previous, 2);
        check("an MPI object", MemorySegment.ofArray((long[]) objects[0]), count, valueOf(previous));
        own.free();
    }

    private int anyCount() {
        return COUNTS[common.nextInt(COUNTS.length)];
    }

    /** What a rank sends in this round. */
    private long valueOf(int rank) {
        return round * size + rank;
    }

    private long sum() {
        return LongStream.range(0, size).map(rank -> valueOf((int) rank)).sum();
    }

    private long[] filled(int count) {
        long[] values = new long[count];
        Arrays.fill(values, valueOf(world.rank()));
        return values;
    }

    private MemorySegment allocated(int count) {
        return world.allocate(LONG, count).copyFrom(MemorySegment.ofArray(filled(count)));
    }

    private View strided() {
        return View.of(allocated(2 * ROWS * COLUMNS), LONG, ROWS, 2 * COLUMNS).slice(1, 0, COLUMNS);
    }

    private void check(String what, MemorySegment got, int count, long wanted) {
        expect("the length of " + what, 0, got.byteSize() / Long.BYTES, count);
        for (int i = 0; i < count; i++) {
            expect(what, i, got.getAtIndex(JAVA_LONG, i), wanted);
        }
    }

    private void expect(String what, int index, long got, long wanted) {
        if (got != wanted) {
            throw new IllegalStateException(
                    "in round %d, %s has %d at %d, and not %d".formatted(round, what, got, index, wanted));
        }
    }

    private static long residentKib() throws IOException {
        return Long.parseLong(
                Files.readString(Path.of("/proc/self/status")).replaceAll("(?s).*VmRSS:\\s*(\\d+).*", "$1"));
    }
}
