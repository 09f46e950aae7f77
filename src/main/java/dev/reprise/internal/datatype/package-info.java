/** Views as runs and strides of bytes: copying between them, and finding where they overlap. */
@NullMarked
package dev.reprise.internal.datatype;

import org.jspecify.annotations.NullMarked;
