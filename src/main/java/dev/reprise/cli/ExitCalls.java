package dev.reprise.cli;

import com.google.common.base.CharMatcher;
import java.util.function.ObjIntConsumer;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/**
 * Hears of each call of {@link Runtime#exit}, by the log message that it documents. That comes on the caller's thread,
 * with the status, before the JVM begins to shut down; a shutdown hook would have none of the three.
 */
final class ExitCalls extends Handler {
    /** The JDK forgets a logger, with its handlers, once nobody refers to it. */
    private static final Logger LOGGER = Logger.getLogger("java.lang.Runtime");

    private final ObjIntConsumer<Throwable> listener;

    private ExitCalls(ObjIntConsumer<Throwable> listener) {
        this.listener = listener;
    }

    /** The listener gets the call's stack trace and status. The exit goes ahead if the listener returns. */
    static void listen(ObjIntConsumer<Throwable> listener) {
        LOGGER.setUseParentHandlers(false);
        LOGGER.addHandler(new ExitCalls(listener));
        LOGGER.setLevel(Level.FINE);
    }

    @Override
    public void publish(LogRecord call) {
        String status = CharMatcher.anyOf("-0123456789").retainFrom(call.getMessage());
        listener.accept(call.getThrown(), Integer.parseInt(status));
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
}
