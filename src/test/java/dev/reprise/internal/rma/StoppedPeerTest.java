package dev.reprise.internal.rma;

import static dev.reprise.api.Datatype.LONG;
import static dev.reprise.api.LockMode.EXCLUSIVE;
import static dev.reprise.api.LockMode.SHARED;
import static dev.reprise.internal.rma.Scene.eventually;
import static dev.reprise.internal.rma.Scene.longs;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.reprise.Reprise;
import dev.reprise.api.Op;
import dev.reprise.api.PeerFailedException;
import dev.reprise.cli.Launch;
import dev.reprise.testing.BufferKind;
import dev.reprise.testing.Ucx;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real processes, one of which gets SIGSTOP. */
@Tag("heavy")
@Timeout(180)
class StoppedPeerTest {
    private static final int LONGS = 2 << 20;

    @ParameterizedTest
    @ValueSource(strings = {"shm", "tcp", "ucx"})
    void theOthersNameAStoppedHolderAndCarryOn(String transport) throws IOException {
        assertThat(outputOf(Holder.class, Launch.of(3).environment("REPRISE_HEARTBEAT_TIMEOUT", "3s"), transport))
                .contains("rank 0 lost rank 2, and then counted 2", "rank 1 lost rank 2, and then counted 2")
                .contains("rank 2 was given up on");
    }

    @ParameterizedTest
    @ValueSource(strings = {"shm", "tcp", "ucx"})
    void aRankLeavesAlthoughAStoppedPeerSaysNoFarewell(String transport) throws IOException {
        assertThat(outputOf(Leaver.class, Launch.of(2).environment("REPRISE_CLOSE_TIMEOUT", "200ms"), transport))
                .contains("rank 0 has left", "rank 1 is released");
    }

    private static String outputOf(Class<?> program, Launch launch, String transport) throws IOException {
        if (transport.equals("ucx")) {
            Ucx.assumeAvailable();
        }
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        int status = launch.classPath(System.getProperty("java.class.path"))
                .environment("REPRISE_TRANSPORTS", transport)
                .output(output, output)
                .run(program.getName(), List.of());
        String said = output.toString(StandardCharsets.UTF_8);
        assertThat(status).as(said).isZero();
        return said;
    }

    private static void signal(String name, long pid) throws IOException, InterruptedException {
        assertThat(ProcessHandle.of(pid).flatMap(ProcessHandle::parent))
                .as("the launcher of the process to signal")
                .isEqualTo(ProcessHandle.current().parent());
        assertThat(new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid)
                        .start()
                        .waitFor())
                .isZero();
    }

    /** Rank 2 is stopped while it holds a lock, and transfers to and from it follow. */
    public static final class Holder {
        public static void main(String[] args) throws IOException, InterruptedException {
            try (Reprise reprise = Reprise.join()) {
                Scene s = Scene.set(reprise.world(), BufferKind.ALLOCATED, 3L * LONGS);
                s.memory().set(JAVA_LONG, 0, ProcessHandle.current().pid());
                s.window().lock(s.rank() == 2 ? 0 : 2, s.rank() == 2 ? EXCLUSIVE : SHARED);
                s.world().barrier();
                if (s.rank() == 2) {
                    s.window().putSignal(MemorySegment.NULL, s.of(0), 0);
                    assertThatThrownBy(() -> s.window().awaitSignal(2)).isInstanceOf(PeerFailedException.class);
                    s.window().close();
                    System.out.println("rank 2 was given up on");
                } else if (s.rank() == 1) {
                    s.window().accumulate(longs(1), s.of(2), 8, LONG, Op.SUM);
                    survive(s);
                } else {
                    // Both peers are through the barrier before one is stopped.
                    s.window().awaitSignal(2);
                    eventually(() -> s.window().fetchAndOp(0, s.of(2), 8, LONG, Op.SUM) == 1);
                    long victim = s.window().fetchAndOp(0, s.of(2), 0, LONG, Op.SUM);
                    signal("STOP", victim);
                    try {
                        s.window().put(s.memory().asSlice(0, 8L * LONGS), s.of(2), 0);
                        s.window().get(BufferKind.array(LONG, LONGS), s.of(2), 8L * LONGS);
                        s.window().accumulate(BufferKind.array(LONG, LONGS), s.of(2), 16L * LONGS, LONG, Op.SUM);
                        survive(s);
                    } finally {
                        signal("CONT", victim);
                    }
                }
            }
        }

        private static void survive(Scene s) {
            PeerFailedException lost = catchThrowableOfType(
                    PeerFailedException.class, () -> s.window().lock(0, SHARED));
            s.window().close();

            long count = KilledHolderTest.Rank.countOff(s.world().ishrink().await());
            System.out.println("rank " + s.rank() + " lost rank " + lost.rank() + ", and then counted " + count);
        }
    }

    /** Rank 0 closes Reprise, with its window open, before any heartbeat is missed. */
    public static final class Leaver {
        public static void main(String[] args) throws IOException, InterruptedException {
            try (Reprise reprise = Reprise.join()) {
                Scene s = Scene.set(reprise.world(), BufferKind.ALLOCATED, 1);
                if (s.rank() == 1) {
                    s.window().lock(0, SHARED);
                    s.window().putSignal(longs(ProcessHandle.current().pid()), s.of(0), 0);
                    assertThatThrownBy(() -> s.window().awaitSignal(0)).hasMessageContaining("rank 0");
                    System.out.println("rank 1 is released");
                    return;
                }
                s.window().awaitSignal(1);
                long victim = s.contents()[0];
                signal("STOP", victim);
                try {
                    assertThatThrownBy(reprise::close).hasMessageContaining("REPRISE_CLOSE_TIMEOUT");
                    System.out.println("rank 0 has left");
                } finally {
                    signal("CONT", victim);
                }
            }
        }
    }
}
