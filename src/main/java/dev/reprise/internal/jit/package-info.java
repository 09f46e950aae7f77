/** What the code tells the JIT. */
@NullMarked
package dev.reprise.internal.jit;

import org.jspecify.annotations.NullMarked;
