package mpi;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import dev.reprise.Reprise;
import dev.reprise.api.Communicator;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** This process's part in the job, from {@code Init} to {@code Finalize}. */
final class Job {
    private static volatile @Nullable Reprise reprise;
    private static volatile @Nullable Thread mainThread;
    private static volatile ClassLoader programLoader = ClassLoader.getSystemClassLoader();
    private static volatile boolean leaving;
    private static volatile boolean finalized;

    /** Whether mpjrun.sh has put three arguments before the program's. */
    static volatile boolean launchedAsMpj;

    private Job() {}

    /** Joins, unless a launcher of ours has. */
    static synchronized Communicator join() {
        Reprise joined = reprise;
        if (joined == null) {
            joined = MPIException.translate(Reprise::join);
            reprise = joined;
            if (launchedAsMpj) {
                Runtime.getRuntime().addShutdownHook(new Thread(Job::leave, "reprise-leave"));
            }
        }
        return joined.world();
    }

    static synchronized void init(Class<?> caller) {
        if (mainThread != null) {
            if (!finalized || !launchedAsMpj) {
                throw MPIException.of(
                        MPI.ERR_OTHER, "MPI.Init may be called only once, or under mpjrun.sh once after each Finalize");
            }
            leaving = false;
            finalized = false;
            return;
        }
        Communicator world = join();
        MPI.COMM_WORLD.bind(world);
        MPI.COMM_SELF.bind(world.isubgroup(new int[] {world.rank()}, 0).await());
        programLoader = Objects.requireNonNullElse(caller.getClassLoader(), programLoader);
        mainThread = Thread.currentThread();
    }

    /**
     * After the barrier every rank has received all that it will, so what is still pending can go. MPJ Express's
     * programs may call {@code Init} again or never come here, so they leave the job only when they end.
     */
    static synchronized void finish() {
        leaving = true;
        if ((launchedAsMpj || sharesJvm()) && isExiting()) {
            // The program calls this from a shutdown hook, so the rank is leaving already, and so are its peers.
            finalized = true;
            return;
        }
        MPI.COMM_WORLD.Barrier();
        FreedRequests.settleAll();
        finalized = true;
        if (!launchedAsMpj) {
            leave();
        }
    }

    private static void leave() {
        leaving = true;
        requireNonNull(reprise).close();
    }

    static boolean isInitialized() {
        return mainThread != null;
    }

    /** Whether {@code Finalize} has begun, after which peers may be gone at any moment. */
    static boolean isLeaving() {
        return leaving;
    }

    static boolean isFinalized() {
        return finalized;
    }

    static boolean isRunning() {
        return isInitialized() && !finalized;
    }

    static boolean isMainThread() {
        return Thread.currentThread().equals(mainThread);
    }

    static ClassLoader programLoader() {
        return programLoader;
    }

    static Communicator world() {
        return MPI.COMM_WORLD.getCommunicator();
    }

    /** This rank's number in the world, which it keeps after {@code Finalize}. */
    static int rank() {
        return (isInitialized() ? requireNonNull(reprise).world() : world()).rank();
    }

    /** Ends the job for an error that the program may not catch. */
    static void fail(MPIException error, String deed) {
        System.out.flush();
        System.err.print(Throwables.getStackTraceAsString(error));
        abort(error.getErrorCode(), deed);
    }

    /** Ends this rank at once. Its peers are told that it has failed, and a launcher ends them. */
    static void abort(int errorCode, String deed) {
        System.out.flush();
        System.err.println("rank " + (isInitialized() ? rank() : "?") + " " + deed + " with error code " + errorCode);
        try {
            tellLauncher();
        } catch (IOException e) {
            System.err.println("the launcher cannot be told to end the other ranks: " + e);
        } finally {
            int status = (errorCode & 0xff) == 0 ? 1 : errorCode;
            if (sharesJvm() && !isExiting()) {
                // The launcher hears of an exit, and may know of an earlier cause, which a halt would hide. Inside a
                // shutdown hook an exit would wait for ever.
                Runtime.getRuntime().exit(status);
            }
            Runtime.getRuntime().halt(status);
        }
    }

    /** Whether the JVM runs its shutdown hooks. It says so only by refusing to change them. */
    private static boolean isExiting() {
        try {
            Runtime.getRuntime().removeShutdownHook(Thread.currentThread());
            return false;
        } catch (IllegalStateException exiting) {
            return true;
        }
    }

    /** Ranks that are threads each have a copy of this package, and share the rest of Reprise. */
    private static boolean sharesJvm() {
        return !Objects.equals(Job.class.getClassLoader(), Reprise.class.getClassLoader());
    }

    /** Under {@code reprise run --keep-going}, an exit alone would leave the other ranks running. */
    private static void tellLauncher() throws IOException {
        String file = System.getenv("REPRISE_OUTCOME_FILE");
        String rank = System.getenv("REPRISE_RANK");
        if (file != null && rank != null) {
            // A stream, because a channel would refuse a thread that has been interrupted.
            try (OutputStream out = new FileOutputStream(file, /* append= */ true)) {
                out.write((rank + "\n").getBytes(StandardCharsets.US_ASCII));
            }
        }
    }
}
