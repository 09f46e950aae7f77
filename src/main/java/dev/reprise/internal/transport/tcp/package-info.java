/** One-sided operations and control messages as frames on nonblocking, authenticated TCP connections. */
@Boundary
@NullMarked
package dev.reprise.internal.transport.tcp;

import dev.reprise.internal.jit.Boundary;
import org.jspecify.annotations.NullMarked;
