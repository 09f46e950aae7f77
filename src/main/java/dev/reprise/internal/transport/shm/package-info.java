/** The transport between ranks of one host, which map each other's memory. */
@NullMarked
package dev.reprise.internal.transport.shm;

import org.jspecify.annotations.NullMarked;
