/** What the API shares with the engine: the type of element that a piece of memory holds, and the faces of a halo. */
@NullMarked
package dev.reprise.internal.types;

import org.jspecify.annotations.NullMarked;
