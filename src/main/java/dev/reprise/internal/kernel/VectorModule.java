package dev.reprise.internal.kernel;

import com.google.common.base.Suppliers;
import java.util.function.Supplier;

/**
 * The module of the Vector API. A JVM that starts with an incubator module cannot use classes that were linked ahead of
 * time, which costs every job far more than vectors gain in a short one. So a launcher may give {@link #LATER} in place
 * of {@link #AT_START}, and the module is loaded when a job has earned it.
 */
public final class VectorModule {
    public static final String NAME = "jdk.incubator.vector";
    public static final String AT_START = "--add-modules=" + NAME;

    /** No public API will do: the JIT's intrinsics are open only to classes of the boot loader. */
    private static final String LOADER_PACKAGE = "jdk.internal.module";

    public static final String LATER = "--add-exports=java.base/" + LOADER_PACKAGE + "=ALL-UNNAMED";

    /** Every vector that is used divides this. */
    static final int WIDEST_BYTES = 64;

    /** A JVM that reports less has no vector unit to use, and would emulate one. */
    static final int NARROWEST_BYTES = 16;

    private static final boolean IN_BOOT_LAYER =
            ModuleLayer.boot().findModule(NAME).isPresent();

    static final boolean AVAILABLE =
            IN_BOOT_LAYER || Object.class.getModule().isExported(LOADER_PACKAGE, VectorModule.class.getModule());

    private static final Supplier<Integer> VECTOR_BYTES = Suppliers.memoize(VectorModule::load);

    private VectorModule() {}

    /** The size of a vector, or 0 if none can be used. No class that names the module may be touched before this. */
    static int vectorBytes() {
        return AVAILABLE ? VECTOR_BYTES.get() : 0;
    }

    private static int load() {
        if (!IN_BOOT_LAYER) {
            try {
                Object module = Class.forName(LOADER_PACKAGE + ".Modules")
                        .getMethod("loadModule", String.class)
                        .invoke(null, NAME);
                VectorModule.class.getModule().addReads((Module) module);
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("cannot load the Vector API; start Java with " + AT_START, e);
            }
        }
        int bytes = Lanes.vectorBytes();
        return bytes >= NARROWEST_BYTES && WIDEST_BYTES % bytes == 0 ? bytes : 0;
    }
}
