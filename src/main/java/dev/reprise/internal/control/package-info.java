/**
 * Ordered messages between ranks, agreement, and who is alive. Everything here runs under the progress lock unless it
 * says otherwise.
 */
@NullMarked
package dev.reprise.internal.control;

import org.jspecify.annotations.NullMarked;
