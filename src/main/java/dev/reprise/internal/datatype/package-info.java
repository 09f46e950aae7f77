/** Views as runs and strides of bytes: copying between them, and finding where they overlap. */
@Boundary
@NullMarked
package dev.reprise.internal.datatype;

import dev.reprise.internal.jit.Boundary;
import org.jspecify.annotations.NullMarked;
