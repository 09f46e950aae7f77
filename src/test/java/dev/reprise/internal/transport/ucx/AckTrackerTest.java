package dev.reprise.internal.transport.ucx;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class AckTrackerTest {
    private final AckTracker receipts = new AckTracker();

    @Test
    void nothingIsOwedUnlessItWasAskedFor() {
        receipts.arrived(1);

        assertThat(receipts.isOwed()).isFalse();
    }

    @Test
    void aReceiptNeverCoversAMessageThatWasOvertaken() {
        receipts.want(3);
        receipts.arrived(3);
        assertThat(receipts.isOwed()).isFalse();

        receipts.arrived(1);
        assertThat(receipts.give()).isEqualTo(1);
        assertThat(receipts.isOwed()).isFalse();

        receipts.arrived(2);
        assertThat(receipts.isOwed()).isTrue();
        assertThat(receipts.give()).isEqualTo(3);
        assertThat(receipts.isOwed()).isFalse();
    }
}
