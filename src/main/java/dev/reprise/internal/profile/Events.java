package dev.reprise.internal.profile;

import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Threshold;

/** The JFR events. None of their classes is loaded before the recorder has been started. */
final class Events {
    private static final boolean PRESENT =
            ModuleLayer.boot().findModule("jdk.jfr").isPresent();

    private Events() {}

    static boolean mayBeRecorded() {
        return PRESENT && FlightRecorder.isInitialized();
    }

    @Category("Reprise")
    @StackTrace(false)
    abstract static class OfWork extends Event {
        @Label("Rank")
        int rank;

        @Label("Work")
        String work = "";
    }

    @Name("dev.reprise.SetupPhase")
    @Label("Setup Phase")
    @Description("One stage of a plan's setup, with the time spent waiting for peers")
    static final class SetupPhase extends OfWork {
        @Label("Phase")
        String phase = "";
    }

    @Name("dev.reprise.SlowReplay")
    @Label("Slow Replay")
    @Description("A replay, from its start to its completion")
    @Threshold("10 ms")
    static final class SlowReplay extends OfWork {
        @Label("Replay")
        long replay;
    }

    @Name("dev.reprise.SlowCall")
    @Label("Slow Call")
    @Description("A send, a receive, a probe or a call on a window, from its beginning to its completion")
    @Threshold("10 ms")
    static final class SlowCall extends OfWork {
        @Label("Peer")
        @Description("The world rank at the other end, or -1 if there is no single one")
        int peer;

        @Label("Bytes")
        @DataAmount
        long bytes;
    }

    @Name("dev.reprise.Failure")
    @Label("Failure")
    @Description("Work that was cut short, or a peer that failed")
    static final class Failed extends OfWork {
        @Label("Cause")
        String cause = "";
    }
}
