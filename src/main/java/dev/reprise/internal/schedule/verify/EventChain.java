package dev.reprise.internal.schedule.verify;

import dev.reprise.internal.schedule.Lane;
import dev.reprise.internal.schedule.Place;
import dev.reprise.internal.schedule.Step;

/** Events that follow one another: one pass through a lane, or the user's turn between two replays. */
sealed interface EventChain {
    int rank();

    /** Counts the rank's rounds and the user's turns, through all slices and replays. */
    int turn();

    /** Tells the strands of one turn apart. */
    int index();

    String describe(long ordinal);

    /** The user, who may do anything with the buffers after one replay and before the next. */
    record User(int rank, int turn, int nextReplay) implements EventChain {
        @Override
        public int index() {
            return 0;
        }

        @Override
        public String describe(long ordinal) {
            return "rank " + rank + "'s user before replay " + nextReplay;
        }
    }

    /** One lane, going through the fragments of one slice. Its steps are numbered through all of those. */
    record Pass(int rank, int turn, int index, Lane lane, Stage stage, int replay) implements EventChain {
        long length() {
            return lane.fragments() * lane.steps().size();
        }

        long ticksPerReplay() {
            return stage.phase().slices() * lane.fragments();
        }

        Step step(long ordinal) {
            return lane.steps().get(stepIndex(ordinal));
        }

        long tick(long ordinal) {
            return (replay - 1) * ticksPerReplay() + stage.slice() * lane.fragments() + fragment(ordinal) + 1;
        }

        AreaRange data(Place place, long ordinal) {
            long rest = lane.bytes() - fragment(ordinal) * lane.fragmentBytes();
            return new AreaRange(place.area(), offset(place, ordinal), Math.min(rest, lane.fragmentBytes()));
        }

        AreaRange counter(Place place, long ordinal) {
            return new AreaRange(place.area(), offset(place, ordinal), Long.BYTES);
        }

        @Override
        public String describe(long ordinal) {
            return Names.step(rank, stage.round(), index, stepIndex(ordinal), step(ordinal)) + " at tick "
                    + tick(ordinal) + " of replay " + replay;
        }

        private long offset(Place place, long ordinal) {
            return place.offset()
                    + (place.streams() ? fragment(ordinal) * lane.fragmentBytes() : 0)
                    + ((tick(ordinal) + place.lead()) & (place.slots() - 1)) * place.slotBytes()
                    + (place.area().isUsers() ? stage.slice() * stage.phase().strideBytes() : 0);
        }

        private long fragment(long ordinal) {
            return ordinal / lane.steps().size();
        }

        private int stepIndex(long ordinal) {
            return (int) (ordinal % lane.steps().size());
        }
    }
}
