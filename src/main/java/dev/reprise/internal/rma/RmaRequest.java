package dev.reprise.internal.rma;

import dev.reprise.api.LockMode;
import dev.reprise.internal.control.CallContext;
import dev.reprise.internal.kernel.Copies;
import dev.reprise.internal.wire.WireReader;
import dev.reprise.internal.wire.WireWriter;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;

/**
 * One piece of an operation, as the active message that asks its target's progress to apply it. Each is answered, with
 * what it fetched if anything, and that answer is the origin's credit for another.
 *
 * @param flight what the origin calls it
 * @param update an {@link Update#code}, or {@link #NO_UPDATE}
 * @param counter what to raise afterwards, or {@link Operation#SILENT}
 */
record RmaRequest(
        int flight,
        OpCode opCode,
        long region,
        long offset,
        int bytes,
        int update,
        LockMode mode,
        long counter,
        long value,
        byte[] payload) {
    static final int MOST_BYTES = 16 << 10;

    private static final int NO_UPDATE = -1;
    private static final List<LockMode> MODES = List.of(LockMode.values());

    /** The message for the next piece of an operation. */
    static byte[] write(CallContext channel, int flight, Operation operation, int bytes) {
        Operands operands = operation.operands;
        int payloadBytes = operands.opCode().sourceBytes(bytes);
        WireWriter header = channel.activeMessage()
                .putBoolean(false)
                .putInt(flight)
                .putEnum(operands.opCode())
                .putLong(operation.region == null ? 0 : operation.region.descriptor.id())
                .putLong(operation.offset + operation.sentBytes)
                .putInt(bytes)
                .putInt(
                        operands.update() == null
                                ? NO_UPDATE
                                : operands.update().code())
                .putEnum(operation.mode)
                .putLong(operation.signalsWith(bytes) ? operation.counter : Operation.SILENT)
                .putLong(operation.value);
        byte[] message = withRoom(header, payloadBytes);
        if (payloadBytes > 0) {
            Copies.copy(
                    operands.source(),
                    operation.sentBytes,
                    MemorySegment.ofArray(message),
                    message.length - payloadBytes,
                    payloadBytes);
        }
        return message;
    }

    /** Takes the first word of a message. An answer goes on with its flight and its bytes. */
    static boolean isAnswer(WireReader in) {
        return in.getBoolean();
    }

    static RmaRequest read(WireReader in) {
        return new RmaRequest(
                in.getInt(),
                in.getEnum(OpCode.ALL),
                in.getLong(),
                in.getLong(),
                in.getInt(),
                in.getInt(),
                in.getEnum(MODES),
                in.getLong(),
                in.getLong(),
                in.getBytes());
    }

    /** The answer, with room at its end for what is fetched. */
    byte[] blankAnswer(CallContext channel) {
        return withRoom(channel.activeMessage().putBoolean(true).putInt(flight), fetchedBytes());
    }

    /** The effect that fetches straight into an answer. */
    Operands operands(byte[] answer) {
        return new Operands(
                opCode,
                update == NO_UPDATE ? null : Update.of(update),
                MemorySegment.ofArray(payload),
                MemorySegment.ofArray(answer).asSlice(answer.length - fetchedBytes()));
    }

    private int fetchedBytes() {
        return opCode.fetches() ? bytes : 0;
    }

    /** Ends a message as {@link WireWriter#putBytes} would, and spares the payload two copies. */
    private static byte[] withRoom(WireWriter header, int bytes) {
        byte[] start = header.putInt(bytes).toBytes();
        return Arrays.copyOf(start, start.length + bytes);
    }
}
