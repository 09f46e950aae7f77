package dev.reprise.internal.rma;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.api.CancelledException;
import dev.reprise.api.Request;
import dev.reprise.api.Window;
import dev.reprise.testing.BufferKind;
import dev.reprise.testing.Job;
import dev.reprise.testing.Link;
import java.util.function.Function;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SignalWaitsTest {
    @ParameterizedTest
    @MethodSource(Scene.EVERY_LINK)
    void aCancelledWaitLeavesTheWindowAndTheSignalToOthers(Link link) {
        play(link, 1, window -> {
            Request<Void> first = window.iawaitSignal(1);
            Request<Void> second = window.iawaitSignal(1);
            first.cancel().await();
            first.cancel().await();
            assertThatThrownBy(first::await).isInstanceOf(CancelledException.class);
            return second::await;
        });
    }

    @ParameterizedTest
    @MethodSource(Scene.EVERY_LINK)
    void aWaitThatHasTimedOutTakesNoSignalUntilItIsResumed(Link link) {
        play(link, 2, window -> {
            Request<Void> late = window.iawaitSignal(1);
            Scene.reportOf(late);
            return () -> {
                window.awaitSignal(1);
                Scene.eventually(() -> window.testSignal(1));
                assertThat(late.test()).isFalse();
                late.cancel();
            };
        });
    }

    @ParameterizedTest
    @MethodSource(Scene.EVERY_LINK)
    void aWaitThatHasTimedOutKeepsItsPlaceBeforeOlderWaits(Link link) {
        play(link, 1, window -> {
            Request<Void> first = window.iawaitSignal(1);
            Request<Void> second = window.iawaitSignal(1);
            Scene.reportOf(first);
            return () -> {
                first.await();
                assertThat(second.test()).isFalse();
                second.cancel();
            };
        });
    }

    /** Rank 0 runs the script before rank 1 signals, and what it returns afterwards. */
    private static void play(Link link, int signals, Function<Window, Runnable> script) {
        Scene.play(Job.of(2).over(link), BufferKind.ALLOCATED, 1, scene -> {
            Runnable rest = scene.rank() == 0 ? script.apply(scene.window()) : () -> {};
            scene.world().barrier();
            if (scene.rank() == 1) {
                scene.window().lockAll();
                for (int i = 0; i < signals; i++) {
                    scene.window().putSignal(Scene.longs(7), scene.of(0), 0);
                }
                scene.window().unlockAll();
            }
            scene.world().barrier();
            rest.run();
            scene.world().barrier();
        });
    }
}
