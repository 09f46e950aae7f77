/** The transport over UCX, through jucx. Nothing of jucx is touched before {@code UcxLibrary} has loaded UCX. */
@Boundary
@NullMarked
package dev.reprise.internal.transport.ucx;

import dev.reprise.internal.jit.Boundary;
import org.jspecify.annotations.NullMarked;
