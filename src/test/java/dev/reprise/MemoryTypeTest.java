package dev.reprise;

import static dev.reprise.api.Collective.allreduce;
import static dev.reprise.api.Datatype.BFLOAT16;
import static dev.reprise.api.Datatype.BYTE;
import static dev.reprise.api.Datatype.DOUBLE;
import static dev.reprise.api.Datatype.FLOAT;
import static dev.reprise.api.Datatype.FLOAT16;
import static dev.reprise.api.Datatype.LONG;
import static dev.reprise.api.Datatype.SHORT;
import static dev.reprise.api.Op.SUM;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.api.Blocks;
import dev.reprise.api.Collective;
import dev.reprise.api.Communicator;
import dev.reprise.api.Datatype;
import dev.reprise.api.Edge;
import dev.reprise.api.ExactSum;
import dev.reprise.api.MismatchException;
import dev.reprise.api.NioBuffers;
import dev.reprise.api.Op;
import dev.reprise.api.View;
import dev.reprise.testing.Job;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Memory is refused wherever it is used as a type that it does not hold. */
@Timeout(120)
class MemoryTypeTest {
    /** Each gives 16 bytes that are not two doubles. */
    enum Wrong {
        ALLOCATED("was allocated as FLOAT, which contradicts the datatype DOUBLE"),
        SAME_SIZE("was allocated as LONG, which contradicts"),
        READ_ONLY_ARRAY("is a float[], which contradicts"),
        INSIDE_ALLOCATED("misaligned: it begins at byte 1 of a DOUBLE"),
        INSIDE_ARRAY("misaligned: it begins at byte 4 of a DOUBLE");

        final String words;

        Wrong(String words) {
            this.words = words;
        }

        MemorySegment memory(Communicator world) {
            return switch (this) {
                case ALLOCATED -> world.allocate(FLOAT, 4);
                case SAME_SIZE -> world.allocate(LONG, 100).asSlice(400, 16);
                case READ_ONLY_ARRAY -> MemorySegment.ofArray(new float[4]).asReadOnly();
                case INSIDE_ALLOCATED -> world.allocate(DOUBLE, 3).asSlice(1, 16);
                case INSIDE_ARRAY -> MemorySegment.ofArray(new double[3]).asSlice(4, 16);
            };
        }
    }

    private static final List<BiConsumer<Communicator, MemorySegment>> COLLECTIVES = List.of(
            (world, memory) -> world.run(sumOf(memory)),
            (world, memory) -> world.irun(sumOf(memory)).await(),
            (world, memory) -> world.init(sumOf(memory)).run(),
            (world, memory) -> world.run(Collective.exchange(
                    List.of(new Edge(1 - world.rank(), View.of(memory, DOUBLE))),
                    List.of(new Edge(1 - world.rank(), View.of(MemorySegment.ofArray(new double[2]), DOUBLE))))),
            (world, memory) -> world.shuffle(memory, Blocks.packed(1, 1), DOUBLE),
            (world, memory) -> world.exactSum(memory));

    private static Collective sumOf(MemorySegment memory) {
        return allreduce(memory, MemorySegment.ofArray(new double[2]), DOUBLE, SUM);
    }

    private static void refuses(ThrowingCallable call, String words) {
        assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(words);
    }

