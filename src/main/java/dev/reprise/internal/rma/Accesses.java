package dev.reprise.internal.rma;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.api.Datatype;
import dev.reprise.api.Region;
import dev.reprise.internal.jit.Boundary;
import dev.reprise.internal.types.MemoryTypes;
import dev.reprise.internal.wire.Failure;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Checks the calls that touch a region, and hands them to their targets. A refused call changes nothing. */
final class Accesses {
    private final WindowLifecycle life;
    private final WindowState members;
    private final EpochRules rules;
    private final Synchronisation synchronisation;
    private boolean ordered = true;

    Accesses(WindowLifecycle life, WindowState members, EpochRules rules, Synchronisation synchronisation) {
        this.life = life;
        this.members = members;
        this.rules = rules;
        this.synchronisation = synchronisation;
    }

    void setOrdered(boolean ordered) {
        this.ordered = ordered;
    }

    /** {@code type} is null for a put or get of a segment, which names none. */
    @CanIgnoreReturnValue
    @Boundary
    Operation issue(
            String call, Operands operands, Region target, long offset, @Nullable Datatype type, boolean signals) {
        life.checkUsable();
        WindowRegion region = members.regionTable.check(target);
        int owner = region.owner();
        long bytes = operands.bytes();
        rules.checkAccess(call, owner);
        region.checkBounds(offset, bytes);
        checkBuffers(operands, region, offset);
        if (bytes > 0) {
            checkTypes(operands, region, offset, type);
        }
        rules.noteAccess();
        members.stats.operations++;
        members.stats.bytes += bytes;
        if (!signals && (bytes == 0 || tryAtOnce(operands, region, offset, bytes))) {
            return Operation.LANDED;
        }
        Operation operation = bytes > 0
                ? new Operation(operands, region, offset)
                : Operation.raising(OpCode.SIGNAL, Operation.SILENT, 0);
        operation.ordered = ordered && operands.opCode().isAtomic();
        if (signals) {
            synchronisation.addSignal(operation, owner);
        }
        checkPresent(owner);
        guarded(() -> members.submit(owner, operation));
        return operation;
    }

    private boolean tryAtOnce(Operands operands, WindowRegion region, long offset, long bytes) {
        checkPresent(region.owner());
        try {
            return members.target(region.owner()).tryAtOnce(operands, region, offset, bytes);
        } catch (RuntimeException | Error e) {
            life.fail(e);
            life.checkUsable();
            throw e;
        }
    }

    /** Runs a step that sends. Whatever it throws, it leaves the peers in doubt, so the window fails. */
    void guarded(Runnable step) {
        try {
            step.run();
        } catch (RuntimeException | Error e) {
            life.fail(e);
        }
        life.checkUsable();
        life.wake();
    }

    private void checkPresent(int owner) {
        Failure gone = members.closeProtocol.whyGone(owner);
        if (gone != null) {
            life.fail(gone);
            life.checkUsable();
        }
    }

    private static void checkTypes(Operands operands, WindowRegion region, long offset, @Nullable Datatype named) {
        OpCode opCode = operands.opCode();
        Datatype type =
                named != null ? named : region.typeOfCopy(opCode.fetches() ? operands.result() : operands.source());
        MemoryTypes.check("source", operands.source(), type);
        MemoryTypes.check(opCode == OpCode.GET ? "destination" : "result", operands.result(), type);
        region.checkElements(offset, operands.bytes(), type, opCode.isAtomic());
    }

    private void checkBuffers(Operands operands, WindowRegion region, long offset) {
        Segments.checkReadable("source", operands.source());
        if (operands.opCode().fetches()) {
            Segments.checkWritable(operands.opCode() == OpCode.GET ? "destination" : "result", operands.result());
        }
        if (operands.opCode() == OpCode.GET_ACCUMULATE) {
            long sourceBytes = operands.source().byteSize();
            checkArgument(
                    sourceBytes == operands.bytes(),
                    "the source has %s bytes, and the result %s",
                    sourceBytes,
                    operands.bytes());
            checkArgument(!Segments.overlap(operands.source(), operands.result()), "the source overlaps the result");
        }
        if (region.owner() == members.rank() && operands.view() == null) {
            MemorySegment accessed = region.slice(offset, operands.bytes());
            checkArgument(
                    !Segments.overlap(accessed, operands.source()) && !Segments.overlap(accessed, operands.result()),
                    "a buffer overlaps the bytes of %s that it accesses",
                    region);
        }
    }
}
