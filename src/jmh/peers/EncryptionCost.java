import dev.reprise.Reprise;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import dev.reprise.api.Settings;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * Times an allreduce between ranks that count as on different hosts, with and without encryption in turn. The second
 * join shows what TLS adds to a cold JVM. usage: bin/reprise run -n 2 EncryptionCost.java
 */
public final class EncryptionCost {
    private static final int ROUNDS = 40;

    public static void main(String[] args) {
        try (Reprise clear = join("off");
                Reprise encrypted = join("on")) {
            for (int bytes : new int[] {8, 64 << 10, 4 << 20}) {
                Plan[] plans = {plan(clear.world(), bytes), plan(encrypted.world(), bytes)};
                int replays = Math.clamp((32 << 20) / bytes, 1, 2000);
                double[][] micros = new double[plans.length][ROUNDS];
                for (int round = 0; round < ROUNDS; round++) {
                    for (int i = 0; i < plans.length; i++) {
                        long begin = System.nanoTime();
                        for (int replay = 0; replay < replays; replay++) {
                            plans[i].run();
                        }
                        micros[i][round] = (System.nanoTime() - begin) / 1e3 / replays;
                    }
                }
                double off = median(micros[0]);
                double on = median(micros[1]);
                print(clear, "%d bytes: off %.1f us, on %.1f us, %.2f times".formatted(bytes, off, on, on / off));
            }
        }
    }

    private static Reprise join(String encryption) {
        long begin = System.nanoTime();
        Reprise reprise = Reprise.join(
                Settings.defaults().with("host", System.getenv("REPRISE_RANK")).with("encryption", encryption));
        reprise.world().barrier();
        print(
                reprise,
                "join and first barrier, %s: %d ms".formatted(encryption, (System.nanoTime() - begin) / 1_000_000));
        return reprise;
    }

    private static Plan plan(Communicator world, int bytes) {
        MemorySegment data = world.allocate(Datatype.DOUBLE, bytes / Double.BYTES);
        return world.init(Collective.allreduce(data, data, Datatype.DOUBLE, Op.SUM));
    }

    /** Of the later half, when the JIT is done. */
    private static double median(double[] times) {
        return Arrays.stream(times).skip(ROUNDS / 2).sorted().toArray()[ROUNDS / 4];
    }

    private static void print(Reprise reprise, String line) {
        if (reprise.world().rank() == 0) {
            System.out.println(line);
        }
    }
}
