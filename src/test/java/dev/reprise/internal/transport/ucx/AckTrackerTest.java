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
        receipts.want(3, false);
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

    @Test
    void anUnhurriedReceiptWaitsSomePollsHoweverManyMessagesFollow() {
        for (int number = 1; number <= AckTracker.PATIENT_POLLS; number++) {
            receipts.want(number, true);
            receipts.arrived(number);
            assertThat(receipts.mayWait()).isTrue();
        }

        assertThat(receipts.mayWait()).isFalse();
    }

    @Test
    void aHurriedMessageEndsTheWaitForThoseBeforeAndAfterIt() {
        for (int number = 1; number <= 3; number++) {
            receipts.want(number, number != 2);
            receipts.arrived(number);
        }

        assertThat(receipts.mayWait()).isFalse();
    }
}
