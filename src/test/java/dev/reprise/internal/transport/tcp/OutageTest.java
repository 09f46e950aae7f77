package dev.reprise.internal.transport.tcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.reprise.Reprise;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import dev.reprise.testing.LongBuffers;
import dev.reprise.testing.TwoHosts;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Real processes on two hosts, whose cable is pulled and put back. */
@Tag("heavy")
@Timeout(240)
class OutageTest {
    /** Long enough for the ranks to doubt their connection, and for their first dials to fail. */
    private static final Duration OUTAGE = Duration.ofSeconds(8);

    @Test
    void aJobGoesOnAfterAnOutageThatIsShorterThanTheHeartbeatTimeout(@TempDir Path folder) throws Exception {
        Path output = folder.resolve("output");
        Path stop = folder.resolve("stop");
        try (TwoHosts hosts = TwoHosts.make()) {
            List<Process> ranks = new ArrayList<>();
            for (int rank = 0; rank < 2; rank++) {
                ranks.add(hosts.start(hosts.rank(rank, 2, Program.class, stop.toString())
                        .redirectOutput(ProcessBuilder.Redirect.appendTo(output.toFile()))));
            }
            await().atMost(Duration.ofMinutes(2))
                    .until(() -> Files.readString(output).contains("at work"));

            hosts.cut();
            await().during(OUTAGE)
                    .atMost(OUTAGE.multipliedBy(2))
                    .until(() -> ranks.stream().allMatch(Process::isAlive));
            List<String> mend = List.of("ip", "link", "set", TwoHosts.INTERFACE, "up");
            assertThat(hosts.start(new ProcessBuilder(hosts.inside(1, mend))).waitFor())
                    .isZero();
            Files.createFile(stop);

            for (Process rank : ranks) {
                assertThat(rank.waitFor()).as(Files.readString(output)).isZero();
            }
        }
    }

    /** One rank. It sums until the file that its argument names exists. */
    static final class Program {
        private Program() {}

        public static void main(String[] arguments) {
            try (Reprise reprise = Reprise.join()) {
                Communicator world = reprise.world();
                MemorySegment data = world.allocate(Datatype.LONG, 200_000);
                Plan sum = world.init(LongBuffers.sum(data, data));
                for (long step = 1;
                        world.allreduce(Files.exists(Path.of(arguments[0])) ? 1L : 0L, Op.SUM) == 0;
                        step++) {
                    LongBuffers.fill(data, step);
                    sum.run();
                    LongBuffers.assertAll(data, 2 * step);
                    if (step == 3) {
                        System.out.println("at work");
                    }
                }
            }
        }
    }
}
