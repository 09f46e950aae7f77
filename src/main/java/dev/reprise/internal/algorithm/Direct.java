package dev.reprise.internal.algorithm;

import dev.reprise.spi.Operand;
import dev.reprise.spi.Range;
import dev.reprise.spi.Round;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Phases of one round, in which each member exchanges data with every other. Each sends to its successor first, so that
 * they do not all begin with the same receiver.
 */
final class Direct {
    private Direct() {}

    /** Sends each member its part, and receives one from each. */
    static void exchange(Subgroup team, Round round, Parts sent, Parts received) {
        sendToOthers(team, round, sent);
        receiveFromOthers(team, round, received);
        round.copy(sent.at(team.me()), received.at(team.me()));
    }

    /** Sends each member its part, and combines the parts that are meant for this one in the members' order. */
    static void reduceScatter(Subgroup team, Parts sent, Range result) {
        Round round = team.round();
        sendToOthers(team, round, sent);
        round.reduce(operands(team, sent.at(team.me())), result);
    }

    /** Gives every member all parts. Each member's own part must already be in place. */
    static void allgather(Subgroup team, Parts parts) {
        Round round = team.round();
        sendToOthers(team, round, _ -> parts.at(team.me()));
        receiveFromOthers(team, round, parts);
    }

    /** What every member contributes, in their order. */
    static List<Operand> operands(Subgroup team, Range mine) {
        return IntStream.range(0, team.size())
                .mapToObj(member -> member == team.me() ? mine : team.from(member))
                .toList();
    }

    static void sendToOthers(Subgroup team, Round round, Parts parts) {
        for (int step = 1; step < team.size(); step++) {
            round.send(team.rank(team.ahead(step)), parts.at(team.ahead(step)));
        }
    }

    static void receiveFromOthers(Subgroup team, Round round, Parts parts) {
        for (int step = 1; step < team.size(); step++) {
            round.receive(team.rank(team.behind(step)), parts.at(team.behind(step)));
        }
    }
}
