/** One-shot collectives: the catalog's schedules, run over messages. */
@Boundary
@NullMarked
package dev.reprise.internal.coll;

import dev.reprise.internal.jit.Boundary;
import org.jspecify.annotations.NullMarked;
