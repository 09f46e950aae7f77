package mpi;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The predefined objects of MPI, and the calls that belong to no other. */
public final class MPI extends Constants {
    public static final Datatype BYTE = Datatype.predefined("BYTE", Element.BYTE);
    public static final Datatype CHAR = Datatype.predefined("CHAR", Element.CHAR);
    public static final Datatype SHORT = Datatype.predefined("SHORT", Element.SHORT);
    public static final Datatype INT = Datatype.predefined("INT", Element.INT);
    public static final Datatype LONG = Datatype.predefined("LONG", Element.LONG);
    public static final Datatype FLOAT = Datatype.predefined("FLOAT", Element.FLOAT);
    public static final Datatype DOUBLE = Datatype.predefined("DOUBLE", Element.DOUBLE);
    public static final Datatype BOOLEAN = Datatype.predefined("BOOLEAN", Element.BOOLEAN);
    public static final Datatype OBJECT = Datatype.predefined("OBJECT", Element.OBJECT);
    public static final Datatype PACKED = Datatype.predefined("PACKED", Element.BYTE);
    public static final Datatype FLOAT_COMPLEX = Datatype.predefined("FLOAT_COMPLEX", Element.FLOAT, Element.FLOAT);
    public static final Datatype DOUBLE_COMPLEX = Datatype.predefined("DOUBLE_COMPLEX", Element.DOUBLE, Element.DOUBLE);
    public static final Datatype SHORT2 = Datatype.predefined("SHORT2", Element.SHORT, Element.SHORT);
    public static final Datatype INT2 = Datatype.predefined("INT2", Element.INT, Element.INT);
    public static final Datatype LONG2 = Datatype.predefined("LONG2", Element.LONG, Element.LONG);
    public static final Datatype FLOAT2 = Datatype.predefined("FLOAT2", Element.FLOAT, Element.FLOAT);
    public static final Datatype DOUBLE2 = Datatype.predefined("DOUBLE2", Element.DOUBLE, Element.DOUBLE);
    public static final Datatype SHORT_INT = Datatype.predefined("SHORT_INT", Element.SHORT, Element.INT);
    public static final Datatype LONG_INT = Datatype.predefined("LONG_INT", Element.LONG, Element.INT);
    public static final Datatype FLOAT_INT = Datatype.predefined("FLOAT_INT", Element.FLOAT, Element.INT);
    public static final Datatype DOUBLE_INT = Datatype.predefined("DOUBLE_INT", Element.DOUBLE, Element.INT);
    public static final Datatype DATATYPE_NULL = Datatype.predefined("DATATYPE_NULL");
    public static final Datatype NULL = DATATYPE_NULL;
    public static final Datatype LB = Datatype.bound(true);
    public static final Datatype UB = Datatype.bound(false);

    public static final Int2 int2 = new Int2();
    public static final ShortInt shortInt = new ShortInt();
    public static final LongInt longInt = new LongInt();
    public static final FloatInt floatInt = new FloatInt();
    public static final DoubleInt doubleInt = new DoubleInt();

    public static final Op MAX = new Op(Operator.MAX);
    public static final Op MIN = new Op(Operator.MIN);
    public static final Op SUM = new Op(Operator.SUM);
    public static final Op PROD = new Op(Operator.PROD);
    public static final Op LAND = new Op(Operator.LAND);
    public static final Op BAND = new Op(Operator.BAND);
    public static final Op LOR = new Op(Operator.LOR);
    public static final Op BOR = new Op(Operator.BOR);
    public static final Op LXOR = new Op(Operator.LXOR);
    public static final Op BXOR = new Op(Operator.BXOR);
    public static final Op MINLOC = new Op(Operator.MINLOC);
    public static final Op MAXLOC = new Op(Operator.MAXLOC);
    public static final Op REPLACE = new Op(Operator.REPLACE);
    public static final Op NO_OP = new Op(Operator.NO_OP);

    public static final Errhandler ERRORS_ARE_FATAL = new Errhandler(true);
    public static final Errhandler ERRORS_ABORT = new Errhandler(true);
    public static final Errhandler ERRORS_RETURN = new Errhandler(false);

    public static final Intracomm COMM_WORLD = Intracomm.named("MPI_COMM_WORLD");
    public static final Intracomm COMM_SELF = Intracomm.named("MPI_COMM_SELF");
    public static final Comm COMM_NULL = Intracomm.named("MPI_COMM_NULL");
    public static final Group GROUP_EMPTY = new Group(new int[0]);
    public static final Group GROUP_NULL = new Group(null);
    public static final Request REQUEST_NULL = new Request(null);
    public static final Status EMPTY_STATUS = new Status();
    public static final Info INFO_ENV = new Info();
    public static final Info INFO_NULL = Info.none();
    public static final int NUM_OF_PROCESSORS = Runtime.getRuntime().availableProcessors();

