package dev.reprise.internal.schedule;

import java.util.List;

/**
 * Steps that are repeated for each fragment of one transfer or local operation. The lanes of a round advance
 * independently. A lane's <em>tick</em> is the number of the fragment that it is at, counted from 1 over all slices and
 * all replays; it is what counters hold.
 *
 * @param bytes 0 for a lane that only synchronises: it then has one fragment
 */
public record Lane(long bytes, long fragmentBytes, List<Step> steps) {
    public long fragments() {
        return bytes == 0 ? 1 : Math.ceilDiv(bytes, fragmentBytes);
    }

    /**
     * Whether the lane may begin its next fragment while a put still reads its source. That is safe if no later step
     * tells another lane that the source is free, and the next fragment lies elsewhere. It pays only for a round's sole
     * transfer: on a link that is full, the credits for other transfers would queue behind the extra fragment.
     */
    public boolean pipelines(Step.Put put, List<Lane> round) {
        return fragments() > 1
                && steps.getLast().equals(put)
                && (put.from().streams() || put.from().slots() > 1)
                && round.stream().filter(Lane::synchronises).limit(2).count() == 1;
    }

    private boolean synchronises() {
        return !steps.stream().allMatch(step -> step instanceof Step.Copy || step instanceof Step.Reduce);
    }
}
