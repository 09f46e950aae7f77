/** Sends and receives: their matching, and what becomes of them when a member goes. */
@Boundary
@NullMarked
package dev.reprise.internal.p2p;

import dev.reprise.internal.jit.Boundary;
import org.jspecify.annotations.NullMarked;
