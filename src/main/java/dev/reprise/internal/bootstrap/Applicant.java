package dev.reprise.internal.bootstrap;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A process that waits to join an elastic job, as the job's leader sees it. No call blocks. */
public interface Applicant {
    /** The rank with which it was started, or a number above all ranks. */
    int origin();

    /** Offers it a rank, and so ends its waiting. It answers with its {@link #entry}. */
    void invite(int rank, int size);

    /** Its bytes for the join. Null until they come, and empty if it has gone. */
    byte @Nullable [] entry();

    /** Gives it every rank's bytes. */
    void admit(List<byte[]> entries);

    /** Takes the invitation back. It may apply again. */
    void dismiss();
}
