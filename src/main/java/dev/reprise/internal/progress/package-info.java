/** Who advances a rank's work, and how they idle. */
@NullMarked
package dev.reprise.internal.progress;

import org.jspecify.annotations.NullMarked;
