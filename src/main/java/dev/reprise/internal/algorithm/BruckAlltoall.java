package dev.reprise.internal.algorithm;

import com.google.common.math.IntMath;
import dev.reprise.api.Collective.Kind;
import dev.reprise.spi.Facts;
import dev.reprise.spi.Range;
import dev.reprise.spi.Round;
import dev.reprise.spi.ScheduleBuilder;
import java.math.RoundingMode;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Bruck's alltoall: a block whose destination is d ranks ahead makes one hop for each set bit of d. That takes
 * ceil(log2 p) rounds, each with one transfer of at most bp/2 bytes. It applies only if p log2 p blocks fit in scratch.
 */
final class BruckAlltoall extends BuiltIn {
    BruckAlltoall() {
        super("bruck", "log2 p rounds of bp/2 bytes; bp log2 p up to 4 MiB", Kind.ALLTOALL);
    }

    @Override
    public boolean appliesTo(Facts facts) {
        return fitsScratch(facts, (long) facts.size() * IntMath.log2(facts.size(), RoundingMode.CEILING));
    }

    @Override
    public void write(ScheduleBuilder s) {
        List<Integer> distances = IntStream.range(0, s.size()).boxed().toList();
        PackedBlocks<Integer> blocks = new PackedBlocks<>(s, _ -> s.facts().bytes());
        distances.forEach(distance -> blocks.hold(distance, s.sent(s.ahead(distance))));
        for (int hop = 1; hop < s.size(); hop *= 2) {
            int bit = hop;
            List<Integer> moving =
                    distances.stream().filter(distance -> (distance & bit) != 0).toList();
            Range leaving = blocks.pack(s.round(), moving);
            s.round().send(s.ahead(hop), leaving).receive(s.behind(hop), blocks.expect(moving));
        }
        Round last = s.round();
        distances.forEach(distance -> last.copy(blocks.find(distance), s.received(s.behind(distance))));
    }
}
