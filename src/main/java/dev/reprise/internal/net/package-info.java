/** Connections between the holders of a secret, in the clear or under TLS. */
@NullMarked
package dev.reprise.internal.net;

import org.jspecify.annotations.NullMarked;