    @ParameterizedTest
    @EnumSource
    void aCollectiveIsRefusedOnEveryRankWhetherOrNotItsLikeHasRun(Wrong wrong) {
        Job.of(2).run(world -> {
            MemorySegment right = world.allocate(DOUBLE, 2);
            for (BiConsumer<Communicator, MemorySegment> call : COLLECTIVES) {
                for (int round = 0; round < 2; round++) {
                    if (world.rank() == 0) {
                        refuses(() -> call.accept(world, wrong.memory(world)), wrong.words);
                    } else {
                        assertThatThrownBy(() -> call.accept(world, right))
                                .isInstanceOf(MismatchException.class)
                                .hasMessageContainingAll("refused on rank 0", wrong.words);
                    }
                    call.accept(world, right);
                    call.accept(world, MemorySegment.ofArray(new double[2]));
                }
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void aRefusedSendSendsNothing(Wrong wrong) {
        Job.of(2).run(world -> {
            int peer = 1 - world.rank();
            MemorySegment memory = wrong.memory(world);
            refuses(() -> world.send(memory, DOUBLE, peer, 0), wrong.words);
            refuses(() -> world.isend(memory, DOUBLE, peer, 0), wrong.words);
            refuses(() -> world.isend(View.indexed(memory, DOUBLE, 1, 0), peer, 0), wrong.words);
            refuses(() -> new ExactSum().add(memory), wrong.words);
            world.barrier();
            assertThat(world.tryProbe(peer, 0)).isEmpty();
        });
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "READ_ONLY_ARRAY")
    void aRefusedReceiveLeavesItsMessage(Wrong wrong) {
        Job.of(2).run(world -> {
            int peer = 1 - world.rank();
            MemorySegment memory = wrong.memory(world);
            world.send(new double[] {1.5, 2.5}, peer, 0);
            refuses(() -> world.receive(memory, DOUBLE, peer, 0), wrong.words);
            refuses(() -> world.ireceive(memory, DOUBLE, peer, 0), wrong.words);
            refuses(() -> world.receive(View.of(memory, DOUBLE), peer, 0), wrong.words);
            double[] received = new double[2];
            world.receive(received, peer, 0);
            assertThat(received).containsExactly(1.5, 2.5);
            assertThat(memory.toArray(JAVA_BYTE)).containsOnly(0);
        });
    }

    @Test
    void bytesFitAnything() {
        Job.of(2).run(world -> {
            MemorySegment bytes = world.allocate(BYTE, 8).asSlice(4);
            bytes.set(JAVA_FLOAT, 0, 1);
            world.run(allreduce(bytes, bytes, FLOAT, SUM));
            assertThat(bytes.get(JAVA_FLOAT, 0)).isEqualTo(2);
            MemorySegment part = world.allocate(DOUBLE, 1).asSlice(1, 3).fill((byte) world.rank());
            world.run(Collective.broadcast(part, BYTE, 1));
            assertThat(part.toArray(JAVA_BYTE)).containsOnly(1);
        });
    }

    @Test
    void halvesAreNeverSummedAsAnotherSixteenBitType() {
        Job.of(2).run(world -> {
            MemorySegment halves = world.allocate(FLOAT16, 1);
            for (Datatype other : List.of(SHORT, BFLOAT16)) {
                refuses(() -> world.send(halves, other, 0, 0), "allocated as FLOAT16");
            }
            short[] bits = {Float.floatToFloat16(1.5f)};
            world.run(allreduce(MemorySegment.ofArray(bits), MemorySegment.ofArray(bits), FLOAT16, SUM));
            assertThat(Float.float16ToFloat(bits[0])).isEqualTo(3);
        });
    }

    @Test
    void anAddressHasTheTypeOfItsLatestAllocation() {
        Job.of(1).run(world -> {
            long address = 0;
            for (Datatype type : List.of(DOUBLE, FLOAT, BYTE, LONG)) {
                try (Arena arena = Arena.ofConfined()) {
                    MemorySegment memory = world.allocate(type, 64 / type.byteSize(), arena);
                    address = address == 0 ? memory.address() : address;
                    assertThat(memory.address()).isEqualTo(address);
                    if (type == DOUBLE || type == BYTE) {
                        assertThat(new ExactSum().add(memory).value()).isZero();
                    } else {
                        refuses(() -> new ExactSum().add(memory), "allocated as " + type);
                    }
                }
            }
        });
    }

    @Test
    void memoryKeepsItsTypeInTheNextJob() {
        AtomicReference<MemorySegment> kept = new AtomicReference<>();
        Reprise.runLocal(1, world -> kept.set(world.allocate(FLOAT, 4)));
        Reprise.runLocal(1, world -> refuses(() -> world.run(sumOf(kept.get())), "allocated as FLOAT"));
    }

    @Test
    void aBufferComesInOnlyInTheMachinesOrder() {
        ByteOrder other =
                ByteOrder.nativeOrder().equals(ByteOrder.BIG_ENDIAN) ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN;
        ByteBuffer swapped = ByteBuffer.allocateDirect(8).order(other);
        refuses(() -> NioBuffers.segmentOf(swapped, FLOAT), "the buffer is " + other);
        refuses(() -> NioBuffers.segmentOf(swapped.asFloatBuffer(), FLOAT), "the buffer is " + other);
        refuses(() -> NioBuffers.segmentOf(IntBuffer.allocate(1), FLOAT), "holds INT, which contradicts");
        assertThat(NioBuffers.segmentOf(swapped, BYTE).byteSize()).isEqualTo(8);
        Job.of(2).run(world -> {
            for (ByteBuffer buffer : List.of(
                    ByteBuffer.allocate(8).order(ByteOrder.nativeOrder()),
                    ByteBuffer.allocateDirect(8).order(ByteOrder.nativeOrder()),
                    NioBuffers.bufferOf(world.allocate(FLOAT, 2)))) {
                buffer.putFloat(7).putFloat(4, 1.5f);
                MemorySegment rest = NioBuffers.segmentOf(buffer, FLOAT);
                world.run(allreduce(rest, rest, FLOAT, SUM));
                assertThat(List.of(buffer.getFloat(0), buffer.getFloat(4))).containsExactly(7f, 3f);
            }
        });
    }

    @Test
    void whatIsReceivedOrShuffledKeepsItsType() {
        Job.of(1).run(world -> {
            world.isend(new double[] {1}, 0, 0);
            MemorySegment received = world.receive(Datatype.DOUBLE, 0, 0).data();
            MemorySegment shuffled =
                    world.shuffle(received, Blocks.packed(1), Datatype.DOUBLE).data();
            for (MemorySegment doubles : List.of(received, shuffled)) {
                assertThatThrownBy(() -> world.run(Collective.allreduce(doubles, doubles, Datatype.FLOAT, Op.SUM)))
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessageContaining("DOUBLE");
            }
        });
    }
}
