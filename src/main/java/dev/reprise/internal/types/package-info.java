/** What the API shares with the engine: the type that memory holds, a halo's faces, and a checkpoint's state. */
@NullMarked
package dev.reprise.internal.types;

import org.jspecify.annotations.NullMarked;
