package dev.reprise.internal.msg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.internal.transport.ControlTransport;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class MessengerTest {
    /** Data that lands between the two would otherwise lose to the goodbye that follows it. */
    @Test
    void dataIsPolledAfterControl() {
        List<String> polled = new ArrayList<>();
        Messenger messenger = new Messenger(0, 2);
        messenger.connect(List.of(noting("data", polled)), List.of(noting("control", polled)), null);
        messenger.poll(false);
        assertThat(polled).containsExactly("control", "data");
    }

    @Test
    void aSpinningCallerPollsControlNowAndThenAndAnyOtherAlways() {
        List<String> polled = new ArrayList<>();
        Messenger messenger = new Messenger(0, 2);
        messenger.connect(List.of(noting("data", polled)), List.of(noting("control", polled)), null);
        for (int i = 0; i < 320; i++) {
            messenger.poll(true);
        }
        assertThat(polled).filteredOn("control"::equals).hasSize(10);

        polled.clear();
        messenger.poll(false);
        messenger.poll(false);
        assertThat(polled).containsExactly("control", "data", "control", "data");
    }

    private static ControlTransport noting(String name, List<String> polled) {
        return (ControlTransport) Proxy.newProxyInstance(
                MessengerTest.class.getClassLoader(),
                new Class<?>[] {ControlTransport.class},
                (proxy, method, arguments) -> switch (method.getName()) {
                    case "equals" -> proxy == arguments[0];
                    case "poll" -> {
                        polled.add(name);
                        yield 0;
                    }
                    default -> name.hashCode();
                });
    }
}
