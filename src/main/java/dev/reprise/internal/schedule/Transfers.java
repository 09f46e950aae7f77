package dev.reprise.internal.schedule;

/** The matched transfers of one phase, by the {@linkplain TransferEnd#index numbers} of this rank's ends. */
final class Transfers {
    private final Matched[] sends;
    private final Matched[] receives;

    /** A transfer, and the round in which the peer has its end. */
    record Matched(Transfer transfer, int peer, int peerRound) {}

    Transfers(Traffic traffic) {
        this.sends = new Matched[traffic.sends()];
        this.receives = new Matched[traffic.receives()];
    }

    void setSend(int index, Matched matched) {
        sends[index] = matched;
    }

    void setReceive(int index, Matched matched) {
        receives[index] = matched;
    }

    Matched send(int index) {
        return sends[index];
    }

    Matched receive(int index) {
        return receives[index];
    }
}
