/** Connections between the holders of a secret, in the clear or under TLS. */
@Boundary
@NullMarked
package dev.reprise.internal.net;

import dev.reprise.internal.jit.Boundary;
import org.jspecify.annotations.NullMarked;
