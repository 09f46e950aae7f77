package dev.reprise.internal.transport.ucx;

import static dev.reprise.api.Collective.allreduce;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import dev.reprise.api.Datatype;
import dev.reprise.api.Op;
import dev.reprise.api.Plan;
import dev.reprise.api.Sync;
import dev.reprise.testing.Job;
import dev.reprise.testing.Link;
import java.io.File;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Whole ranks over UCX. */
@Timeout(120)
class UcxJobTest {
    @ParameterizedTest
    @EnumSource(names = {"PSCW", "PASSIVE"})
    void smallAndLargeSumsAreRightAndTravelByUcx(Sync sync) {
        Job.of(3).over(Link.UCX).run(world -> {
            for (int count : new int[] {1, 300_001}) {
                MemorySegment sum = world.allocate(Datatype.LONG, count);
                try (Plan plan =
                        world.init(allreduce(sum, sum, Datatype.LONG, Op.SUM).withSync(sync))) {
                    for (int replay = 0; replay < 3; replay++) {
                        long base = replay;
                        MemorySegment.copy(values(count, i -> base + i + world.rank()), 0, sum, JAVA_LONG, 0, count);

                        plan.run();

                        assertThat(Arrays.mismatch(sum.toArray(JAVA_LONG), values(count, i -> 3 * (base + i) + 3)))
                                .isEqualTo(-1);
                    }
                    assertThat(plan.explain()).contains("ucx").doesNotContain("tcp");
                }
            }
        });
    }

    @ParameterizedTest
    @CsvSource({"'shm,ucx', 2, 1, false", "ucx, 1, 1, false", "'tcp,ucx', 2, 1, true", "'shm,ucx', 3, 2, true"})
    void ucxListensOnlyIfAPeerUsesIt(String transports, int ranks, int hosts, boolean used) throws IOException {
        Job job = Job.of(ranks).over(Link.UCX).with("transports", transports).with("encryption", "off");
        IntStream.range(0, ranks).forEach(rank -> job.with(rank, "host", "h" + rank % hosts));
        Set<String> before = listeners();
        job.run(world -> {
            assertThat(world.allreduce(1L, Op.SUM)).isEqualTo(ranks);
            assertThat(world.counters().containsKey("ucx.dropped")).isEqualTo(used);
            // With one rank, tcp is all that is left.
            int ofTcp = used || ranks == 1 ? ranks : 0;
            assertThat(Sets.difference(listeners(), before).size() > ofTcp).isEqualTo(used);
            world.barrier();
        });
    }

    /** The TCP sockets on which this process listens. */
    private static Set<String> listeners() throws IOException {
        Set<String> open = new HashSet<>();
        for (File descriptor : new File("/proc/self/fd").listFiles()) {
            try {
                open.add(Files.readSymbolicLink(descriptor.toPath()).toString());
            } catch (NoSuchFileException closedMeanwhile) {
                // The listing's own descriptor is one such.
            }
        }
        return Files.readAllLines(Path.of("/proc/self/net/tcp")).stream()
                .map(line -> line.strip().split(" +"))
                .filter(fields -> fields[3].equals("0A"))
                .map(fields -> "socket:[" + fields[9] + "]")
                .filter(open::contains)
                .collect(Collectors.toSet());
    }

    private static long[] values(int count, LongUnaryOperator at) {
        return LongStream.range(0, count).map(at).toArray();
    }
}
