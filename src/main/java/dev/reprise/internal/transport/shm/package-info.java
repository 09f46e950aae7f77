/** The transport between ranks of one host, which map each other's memory. */
@Boundary
@NullMarked
package dev.reprise.internal.transport.shm;

import dev.reprise.internal.jit.Boundary;
import org.jspecify.annotations.NullMarked;
