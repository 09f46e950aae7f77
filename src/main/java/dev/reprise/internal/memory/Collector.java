package dev.reprise.internal.memory;

import dev.reprise.internal.wire.Log;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.management.JMException;
import javax.management.ObjectName;

/** Runs the garbage collector, which does not feel native memory and so would leave it unreachable but not freed. */
public final class Collector {
    private static final AtomicBoolean WARNED = new AtomicBoolean();

    private Collector() {}

    /**
     * Under {@code -XX:+DisableExplicitGC} it does what {@code jcmd GC.run} does, since the only other outcome is a
     * process that grows until it is killed. Cleaners run a little after this returns.
     */
    @SuppressWarnings("ExplicitGarbageCollection")
    public static void run() {
        WeakReference<Object> witness = new WeakReference<>(new Object());
        System.gc();
        if (witness.refersTo(null)) {
            return;
        }
        try {
            ManagementFactory.getPlatformMBeanServer()
                    .invoke(new ObjectName("com.sun.management:type=DiagnosticCommand"), "gcRun", null, null);
        } catch (JMException absent) {
            if (!WARNED.getAndSet(true)) {
                Log.get()
                        .log(
                                System.Logger.Level.WARNING,
                                "this JVM ignores System.gc() and has no GC.run command, so native memory that is"
                                        + " unreachable is freed only when the heap fills",
                                absent);
            }
        }
    }
}
