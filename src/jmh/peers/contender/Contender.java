import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.reprise.Reprise;
import dev.reprise.api.Communicator;
import dev.reprise.api.Op;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import mpi.MPI;

/**
 * One rank of Reprise as a contender. It runs the batches that {@code compare} asks for; README.md has the protocol.
 * usage: Contender FOLDER plan|call|mpi[-array]
 */
public final class Contender {
    private static final VarHandle LINE = JAVA_LONG.varHandle();
    private static final int TRIPS = 300;

    private final Communicator world;
    private final MemorySegment line;
    private long turn;

    private Contender(Communicator world, Path folder) throws IOException {
        this.world = world;
        try (FileChannel file = FileChannel.open(folder.resolve("line"), READ, WRITE)) {
            line = file.map(FileChannel.MapMode.READ_WRITE, 0, 64, Arena.global());
        }
    }

    /** Nanoseconds for a cache line to cross between the two ranks' cores, just now. */
    private double hop() {
        trips(50);
        long begin = System.nanoTime();
        trips(TRIPS);
        return (System.nanoTime() - begin) / 2.0 / TRIPS;
    }

    private void trips(int trips) {
        long mine = turn + world.rank();
        for (int trip = 0; trip < trips; trip++, mine += 2) {
            while ((long) LINE.getAcquire(line, 0L) != mine) {}
            LINE.setRelease(line, 0L, mine + 1);
        }
        turn += 2L * trips;
    }

    /** Mean seconds for a call, on the slower rank. The input is rewritten, untimed, before each. */
    private double batch(Work work, long calls) {
        long spent = 0;
        for (long n = 0; n < calls; n++) {
            work.prepare();
            if (work.pattern.isOneWay()) {
                world.barrier();
            }
            long begin = System.nanoTime();
            work.call();
            spent += System.nanoTime() - begin;
        }
        return world.allreduce(spent / 1e9 / calls, Op.MAX);
    }

    private void serve(Path folder, String style) throws IOException {
        for (int i = 0; i < 3000; i++) {
            hop();
        }
        try (BufferedReader orders = Files.newBufferedReader(folder.resolve("orders" + world.rank()));
                PrintStream replies = new PrintStream(Files.newOutputStream(folder.resolve("replies"), WRITE), true)) {
            replies.print(ProcessHandle.current().pid() + "\n");
            Work work = null;
            for (String[] order; !(order = orders.readLine().split(" "))[3].equals("0"); ) {
                Pattern pattern =
                        Pattern.valueOf(order[0].toUpperCase(Locale.ROOT).replace('-', '_'));
                int count = Integer.parseInt(order[2]) / 8;
                if (work == null || work.pattern != pattern || work.count != count) {
                    if (work != null) {
                        work.close();
                    }
                    work = open(style, pattern, count);
                    world.barrier();
                }
                batch(work, 1);
                double before = hop();
                double seconds = batch(work, Long.parseLong(order[3]));
                double after = hop();
                work.check();
                world.barrier();
                if (world.rank() == 0) {
                    replies.print(seconds + " " + before + " " + after + "\n");
                }
            }
            if (work != null) {
                work.close();
            }
        }
    }

    private Work open(String style, Pattern pattern, int count) {
        boolean arrays = style.endsWith("-array");
        return style.startsWith("mpi")
                ? new MpiWork(pattern, count, arrays)
                : new RepriseWork(world, pattern, count, arrays, style.startsWith("plan"));
    }

    public static void main(String[] args) throws IOException {
        Path folder = Path.of(args[0]);
        if (args[1].startsWith("mpi")) {
            MPI.Init(args);
            new Contender(MPI.COMM_WORLD.getCommunicator(), folder).serve(folder, args[1]);
            MPI.Finalize();
        } else {
            try (Reprise reprise = Reprise.join()) {
                new Contender(reprise.world(), folder).serve(folder, args[1]);
            }
        }
    }
}
