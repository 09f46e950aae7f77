/** Who advances a rank's work, and how they idle. */
@Boundary
@NullMarked
package dev.reprise.internal.progress;

import dev.reprise.internal.jit.Boundary;
import org.jspecify.annotations.NullMarked;
