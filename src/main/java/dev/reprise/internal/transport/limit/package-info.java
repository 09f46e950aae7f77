/** Cuts large transfers into fragments, and bounds how many are in flight on any network transport. */
@NullMarked
package dev.reprise.internal.transport.limit;

import org.jspecify.annotations.NullMarked;
