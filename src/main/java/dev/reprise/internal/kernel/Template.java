package dev.reprise.internal.kernel;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodHandles;

/**
 * A class that is never used as it stands, but is defined anew, as a hidden class, for each set of constants. Each copy
 * has its own static fields, profile and machine code, so the JIT treats it as if it had been written out by hand. It
 * may have no lambda, whose code would be that of the original.
 */
final class Template<T> {
    private final Class<T> role;
    private final byte[] bytecode;

    /** Takes the class by name, since loading it may need a module that is absent. */
    Template(Class<T> role, String simpleName) {
        this.role = role;
        try (InputStream in = Template.class.getResourceAsStream(simpleName + ".class")) {
            bytecode = requireNonNull(in, () -> "the class loader does not give out " + simpleName + ".class")
                    .readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read " + simpleName + ".class", e);
        }
    }

    /** An instance of a new copy, whose static initialiser gets the constants from {@link #constants}. */
    T specialise(Object constants) {
        try {
            Class<?> copy = MethodHandles.lookup()
                    .defineHiddenClassWithClassData(bytecode, constants, true)
                    .lookupClass();
            return role.cast(copy.getDeclaredConstructor().newInstance());
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("cannot specialise a loop for " + constants, e);
        }
    }

    /** The constants of the copy that made the lookup. */
    static <C> C constants(MethodHandles.Lookup copy, Class<C> type) {
        try {
            return requireNonNull(MethodHandles.classData(copy, ConstantDescs.DEFAULT_NAME, type), "not a copy");
        } catch (IllegalAccessException e) {
            throw new LinkageError("cannot read the constants of " + copy, e);
        }
    }
}
