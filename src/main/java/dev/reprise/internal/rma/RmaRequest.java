package dev.reprise.internal.rma;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.reprise.api.LockMode;
import dev.reprise.internal.kernel.Copies;
import dev.reprise.internal.memory.NativeAccess;
import dev.reprise.internal.msg.Requests;
import dev.reprise.internal.transport.Link;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One piece of an operation, as the frame that asks its target's progress to apply it. Each is answered, with what it
 * fetched if anything, and that answer is the origin's credit for another.
 *
 * <pre>
 *   request   origin and flight | opcode, lock mode and update | region | offset | bytes | counter | value | data
 *   answer    target and flight | ANSWER                                                                   | data
 * </pre>
 *
 * @param flight what the origin calls it
 * @param counter what to raise afterwards, or {@link Operation#SILENT}
 * @param payload the source, which at first lies in the frame
 */
record RmaRequest(
        int origin,
        int flight,
        OpCode opCode,
        LockMode mode,
        @Nullable Update update,
        long region,
        long offset,
        int bytes,
        long counter,
        long value,
        MemorySegment payload) {
    static final long NO_ROOM = -1;

    private static final int SENDER = Requests.FIRST_WORD;
    private static final int KIND = SENDER + 1;
    private static final int REGION = SENDER + 2;
    private static final int OFFSET = SENDER + 3;
    private static final int BYTES = SENDER + 4;
    private static final int COUNTER = SENDER + 5;
    private static final int VALUE = SENDER + 6;

    /** As the kind of a frame. No request has it. */
    private static final long ANSWER = -1;

    private static final int NO_UPDATE = -1;
    private static final List<LockMode> MODES = List.of(LockMode.values());

    /** Sends the next piece of an operation. Returns the link's loan of the source, or {@link #NO_ROOM}. */
    static long trySend(Requests link, int origin, int flight, Operation operation, int bytes) {
        Operands operands = operation.operands;
        int payloadBytes = operands.opCode().sourceBytes(bytes);
        long frame = link.tryClaim(payloadBytes);
        if (frame == 0) {
            return NO_ROOM;
        }
        long update = operands.update() == null ? NO_UPDATE : operands.update().code();
        Requests.set(frame, SENDER, (long) origin << 32 | flight);
        Requests.set(
                frame,
                KIND,
                update << 32 | operation.mode.ordinal() << 8 | operands.opCode().ordinal());
        Requests.set(frame, REGION, operation.region == null ? 0 : operation.region.descriptor.id());
        Requests.set(frame, OFFSET, operation.offset + operation.sentBytes);
        Requests.set(frame, BYTES, bytes);
        Requests.set(frame, COUNTER, operation.signalsWith(bytes) ? operation.counter : Operation.SILENT);
        Requests.set(frame, VALUE, operation.value);
        try {
            if (payloadBytes > 0) {
                Copies.copy(operands.source(), operation.sentBytes, NativeAccess.ALL, dataOf(frame), payloadBytes);
            }
        } catch (RuntimeException | Error closedArena) {
            link.commit(frame, payloadBytes, false);
            throw closedArena;
        }
        // A loan delays the source's reuse, which pays only in an operation of several pieces.
        if (bytes < operation.bytes) {
            return link.commitLending(frame, operands.source(), operation.sentBytes, payloadBytes);
        }
        link.commit(frame, payloadBytes, true);
        return Link.NO_LOAN;
    }

    static RmaRequest read(long frame) {
        long kind = Requests.get(frame, KIND);
        OpCode opCode = OpCode.ALL.get((byte) kind);
        int bytes = (int) Requests.get(frame, BYTES);
        return new RmaRequest(
                senderOf(frame),
                flightOf(frame),
                opCode,
                MODES.get((byte) (kind >> 8)),
                kind >> 32 == NO_UPDATE ? null : Update.of((int) (kind >> 32)),
                Requests.get(frame, REGION),
                Requests.get(frame, OFFSET),
                bytes,
                Requests.get(frame, COUNTER),
                Requests.get(frame, VALUE),
                NativeAccess.ALL.asSlice(dataOf(frame), opCode.sourceBytes(bytes)));
    }

    /** The same request with its own copy of the source, so that it can outlast its frame. */
    RmaRequest kept() {
        MemorySegment copy = MemorySegment.ofArray(payload.toArray(JAVA_BYTE));
        return new RmaRequest(origin, flight, opCode, mode, update, region, offset, bytes, counter, value, copy);
    }

    /** Heads a claimed frame as this request's answer. */
    void answerIn(long frame, int target) {
        Requests.set(frame, SENDER, (long) target << 32 | flight);
        Requests.set(frame, KIND, ANSWER);
    }

    /** Its effect, which fetches straight into the answer's frame. One that fetches nothing needs none. */
    Operands operands(long answer) {
        MemorySegment result = answer == 0 ? MemorySegment.NULL : NativeAccess.ALL.asSlice(dataOf(answer), bytes);
        return new Operands(opCode, update, payload, result);
    }

    static boolean isAnswer(long frame) {
        return Requests.get(frame, KIND) == ANSWER;
    }

    static int senderOf(long frame) {
        return (int) (Requests.get(frame, SENDER) >> 32);
    }

    static int flightOf(long frame) {
        return (int) Requests.get(frame, SENDER);
    }

    static long dataOf(long frame) {
        return frame + Requests.HEADER_BYTES;
    }
}
