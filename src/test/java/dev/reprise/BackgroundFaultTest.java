package dev.reprise;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.api.PeerFailedException;
import dev.reprise.api.Settings;
import dev.reprise.internal.config.Config;
import dev.reprise.internal.engine.LocalJob;
import dev.reprise.internal.engine.Transports;
import dev.reprise.internal.transport.ControlTransport;
import dev.reprise.internal.transport.shm.ShmTransport;
import dev.reprise.testing.Eventually;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class BackgroundFaultTest {
    @Test
    void theEndOfTheHeartbeatThreadFailsTheRankOnItsPeers() {
        AtomicBoolean armed = new AtomicBoolean();
        CountDownLatch told = new CountDownLatch(1);
        Config config = Config.of(Settings.defaults());
        LocalJob.run(
                2,
                _ -> config,
                context -> {
                    ShmTransport shm = new ShmTransport(context);
                    ControlTransport faulty = (ControlTransport) java.lang.reflect.Proxy.newProxyInstance(
                            getClass().getClassLoader(),
                            new Class<?>[] {ControlTransport.class},
                            (_, method, arguments) -> {
                                if (method.getName().equals("beat") && context.rank() == 1 && armed.get()) {
                                    throw new OutOfMemoryError("no beat");
                                }
                                return method.invoke(shm, arguments);
                            });
                    return new Transports(List.of(faulty), List.of(faulty));
                },
                world -> {
                    world.barrier();
                    if (world.rank() == 0) {
                        armed.set(true);
                        assertThatThrownBy(world::barrier)
                                .isInstanceOf(PeerFailedException.class)
                                .hasMessageContainingAll("rank 1", "no beat");
                        told.countDown();
                    }
                    Eventually.pass(told);
                });
    }

    @Test
    void aCallThatNeedsARankWhichCannotBeReachedThrows() {
        CountDownLatch told = new CountDownLatch(1);
        Config config = Config.of(Settings.defaults().with("transports", "tcp").with("heartbeat.timeout", "4s"));
        LocalJob.run(
                2,
                _ -> config,
                context -> {
                    Transports transports = Transports.open(context);
                    if (context.rank() == 1) {
                        transports.data().getFirst().sever(0);
                    }
                    return transports;
                },
                world -> {
                    if (world.rank() == 0) {
                        assertThatThrownBy(world::barrier)
                                .isInstanceOf(PeerFailedException.class)
                                .hasMessageContaining("cannot be reached");
                        told.countDown();
                    }
                    Eventually.pass(told);
                });
    }
}
