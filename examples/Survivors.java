import dev.reprise.Reprise;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Op;
import dev.reprise.api.PeerException;
import dev.reprise.api.Plan;
import java.io.IOException;
import java.io.UncheckedIOException;

/**
 * Integrates 4 / (1 + x^2) from 0 to 1, strip by strip, and loses its last rank on the way.
 *
 * <pre>bin/reprise run -n 4 --keep-going examples/Survivors.java</pre>
 */
public final class Survivors {
    private static final int STRIPS = 100;
    private static final int POINTS_PER_STRIP = 10_000;
    private static final int FATAL_STRIP = 40;

    private final boolean doomed;

    /** The integral over the first so many strips. Survivors may be a strip apart, so all are kept. */
    private final double[] integralUpTo = new double[STRIPS + 1];

    private int strips;

    private Survivors(boolean doomed) {
        this.doomed = doomed;
    }

    public static void main(String[] args) {
        try (Reprise reprise = Reprise.join()) {
            Communicator team = reprise.world();
            Survivors work = new Survivors(team.rank() > 0 && team.rank() == team.size() - 1);
            while (!work.tryFinish(team)) {
                Communicator broken = team;
                team = broken.ishrink().await();
                broken.close();
            }
            double pi = work.integralUpTo[STRIPS];
            if (Math.abs(pi - Math.PI) > 1e-9) {
                throw new AssertionError(pi + " is not pi");
            }
            if (team.rank() == 0) {
                System.out.printf("pi = %.10f, finished by %d ranks%n", pi, team.size());
            }
        }
    }

    private boolean tryFinish(Communicator team) {
        double[] area = new double[1];
        try (Plan sum = team.init(Collective.allreduce(area, Op.SUM).withName("strip"))) {
            for (strips = (int) team.allreduce(strips, Op.MIN); strips < STRIPS; strips++) {
                if (doomed && strips == FATAL_STRIP) {
                    die();
                }
                area[0] = share(strips, team.rank(), team.size());
                sum.run();
                integralUpTo[strips + 1] = integralUpTo[strips] + area[0];
            }
            return true;
        } catch (PeerException e) {
            System.out.println("after " + strips + " strips: " + e.getMessage());
            return false;
        }
    }

    /** As the kernel's out-of-memory killer would have it: with SIGKILL, and no last word. */
    private static void die() {
        try {
            new ProcessBuilder(
                            "sh", "-c", "kill -KILL " + ProcessHandle.current().pid())
                    .start()
                    .onExit()
                    .join();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** One rank's part of a strip, by the midpoint rule. */
    private static double share(int strip, int rank, int ranks) {
        double width = 1.0 / STRIPS / POINTS_PER_STRIP;
        double area = 0;
        for (int point = rank; point < POINTS_PER_STRIP; point += ranks) {
            double x = (strip * POINTS_PER_STRIP + point + 0.5) * width;
            area += 4 / (1 + x * x) * width;
        }
        return area;
    }
}
