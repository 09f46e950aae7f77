package dev.reprise.internal.schedule;

import static dev.reprise.api.Collective.Kind.ALLREDUCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.api.Collective;
import dev.reprise.api.Sync;
import dev.reprise.internal.wire.WireReader;
import dev.reprise.internal.wire.WireWriter;
import dev.reprise.spi.ScheduleBuilder;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MatchingTest {
    private final Trial trial = new Trial(ALLREDUCE, 2, 24);

    @Test
    void transfersInTheWrongOrderDoNotBalance() {
        Draft first = trial.draft(0, MatchingTest::crossed);
        ResourceNeeds all =
                first.demand().merge(trial.draft(1, MatchingTest::crossed).demand());

        assertThatThrownBy(() -> first.cut(all))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("the sends of algorithm 'trial' do not match its receives");
    }

    @Test
    void compilingAllRanksNamesTheTransferThatDiffers() {
        assertThatThrownBy(() -> trial.compile(MatchingTest::crossed))
                .hasMessage("in transfer 1 between them, rank 0 sends 8 bytes but rank 1 expects 16 bytes");
        assertThatThrownBy(() -> trial.compile(s -> s.round().awaitSignal(s.ahead(1))))
                .hasMessage("in transfer 1 between them, rank 0 sends nothing but rank 1 expects a signal");
    }

    @Test
    void onlyRanksWithATransferArePeers() {
        Draft draft = new Trial(ALLREDUCE, 9, 800).draft(0, Samples::circle);

        assertThat(draft.cut(new ResourceNeeds(0, 0, 16, 0)).peers()).containsExactly(1, 8);
    }

    @Test
    void aMissingOrTruncatedOfferIsRefused() {
        Matching matching = trial.draft(0, Samples::allToEach).cut(new ResourceNeeds(0, 0, 1, 0));
        byte[] truncated = Arrays.copyOf(matching.offerTo(1), 10);

        assertThatThrownBy(() -> matching.lower(Sync.PSCW, Map.of(), _ -> true))
                .hasMessage("rank 0 has no offer from its peer 1");
        assertThatThrownBy(() -> matching.lower(Sync.PSCW, Map.of(1, truncated), _ -> true))
                .isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void demandsMergeAndSurviveTheWire() {
        WireWriter out = new WireWriter();
        new ResourceNeeds(5, 1L << 40, 2, 9)
                .merge(new ResourceNeeds(-7, 8, 3, 1))
                .write(out);

        assertThat(ResourceNeeds.read(new WireReader(out.toBytes()))).isEqualTo(new ResourceNeeds(-2, 1L << 40, 3, 9));
    }

    @ParameterizedTest
    @EnumSource
    void aShapeSurvivesTheWire(Collective.Kind kind) {
        Shape shape = Shapes.regular(kind, 2, 3, 40, 4, 2, kind.ordinal() % 2 == 0, kind.ordinal() % 3 == 0);
        WireWriter out = new WireWriter();
        shape.write(out);

        assertThat(Shape.read(new WireReader(out.toBytes()))).isEqualTo(shape);
    }

    private static void crossed(ScheduleBuilder s) {
        if (s.rank() == 0) {
            s.round().send(1, s.input().slice(0, 8)).send(1, s.input().slice(8, 16));
        } else {
            s.round().receive(0, s.output().slice(8, 16)).receive(0, s.output().slice(0, 8));
        }
    }
}
