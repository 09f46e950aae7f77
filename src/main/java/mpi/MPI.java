package mpi;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.api.Communicator;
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

/**
 * The constants and predefined objects of MPI, and the calls that belong to no other. The numbers are compile-time
 * constants, so programs can switch on them.
 */
public class MPI implements MpjFields {
    // Ranks, tags and missing values.
    public static final int ANY_SOURCE = Communicator.ANY_SOURCE;
    public static final int ANY_TAG = Communicator.ANY_TAG;
    public static final int PROC_NULL = Communicator.NO_RANK;
    public static final int ROOT = -4;
    public static final int UNDEFINED = -32766;

    // Levels of thread support.
    public static final int THREAD_SINGLE = 0;
    public static final int THREAD_FUNNELED = 1;
    public static final int THREAD_SERIALIZED = 2;
    public static final int THREAD_MULTIPLE = 3;

    // Topologies, and the results of comparisons. Classes that were compiled against MPJ Express hold its results.
    public static final int CART = 1;
    public static final int GRAPH = 2;
    public static final int DIST_GRAPH = 3;
    public static final int IDENT = 0;
    public static final int SIMILAR = 1;
    public static final int UNEQUAL = 2;
    public static final int CONGRUENT = 3;

    // The keys of attributes.
    public static final int KEYVAL_INVALID = -1;
    public static final int TAG_UB = 0;
    public static final int HOST = 1;
    public static final int IO = 2;
    public static final int WTIME_IS_GLOBAL = 3;
    public static final int APPNUM = 4;
    public static final int LASTUSEDCODE = 5;
    public static final int UNIVERSE_SIZE = 6;
    public static final int WIN_BASE = 7;
    public static final int WIN_SIZE = 8;
    public static final int WIN_DISP_UNIT = 9;

    // Limits and versions.
    public static final int VERSION = 3;
    public static final int SUBVERSION = 1;
    public static final int BSEND_OVERHEAD = 128;
    public static final int SEND_OVERHEAD = 0;
    public static final int RECV_OVERHEAD = 0;
    public static final int MAX_OBJECT_NAME = 64;
    public static final int MAX_PORT_NAME = 1024;
    public static final int MAX_DATAREP_STRING = 128;
    public static final int MAX_INFO_KEY = 255;
    public static final int MAX_INFO_VAL = 1024;

    // Arrays.
    public static final int ORDER_C = 0;
    public static final int ORDER_FORTRAN = 1;
    public static final int DISTRIBUTE_BLOCK = 0;
    public static final int DISTRIBUTE_CYCLIC = 1;
    public static final int DISTRIBUTE_NONE = 2;
    public static final int DISTRIBUTE_DFLT_DARG = -1;

    // Windows.
    public static final int MODE_NOCHECK = 1;
    public static final int MODE_NOPRECEDE = 2;
    public static final int MODE_NOPUT = 4;
    public static final int MODE_NOSTORE = 8;
    public static final int MODE_NOSUCCEED = 16;
    public static final int LOCK_EXCLUSIVE = 1;
    public static final int LOCK_SHARED = 2;

    // Error classes.
    public static final int SUCCESS = 0;
    public static final int ERR_BUFFER = 1;
    public static final int ERR_COUNT = 2;
    public static final int ERR_TYPE = 3;
    public static final int ERR_TAG = 4;
    public static final int ERR_COMM = 5;
    public static final int ERR_RANK = 6;
    public static final int ERR_REQUEST = 7;
    public static final int ERR_ROOT = 8;
    public static final int ERR_GROUP = 9;
    public static final int ERR_OP = 10;
    public static final int ERR_TOPOLOGY = 11;
    public static final int ERR_DIMS = 12;
    public static final int ERR_ARG = 13;
    public static final int ERR_UNKNOWN = 14;
    public static final int ERR_TRUNCATE = 15;
    public static final int ERR_OTHER = 16;
    public static final int ERR_INTERN = 17;
    public static final int ERR_IN_STATUS = 18;
    public static final int ERR_PENDING = 19;
    public static final int ERR_ACCESS = 20;
    public static final int ERR_AMODE = 21;
    public static final int ERR_ASSERT = 22;
    public static final int ERR_BAD_FILE = 23;
    public static final int ERR_BASE = 24;
    public static final int ERR_CONVERSION = 25;
    public static final int ERR_DISP = 26;
    public static final int ERR_DUP_DATAREP = 27;
    public static final int ERR_FILE_EXISTS = 28;
    public static final int ERR_FILE_IN_USE = 29;
    public static final int ERR_FILE = 30;
    public static final int ERR_INFO_KEY = 31;
    public static final int ERR_INFO_NOKEY = 32;
    public static final int ERR_INFO_VALUE = 33;
    public static final int ERR_INFO = 34;
    public static final int ERR_IO = 35;
    public static final int ERR_KEYVAL = 36;
    public static final int ERR_LOCKTYPE = 37;
    public static final int ERR_NAME = 38;
    public static final int ERR_NO_MEM = 39;
    public static final int ERR_NOT_SAME = 40;
    public static final int ERR_NO_SPACE = 41;
    public static final int ERR_NO_SUCH_FILE = 42;
    public static final int ERR_PORT = 43;
    public static final int ERR_QUOTA = 44;
    public static final int ERR_READ_ONLY = 45;
    public static final int ERR_RMA_CONFLICT = 46;
    public static final int ERR_RMA_SYNC = 47;
    public static final int ERR_SERVICE = 48;
    public static final int ERR_SIZE = 49;
    public static final int ERR_SPAWN = 50;
    public static final int ERR_UNSUPPORTED_DATAREP = 51;
    public static final int ERR_UNSUPPORTED_OPERATION = 52;
    public static final int ERR_WIN = 53;
    public static final int ERR_PROC_ABORTED = 54;
    public static final int ERR_SYSRESOURCE = 55;
    public static final int ERR_LASTCODE = 56;

    // The predefined objects.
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
    private static final StackWalker CALLERS = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
    private static final long ORIGIN_NANOS = System.nanoTime();
    private static volatile int threadLevel = THREAD_MULTIPLE;

    /** For programs that inherit the constants, as both dialects allow. */
    public MPI() {}

    /** {@return the program's own arguments} Joins the job. */
    @CanIgnoreReturnValue
    public static String[] Init(String @Nullable [] args) {
        return init(args, CALLERS.getCallerClass());
    }

    /** Objects that arrive in messages get their classes from the caller's loader. */
    @CanIgnoreReturnValue
    private static String[] init(String @Nullable [] args, Class<?> caller) {
        Job.init(caller);
        INFO_ENV.describeEnvironment();
        String[] given = args == null ? new String[0] : args;
        return Job.launchedAsMpj && given.length >= MPJ_ARGUMENTS
                ? Arrays.copyOfRange(given, MPJ_ARGUMENTS, given.length)
                : given;
    }

    /** {@return the level that was asked for} Any threads may call, whatever it is. */
    public static int InitThread(String @Nullable [] args, int required) {
        init(args, CALLERS.getCallerClass());
        threadLevel = Math.clamp(required, THREAD_SINGLE, THREAD_MULTIPLE);
        return threadLevel;
    }

    /** {@return the program's own arguments} As {@link #Init}. */
    public static String[] initThread(int required, int provided, String[] args) {
        return init(args, CALLERS.getCallerClass());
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

    /** {@return whether {@code Init} has been called} As in MPJ Express, {@code Finalize} undoes that. */
    public static boolean Initialized() {
        return Job.isRunning();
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
    public static void Buffer_detach() {
        SendBuffer.detach();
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
        ByteBuffer buffer = Job.isRunning()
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
