package dev.reprise.testing;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** What Reprise logs while this is open. */
public final class Warnings extends Handler implements AutoCloseable {
    private final Logger logger = Logger.getLogger("dev.reprise");
    private final List<String> lines = new CopyOnWriteArrayList<>();

    public Warnings() {
        logger.addHandler(this);
    }

    public List<String> lines() {
        return lines;
    }

    @Override
    public void publish(LogRecord record) {
        lines.add(new java.util.logging.SimpleFormatter().formatMessage(record));
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        logger.removeHandler(this);
    }
}
