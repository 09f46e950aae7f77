/** One-shot collectives: the catalog's schedules, run over messages. */
@NullMarked
package dev.reprise.internal.coll;

import org.jspecify.annotations.NullMarked;
