package dev.reprise.internal.comm;

import dev.reprise.internal.progress.WaitCondition;

/** Something that a caller waits for, and that can say what holds it up. */
public interface Pending extends WaitCondition, Waitable {}
