/** Sends and receives: their matching, and what becomes of them when a member goes. */
@NullMarked
package dev.reprise.internal.p2p;

import org.jspecify.annotations.NullMarked;