    private static final int MPJ_ARGUMENTS = 3;
    private static final long ORIGIN_NANOS = System.nanoTime();
    private static volatile int threadLevel = THREAD_MULTIPLE;

    private MPI() {}

    /** {@return the program's own arguments} Joins the job. */
    @CanIgnoreReturnValue
    public static String[] Init(String @Nullable [] args) {
        Job.init();
        INFO_ENV.describeEnvironment();
        String[] given = args == null ? new String[0] : args;
        return Job.launchedAsMpj && given.length >= MPJ_ARGUMENTS
                ? Arrays.copyOfRange(given, MPJ_ARGUMENTS, given.length)
                : given;
    }

    /** {@return the level that was asked for} Any threads may call, whatever it is. */
    public static int InitThread(String @Nullable [] args, int required) {
        Init(args);
        threadLevel = Math.clamp(required, THREAD_SINGLE, THREAD_MULTIPLE);
        return threadLevel;
    }

    /** {@return the program's own arguments} As {@link #Init}. */
    public static String[] initThread(int required, int provided, String[] args) {
        return Init(args);
    }

    /** {@code MPI_Finalize}. */
    public static void Finalize() {
        Job.finish();
    }

    /** {@code MPI_Query_thread}. */
    public static int queryThread() {
        return threadLevel;
    }

    /** {@code MPI_Is_thread_main}. */
    public static boolean isThreadMain() {
        return Job.isMainThread();
    }

    /** {@code MPI_Is_thread_main}. */
    public static boolean isMainThread() {
        return Job.isMainThread();
    }

    /** {@code MPI_Initialized}. */
    public static boolean isInitialized() {
        return Job.isInitialized();
    }

    /** {@code MPI_Initialized}. */
    public static boolean Initialized() {
        return Job.isInitialized();
    }

    /** {@code MPI_Finalized}. */
    public static boolean isFinalized() {
        return Job.isFinalized();
    }

    /** {@code MPI_Wtime}. */
    public static double wtime() {
        return (System.nanoTime() - ORIGIN_NANOS) / 1e9;
    }

    /** {@code MPI_Wtime}. */
    public static double Wtime() {
        return (System.nanoTime() - ORIGIN_NANOS) / 1e9;
    }

    /** {@code MPI_Wtick}. */
    public static double wtick() {
        return 1e-9;
    }

    /** {@code MPI_Wtick}. */
    public static double Wtick() {
        return 1e-9;
    }

    /** {@code MPI_Get_version}. */
    public static Version getVersion() {
        return new Version(VERSION, SUBVERSION);
    }

    /** {@code MPI_Get_library_version}. */
    public static String getLibVersion() {
        return "Reprise " + Objects.toString(MPI.class.getPackage().getImplementationVersion(), "");
    }

    /** {@code MPI_Get_processor_name}. */
    public static String Get_processor_name() {
        return getProcessorName();
    }

    /** {@code MPI_Buffer_detach}. */
    public static byte @Nullable [] detachBuffer() {
        return SendBuffer.detach();
    }

    /** {@code MPI_Buffer_detach}. */
    public static byte @Nullable [] Buffer_detach() {
        return SendBuffer.detach();
    }

    /** {@code MPI_Errhandler_get}. */
    public static Errhandler Errorhandler_get() {
        return COMM_WORLD.getErrhandler();
    }

    /** {@code MPI_Get_processor_name}. */
    public static String getProcessorName() {
        try {
            return InetAddress.getLocalHost().getHostName();
        } catch (UnknownHostException unresolved) {
            /* Its message begins with the name. */
            return String.valueOf(unresolved.getMessage()).replaceFirst(":.*", "");
        }
    }

    /** {@code MPI_Errhandler_set}. */
    public static void Errorhandler_set(Errhandler handler) {
        COMM_WORLD.setErrhandler(handler);
    }

    /** {@code MPI_Buffer_attach}. */
    public static void attachBuffer(byte[] buffer) {
        SendBuffer.attach(buffer, buffer.length);
    }

    /** {@code MPI_Buffer_attach}. */
    public static void Buffer_attach(byte[] buffer) {
        attachBuffer(buffer);
    }

    /** {@code MPI_Buffer_attach}. */
    public static void Buffer_attach(ByteBuffer buffer) {
        SendBuffer.attach(null, buffer.capacity());
    }

    /** {@code MPI_Pcontrol}, which does nothing, as the standard allows. */
    public static void pControl(int level, @Nullable Object value) {}

