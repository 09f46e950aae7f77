/** The built-in codecs, and the calls that move objects. They use only the public API. */
@NullMarked
package dev.reprise.internal.values;

import org.jspecify.annotations.NullMarked;
