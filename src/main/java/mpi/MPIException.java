package mpi;

import com.google.errorprone.annotations.FormatMethod;
import dev.reprise.api.MismatchException;
import dev.reprise.api.PeerFailedException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What any call throws. It is unchecked, so programs compile whether or not they declare it. */
public class MPIException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** One of the {@code ERR_} constants. */
    private final int errorClass;

    /** Of the class {@code ERR_OTHER}. */
    public MPIException() {
        this("unknown error");
    }

    /** Of the class {@code ERR_OTHER}. */
    public MPIException(String message) {
        this(MPI.ERR_OTHER, message, null);
    }

    /** Of the class {@code ERR_OTHER}. */
    public MPIException(Throwable cause) {
        this(MPI.ERR_OTHER, cause.toString(), cause);
    }

    MPIException(int errorClass, @Nullable String message, @Nullable Throwable cause) {
        super(message, cause);
        this.errorClass = errorClass;
    }

    @FormatMethod
    static MPIException of(int errorClass, String format, @Nullable Object... values) {
        return new MPIException(errorClass, format.formatted(values), null);
    }

    static MPIException unsupported(String call) {
        return of(
                MPI.ERR_UNSUPPORTED_OPERATION,
                "%s is not supported: Reprise neither spawns nor connects processes",
                call);
    }

    /** Gives what Reprise threw its error class. */
    static MPIException from(RuntimeException thrown) {
        String message = String.valueOf(thrown.getMessage());
        int errorClass = switch (thrown) {
            case MPIException own -> own.errorClass;
            case PeerFailedException _ -> MPI.ERR_PROC_ABORTED;
            case MismatchException _ -> classOfMismatch(message);
            case IllegalArgumentException _ ->
                message.contains("buffer") || message.contains("block") ? MPI.ERR_BUFFER : MPI.ERR_ARG;
            default -> MPI.ERR_OTHER;
        };
        return thrown instanceof MPIException own
                ? own
                : new MPIException(errorClass, ByteOrders.explain(message), thrown);
    }

    private static int classOfMismatch(String message) {
        if (ByteOrders.isMismatch(message)) {
            return MPI.ERR_BUFFER;
        }
        if (message.contains("has room for")) {
            return MPI.ERR_TRUNCATE;
        }
        if (message.contains("the datatype is") || message.matches(".* with tag .* expects .*")) {
            return MPI.ERR_TYPE;
        }
        if (message.contains("the count is") || message.contains("which expects")) {
            return MPI.ERR_COUNT;
        }
        if (message.contains("the root is")) {
            return MPI.ERR_ROOT;
        }
        return message.contains("the operation") ? MPI.ERR_OP : MPI.ERR_NOT_SAME;
    }

    /** Runs a call of Reprise's. */
    static <T> T translate(Supplier<T> call) {
        try {
            return call.get();
        } catch (RuntimeException e) {
            throw from(e);
        }
    }

    /** {@return one of the {@code ERR_} constants} */
    public int getErrorClass() {
        return errorClass;
    }

    /** {@return the same as {@link #getErrorClass}} */
    public int getErrorCode() {
        return errorClass;
    }
}
