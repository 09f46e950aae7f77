package dev.reprise.internal.schedule.verify;

import dev.reprise.internal.schedule.Area;
import dev.reprise.internal.schedule.Step;

/** How messages name the parts of a schedule. Rounds count through all phases; all but replays count from 0. */
final class Names {
    private Names() {}

    static String area(Area area) {
        String owner = "rank " + area.owner() + "'s ";
        return switch (area.kind()) {
            case INPUT -> owner + "input";
            case OUTPUT -> owner + "output";
            case SCRATCH -> owner + "scratch";
            case PORT -> owner + "port for rank " + area.partner();
            case PRIVATE -> owner + "private memory";
            case SHARED -> owner + "slots shared with rank " + area.partner();
        };
    }

    static String step(int rank, int round, int lane, int index, Step step) {
        String action = switch (step) {
            case Step.Await await -> "await " + await.role();
            case Step.Signal signal -> "signal " + signal.role();
            case Step.Put put -> "put " + put.role();
            case Step.Copy _ -> "copy";
            case Step.Reduce _ -> "reduce";
        };
        return "rank " + rank + " round " + round + " lane " + lane + " step " + index + " (" + action + ")";
    }
}
