package dev.reprise.internal.algorithm;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.api.Collective.Kind;
import dev.reprise.spi.Range;
import dev.reprise.spi.Round;
import dev.reprise.spi.ScheduleBuilder;
import dev.reprise.spi.Topology;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Two-level alltoall, in three rounds: the small blocks between two hosts cross the network in one transfer each way,
 * between the hosts' first ranks. Other blocks go directly. It applies at any size, because blocks count as small only
 * if all the small ones fit in scratch.
 */
final class TwoLevelAlltoall extends BuiltIn {
    private static final long SMALL_BYTES = 4 << 10;

    TwoLevelAlltoall() {
        super(
                "two-level",
                "3 rounds; blocks of up to 4 KiB share one transfer for each pair of hosts",
                Kind.ALLTOALL,
                Kind.ALLTOALLV);
    }

    @Override
    public boolean readsHostBlocks() {
        return true;
    }

    @Override
    public void write(ScheduleBuilder s) {
        new Writer(s).write();
    }

    private record Block(int source, int destination, long bytes) {}

    private static final class Writer {
        private final ScheduleBuilder s;
        private final Topology topology;
        private final List<Integer> here;
        private final List<Integer> away;
        private final PackedBlocks<Block> inTransit;
        private final long smallBytes;

        Writer(ScheduleBuilder s) {
            this.s = s;
            topology = s.facts().topology();
            here = topology.ranksOn(topology.hostOf(s.rank()));
            away = IntStream.range(0, s.size()).filter(this::isAway).boxed().toList();
            inTransit = new PackedBlocks<>(s, Block::bytes);
            long fullest = IntStream.range(0, topology.hosts())
                    .map(host -> topology.ranksOn(host).size())
                    .max()
                    .orElseThrow();
            // A first rank holds each block that leaves or enters its host twice: as it came, and as it goes on.
            smallBytes = Math.min(SMALL_BYTES, MAX_SCRATCH_BYTES / (4 * fullest * s.size()));
        }

        void write() {
            List<Block> sent = leaving(List.of(s.rank()), away);
            List<Block> received = arriving(away, List.of(s.rank()));
            sent.forEach(block -> inTransit.hold(block, s.sent(block.destination)));
            if (s.rank() == here.getFirst()) {
                relay();
            } else {
                Range parcel = inTransit.pack(s.round(), sent);
                s.round().send(here.getFirst(), parcel);
                exchangeTheRest(s.round());
                s.round().receive(here.getFirst(), inTransit.expect(received));
            }
            Round unpack = s.round();
            received.forEach(block -> unpack.copy(inTransit.find(block), s.received(block.source)));
        }

        private void relay() {
            List<Integer> neighbours = here.subList(1, here.size());
            Round collect = s.round();
            neighbours.forEach(rank -> collect.receive(rank, inTransit.expect(leaving(List.of(rank), away))));

            List<Integer> leaders = away.stream()
                    .filter(rank -> rank.equals(hostOf(rank).getFirst()))
                    .toList();
            Round cross = forward(leaders, leader -> leaving(here, hostOf(leader)));
            leaders.forEach(leader -> cross.receive(leader, inTransit.expect(arriving(hostOf(leader), here))));
            exchangeTheRest(cross);

            forward(neighbours, rank -> arriving(away, List.of(rank)));
        }

        /** Packs a parcel for each peer in one round, and sends them in the next, which it returns. */
        @CanIgnoreReturnValue
        private Round forward(List<Integer> peers, IntFunction<List<Block>> blocksFor) {
            Round pack = s.round();
            Map<Integer, Range> packed = new LinkedHashMap<>();
            peers.forEach(peer -> packed.put(peer, inTransit.pack(pack, blocksFor.apply(peer))));
            Round send = s.round();
            packed.forEach(send::send);
            return send;
        }

        private void exchangeTheRest(Round round) {
            Direct.exchange(
                    Subgroup.all(s),
                    round,
                    peer -> unlessSmall(peer, s.sent(peer)),
                    peer -> unlessSmall(peer, s.received(peer)));
        }

        private Range unlessSmall(int peer, Range block) {
            return isAway(peer) && block.bytes() <= smallBytes ? block.slice(0, 0) : block;
        }

        private List<Block> leaving(List<Integer> sources, List<Integer> destinations) {
            return small(sources, destinations, s::bytesSentBy);
        }

        private List<Block> arriving(List<Integer> sources, List<Integer> destinations) {
            return small(sources, destinations, (source, destination) -> s.bytesReceivedBy(destination, source));
        }

        private List<Block> small(
                List<Integer> sources, List<Integer> destinations, BiFunction<Integer, Integer, Long> bytes) {
            return sources.stream()
                    .flatMap(from -> destinations.stream().map(to -> new Block(from, to, bytes.apply(from, to))))
                    .filter(block -> block.bytes > 0 && block.bytes <= smallBytes)
                    .toList();
        }

        private boolean isAway(int rank) {
            return topology.hostOf(rank) != topology.hostOf(s.rank());
        }

        private List<Integer> hostOf(int rank) {
            return topology.ranksOn(topology.hostOf(rank));
        }
    }
}
