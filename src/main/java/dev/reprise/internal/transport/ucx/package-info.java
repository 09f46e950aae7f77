/** The transport over UCX, through jucx. Nothing of jucx is touched before {@code UcxLibrary} has loaded UCX. */
@NullMarked
package dev.reprise.internal.transport.ucx;

import org.jspecify.annotations.NullMarked;
