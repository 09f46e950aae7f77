/** Jobs that outlive their ranks: commits, recovery from memory, and the admission of newcomers. */
@NullMarked
package dev.reprise.internal.elastic;

import org.jspecify.annotations.NullMarked;
