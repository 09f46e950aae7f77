/** One-sided operations and control messages as frames on nonblocking, authenticated TCP connections. */
@NullMarked
package dev.reprise.internal.transport.tcp;

import org.jspecify.annotations.NullMarked;
