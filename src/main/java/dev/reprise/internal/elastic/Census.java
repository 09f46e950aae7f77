package dev.reprise.internal.elastic;

import dev.reprise.api.Blocks;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.internal.elastic.Report.Generation;
import dev.reprise.internal.elastic.Report.Status;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * All members' reports, and what follows from them. Every member has the same, so all draw the same conclusions.
 *
 * @param seats each member's rank in its engine, which in a job with own state is its rank for good
 */
record Census(List<Report> reports, List<Integer> seats) {
    static void take(Driver driver, Communicator members, Report own, Consumer<Census> next) {
        List<Integer> seats =
                IntStream.range(0, members.size()).mapToObj(members::worldRank).toList();
        allgather(
                driver,
                members,
                own.toBytes(),
                all -> next.accept(new Census(all.stream().map(Report::from).toList(), seats)));
    }

    static void allgather(Driver driver, Communicator members, byte[] mine, Consumer<List<byte[]>> next) {
        int[] lengths = new int[members.size()];
        driver.run(
                members, Collective.allgather(new int[] {mine.length}, lengths).withName("recovery"), () -> {
                    Blocks blocks = Blocks.packed(lengths);
                    byte[] all = new byte[Math.toIntExact(blocks.total())];
                    driver.run(members, Collective.allgatherv(mine, all, blocks).withName("recovery"), () -> {
                        List<byte[]> parts = new ArrayList<>();
                        for (int member = 0; member < lengths.length; member++) {
                            int start = (int) blocks.displacement(member);
                            parts.add(Arrays.copyOfRange(all, start, start + lengths[member]));
                        }
                        next.accept(parts);
                    });
                });
    }

    Report leader() {
        return reports.getFirst();
    }

    Optional<Report> firstWith(Status status) {
        return reports.stream().filter(report -> report.status() == status).findFirst();
    }

    boolean allHave(Status status) {
        return reports.stream().allMatch(report -> report.status() == status);
    }

    /** Names the first member whose checkpoint is not like the leader's. */
    Optional<String> misfit() {
        return members()
                .filter(member -> !reports.get(member).state().equals(leader().state()))
                .mapToObj(member -> "the ranks have different state: rank %s has %s, but rank %s has %s"
                        .formatted(
                                seats.getFirst(),
                                leader().state(),
                                seats.get(member),
                                reports.get(member).state()))
                .findFirst();
    }

    /**
     * The generation to go on from: the newest that all hold who hold any. They are at most one apart, since none
     * begins a generation before all have saved the one before it.
     */
    Optional<Generation> common() {
        return reports.stream()
                .filter(report -> !report.generations().isEmpty())
                .map(report -> report.generations().getLast())
                .min(Comparator.comparingLong(Generation::number));
    }

    /** The member that was started as rank 0, whose shared state is the job's at first. */
    OptionalInt firstRank() {
        return members().filter(member -> reports.get(member).origin() == 0).findFirst();
    }

    /** The members that hold the common generation. The others are newcomers. */
    List<Integer> holders() {
        long number = common().orElseThrow().number();
        return members()
                .filter(member -> held(member, number).isPresent())
                .boxed()
                .toList();
    }

    /** For each of the job's ranks, the member that holds its own state in the common generation, or -1. */
    int[] keepers(int size) {
        long number = common().orElseThrow().number();
        int[] keepers = new int[size];
        Arrays.fill(keepers, -1);
        members()
                .forEach(member -> held(member, number)
                        .ifPresent(generation -> generation.wards().forEach(ward -> keepers[ward] = member)));
        holders().forEach(member -> keepers[seats.get(member)] = member);
        return keepers;
    }

    private Optional<Generation> held(int member, long number) {
        return reports.get(member).generations().stream()
                .filter(generation -> generation.number() == number)
                .findAny();
    }

    private IntStream members() {
        return IntStream.range(0, reports.size());
    }
}
