package dev.reprise.internal.request;

import dev.reprise.api.Request;
import java.util.List;

/** Every {@link Request} implements this. It leads {@link Request#awaitAny}, which is static, to the rank's engine. */
public interface Selectable {
    /** Waits until one of the requests is done or has failed, and returns its index. The first of them is this one. */
    int awaitAmong(List<? extends Request<?>> requests);
}
