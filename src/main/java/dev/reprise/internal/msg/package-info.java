/** Ordered, credited messages between ranks, of any length, over the links of the transports. */
@Boundary
@NullMarked
package dev.reprise.internal.msg;

import dev.reprise.internal.jit.Boundary;
import org.jspecify.annotations.NullMarked;
