/**
 * MPI for Java, in the dialects of mpiJava 1.2 and MPJ Express ({@code Rank}, {@code Send}) and of Open MPI ({@code
 * getRank}, {@code send}). Each method does what the MPI standard says of the call that it names.
 */
@NullMarked
package mpi;

import org.jspecify.annotations.NullMarked;
