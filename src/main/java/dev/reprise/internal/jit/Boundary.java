package dev.reprise.internal.jit;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * A method that the JIT does not inline. Left alone, the JIT
 * compiles a hot method again as a part of each of its callers, on the rank's own core, and begins anew whenever a new
 * size takes a new branch. All ranks wait meanwhile.
 *
 * <p>HotSpot takes no such request from a library, but inlines nothing above a certain length. So the build pads these
 * methods with dead code, by {@code src/build/BoundaryPadding.java}. The call costs a nanosecond or two.
 */
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.METHOD)
public @interface Boundary {}
