package dev.reprise.internal.bootstrap;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.internal.memory.Platform;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;

/** Calls to C that are made a few times in a process's life, and so need not be fast. */
final class Native {
    private static final SymbolLookup LIBC = Linker.nativeLinker().defaultLookup();

    private Native() {}

    static MethodHandle function(SymbolLookup library, String name, FunctionDescriptor type, Linker.Option... options) {
        return Linker.nativeLinker().downcallHandle(library.findOrThrow(name), type, options);
    }

    /**
     * The function that the dynamic linker binds a library's calls to. Java's own lookup goes straight to the C
     * library, and misses one that was preloaded in its place.
     */
    static MethodHandle asLibrariesSeeIt(String name, FunctionDescriptor type) {
        MemorySegment everywhere = MemorySegment.ofAddress(Platform.LINUX ? 0 : -2); // RTLD_DEFAULT
        MethodHandle dlsym = function(LIBC, "dlsym", FunctionDescriptor.of(ADDRESS, ADDRESS, ADDRESS));
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment found = (MemorySegment) requireNonNull(invoke(dlsym, everywhere, arena.allocateFrom(name)));
            return Linker.nativeLinker().downcallHandle(found, type);
        }
    }

    /** Calls a function that returns an integer of any width. */
    static long call(MethodHandle function, Object... arguments) {
        return ((Number) requireNonNull(invoke(function, arguments))).longValue();
    }

    /** Calls a function that returns a constant string. */
    static String text(MethodHandle function, Object... arguments) {
        return ((MemorySegment) requireNonNull(invoke(function, arguments)))
                .reinterpret(Long.MAX_VALUE)
                .getString(0);
    }

    @CanIgnoreReturnValue
    static @Nullable Object invoke(MethodHandle function, Object... arguments) {
        try {
            return function.invokeWithArguments(arguments);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new AssertionError("C throws no checked exception", e);
        }
    }
}
