/** Ordered, credited messages between ranks, of any length, over the links of the transports. */
@NullMarked
package dev.reprise.internal.msg;

import org.jspecify.annotations.NullMarked;
