/** Cuts large transfers into fragments, and bounds how many are in flight on any network transport. */
@Boundary
@NullMarked
package dev.reprise.internal.transport.limit;

import dev.reprise.internal.jit.Boundary;
import org.jspecify.annotations.NullMarked;
