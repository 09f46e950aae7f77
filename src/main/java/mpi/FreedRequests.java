package mpi;

import dev.reprise.api.PeerException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** The requests that were freed while under way. Nobody is left to throw to, so one that fails ends the job. */
final class FreedRequests {
    private static final Set<Request> UNDER_WAY = new HashSet<>();

    private FreedRequests() {}

    @SuppressWarnings("FutureReturnValueIgnored") // Its last stage ends the job on a failure.
    static void adopt(Request request, List<dev.reprise.api.Request<?>> pending) {
        CompletableFuture<?>[] parts = pending.stream()
                .map(dev.reprise.api.Request::toCompletableFuture)
                .toArray(CompletableFuture<?>[]::new);
        synchronized (FreedRequests.class) {
            UNDER_WAY.add(request);
        }
        CompletableFuture.allOf(parts).whenComplete((_, _) -> settle(request, true));
    }

    /** Looks at each once more, so that the process cannot end before a failure that has happened is seen. */
    static synchronized void settleAll() {
        List.copyOf(UNDER_WAY).forEach(request -> settle(request, false));
    }

    private static synchronized void settle(Request request, boolean block) {
        try {
            if (UNDER_WAY.contains(request) && request.finishUnheard(block)) {
                UNDER_WAY.remove(request);
            }
        } catch (MPIException error) {
            // What is still pending when the ranks leave is withdrawn, and that is no fault.
            if (!(error.getCause() instanceof PeerException gone && (Job.isLeaving() || gone.rank() == Job.rank()))) {
                Job.fail(error, "met this error in a request that it had freed, and ends the job");
            }
            UNDER_WAY.remove(request);
        }
    }
}
