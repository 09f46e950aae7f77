/** Dynamic windows: their nonblocking creation, the memory attached to them, and its retirement. */
@NullMarked
package dev.reprise.internal.exposure;

import org.jspecify.annotations.NullMarked;
