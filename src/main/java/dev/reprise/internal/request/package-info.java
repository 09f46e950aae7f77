/** What the API's static methods need of a request, and programs do not. */
@NullMarked
package dev.reprise.internal.request;

import org.jspecify.annotations.NullMarked;
