/**
 * Ordered messages between ranks, agreement, and who is alive. Everything here runs under the progress lock unless it
 * says otherwise.
 */
@Boundary
@NullMarked
package dev.reprise.internal.control;

import dev.reprise.internal.jit.Boundary;
import org.jspecify.annotations.NullMarked;
