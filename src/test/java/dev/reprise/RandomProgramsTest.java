package dev.reprise;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.PeerFailedException;
import dev.reprise.api.Request;
import dev.reprise.api.Status;
import dev.reprise.testing.Arithmetic;
import dev.reprise.testing.BufferKind;
import dev.reprise.testing.EveryLink;
import dev.reprise.testing.Job;
import dev.reprise.testing.Link;
import dev.reprise.testing.Trial;
import dev.reprise.testing.Workload;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;

/** Seeded programs that mix messages, one-shot calls and plans, against a serial model of what each rank must get. */
@Tag("slow")
class RandomProgramsTest {
    private static final int STEPS = 60;
    private static final int[] COUNTS = {0, 1, 7, 600, 2100, 9000, 40_000};

    private record Transfer(int from, int to, int tag, int count, long seed) {
        MemorySegment content() {
            return MemorySegment.ofArray(new SplittableRandom(seed).longs(count).toArray());
        }
    }

    /** Messages that are all begun, then a collective beside them. */
    private record Step(List<Transfer> transfers, Trial trial, boolean planned) {}

    @EveryLink
    void everyRankGetsWhatTheModelSays(Link link) {
        for (int seed = 1; seed <= 3; seed++) {
            int ranks = seed + 1;
            List<Step> program = draw(ranks, new SplittableRandom(seed * 31L + link.ordinal()));
            Job.of(ranks).over(link).seed(seed).run(world -> program.forEach(step -> run(world, step)));
        }
    }

    @EveryLink
    void whenARankDiesTheOthersGetRightResultsUntilTheyAreToldAndThenGoOn(Link link) {
        for (int seed : new int[] {1, 2, 3, 4}) {
            SplittableRandom random = new SplittableRandom(seed * 37L + link.ordinal());
            List<Step> program = draw(4, random);
            int victim = random.nextInt(4);
            int fatalStep = random.nextInt(STEPS / 2);
            List<Step> afterwards = draw(3, random).subList(0, 5);
            Job job = Job.of(4).over(link).seed(seed);
            Throwable thrown = catchThrowable(() -> job.run(world -> {
                if (world.rank() == victim) {
                    program.subList(0, fatalStep).forEach(step -> run(world, step));
                    world.isend(world.allocate(Datatype.LONG, 40_000), Datatype.LONG, (victim + 1) % 4, 99);
                    throw new ArithmeticException("dies");
                }

                assertThatThrownBy(() -> program.forEach(step -> run(world, step)))
                        .isInstanceOf(PeerFailedException.class);
                Communicator rest = world.ishrink().await();
                afterwards.forEach(step -> run(rest, step));
            }));
            assertThat(thrown).isInstanceOf(ArithmeticException.class).hasNoSuppressedExceptions();
        }
    }

    private static List<Step> draw(int ranks, SplittableRandom random) {
        List<Step> program = new ArrayList<>();
        for (int step = 0; step < STEPS; step++) {
            List<Transfer> transfers = Stream.generate(() -> new Transfer(
                            random.nextInt(ranks),
                            random.nextInt(ranks),
                            random.nextInt(3),
                            COUNTS[random.nextInt(COUNTS.length)],
                            random.nextLong()))
                    .limit(random.nextInt(8))
                    .toList();
            Collective.Kind kind = Collective.Kind.values()[random.nextInt(Collective.Kind.ALLTOALLV.ordinal() + 1)];
            Workload workload = new Workload(new Workload.Spec(
                    kind,
                    ranks,
                    Arithmetic.LONG_SUM,
                    COUNTS[random.nextInt(COUNTS.length)],
                    Workload.InPlace.SOME,
                    List.of(BufferKind.values()),
                    random.nextLong()));
            program.add(new Step(transfers, new Trial(workload, UnaryOperator.identity()), random.nextInt(4) == 0));
        }
        return program;
    }

    /** One rank's messages keep their order, so a receive with any tag must get the same one as with its own. */
    private static void run(Communicator world, Step step) {
        List<Request<?>> requests = new ArrayList<>();
        List<Runnable> checks = new ArrayList<>();
        BufferKind.Source source = new BufferKind.Source(world);
        for (Transfer transfer : step.transfers) {
            BufferKind kind = transfer.seed % 2 == 0 ? BufferKind.ALLOCATED : BufferKind.HEAP;
            if (transfer.from == world.rank()) {
                requests.add(world.isend(
                        source.create(kind, Datatype.LONG, transfer.count).copyFrom(transfer.content()),
                        Datatype.LONG,
                        transfer.to,
                        transfer.tag));
            }
            if (transfer.to == world.rank()) {
                MemorySegment into =
                        source.create(transfer.seed % 3 == 0 ? BufferKind.HEAP : kind, Datatype.LONG, transfer.count);
                Request<Status> receive = world.ireceive(
                        into,
                        Datatype.LONG,
                        transfer.from,
                        transfer.seed % 5 == 0 ? Communicator.ANY_TAG : transfer.tag);
                requests.add(receive);
                checks.add(() -> {
                    assertThat(receive.await()).isEqualTo(new Status(transfer.from, transfer.tag, 8L * transfer.count));
                    assertThat(into.mismatch(transfer.content())).isEqualTo(-1);
                });
            }
        }
        if (step.planned) {
            step.trial.replay(world, 2);
        } else {
            step.trial.call(world, 2);
        }
        Request.awaitAll(requests);
        checks.forEach(Runnable::run);
        world.barrier();
    }
}
