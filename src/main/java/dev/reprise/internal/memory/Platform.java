package dev.reprise.internal.memory;

import dev.reprise.internal.wire.Log;
import java.lang.foreign.MemorySegment;

/** What this JVM and its system let Reprise use. */
public final class Platform {
    public static final boolean LINUX = System.getProperty("os.name").equals("Linux");
    /** Whether restricted methods may be called. */
    public static final boolean NATIVE_ACCESS = hasNativeAccess();

    public static final String HOW_TO_GRANT =
            "this JVM denies native access: start it with --enable-native-access=ALL-UNNAMED, or =dev.reprise for the"
                    + " module";

    private Platform() {}

    @SuppressWarnings("restricted")
    private static boolean hasNativeAccess() {
        try {
            return MemorySegment.NULL.reinterpret(1).byteSize() == 1;
        } catch (IllegalCallerException denied) {
            Log.get().log(System.Logger.Level.INFO, "Ranks use tcp, and copy all buffers, because " + HOW_TO_GRANT);
            return false;
        }
    }
}