    /**
     * {@return a direct buffer in the machine's byte order} It is freed once it is unreachable. Between {@code Init}
     * and {@code Finalize}, it is memory that peers read where it lies.
     */
    public static ByteBuffer newByteBuffer(int capacity) {
        checkArgument(capacity >= 0, "the capacity %s is negative", capacity);
        ByteBuffer buffer = Job.isInitialized() && !Job.isFinalized()
                ? MPIException.translate(() -> Job.world().allocate(dev.reprise.api.Datatype.BYTE, capacity))
                        .asByteBuffer()
                : ByteBuffer.allocateDirect(capacity);
        return buffer.order(ByteOrder.nativeOrder());
    }

    /** {@return a direct buffer, as {@link #newByteBuffer} makes them} */
    public static CharBuffer newCharBuffer(int capacity) {
        return newByteBuffer(Math.multiplyExact(capacity, 2)).asCharBuffer();
    }

    /** {@return a direct buffer, as {@link #newByteBuffer} makes them} */
    public static ShortBuffer newShortBuffer(int capacity) {
        return newByteBuffer(Math.multiplyExact(capacity, 2)).asShortBuffer();
    }

    /** {@return a direct buffer, as {@link #newByteBuffer} makes them} */
    public static IntBuffer newIntBuffer(int capacity) {
        return newByteBuffer(Math.multiplyExact(capacity, 4)).asIntBuffer();
    }

    /** {@return a direct buffer, as {@link #newByteBuffer} makes them} */
    public static LongBuffer newLongBuffer(int capacity) {
        return newByteBuffer(Math.multiplyExact(capacity, 8)).asLongBuffer();
    }

    /** {@return a direct buffer, as {@link #newByteBuffer} makes them} */
    public static FloatBuffer newFloatBuffer(int capacity) {
        return newByteBuffer(Math.multiplyExact(capacity, 4)).asFloatBuffer();
    }

    /** {@return a direct buffer, as {@link #newByteBuffer} makes them} */
    public static DoubleBuffer newDoubleBuffer(int capacity) {
        return newByteBuffer(Math.multiplyExact(capacity, 8)).asDoubleBuffer();
    }

    /** {@return a buffer from an index on} */
    public static ByteBuffer slice(ByteBuffer buffer, int offset) {
        return buffer.duplicate().clear().position(offset).slice().order(buffer.order());
    }

    /** {@return an array from an index on} */
    public static ByteBuffer slice(byte[] array, int offset) {
        return slice(ByteBuffer.wrap(array).order(ByteOrder.nativeOrder()), offset);
    }

    /** {@return a buffer from an index on} */
    public static CharBuffer slice(CharBuffer buffer, int offset) {
        return buffer.duplicate().clear().position(offset).slice();
    }

    /** {@return an array from an index on} */
    public static CharBuffer slice(char[] array, int offset) {
        return slice(CharBuffer.wrap(array), offset);
    }

    /** {@return a buffer from an index on} */
    public static ShortBuffer slice(ShortBuffer buffer, int offset) {
        return buffer.duplicate().clear().position(offset).slice();
    }

    /** {@return an array from an index on} */
    public static ShortBuffer slice(short[] array, int offset) {
        return slice(ShortBuffer.wrap(array), offset);
    }

    /** {@return a buffer from an index on} */
    public static IntBuffer slice(IntBuffer buffer, int offset) {
        return buffer.duplicate().clear().position(offset).slice();
    }

    /** {@return an array from an index on} */
    public static IntBuffer slice(int[] array, int offset) {
        return slice(IntBuffer.wrap(array), offset);
    }

    /** {@return a buffer from an index on} */
    public static LongBuffer slice(LongBuffer buffer, int offset) {
        return buffer.duplicate().clear().position(offset).slice();
    }

    /** {@return an array from an index on} */
    public static LongBuffer slice(long[] array, int offset) {
        return slice(LongBuffer.wrap(array), offset);
    }

    /** {@return a buffer from an index on} */
    public static FloatBuffer slice(FloatBuffer buffer, int offset) {
        return buffer.duplicate().clear().position(offset).slice();
    }

    /** {@return an array from an index on} */
    public static FloatBuffer slice(float[] array, int offset) {
        return slice(FloatBuffer.wrap(array), offset);
    }

    /** {@return a buffer from an index on} */
    public static DoubleBuffer slice(DoubleBuffer buffer, int offset) {
        return buffer.duplicate().clear().position(offset).slice();
    }

    /** {@return an array from an index on} */
    public static DoubleBuffer slice(double[] array, int offset) {
        return slice(DoubleBuffer.wrap(array), offset);
    }
}
