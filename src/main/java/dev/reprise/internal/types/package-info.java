/** What type of element a piece of memory holds. It lies beside the API, because {@code ExactSum} needs it too. */
@NullMarked
package dev.reprise.internal.types;

import org.jspecify.annotations.NullMarked;
