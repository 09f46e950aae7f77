package dev.reprise.internal.engine;

import dev.reprise.api.RepriseException;
import dev.reprise.internal.config.Config;
import dev.reprise.internal.config.Setting;
import java.lang.StackWalker.Option;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One rank of a job whose ranks share this JVM. It has its own copy of the program's classes and of the package
 * {@code mpi}, and so its own statics. Reprise's core has no state of a rank in statics, so it is shared and compiled
 * once.
 *
 * <p>A call belongs to the rank whose classes are on its stack. That holds in any thread, even in a pool that serves
 * several ranks, where a thread-local would be wrong.
 */
public final class RankLoader extends URLClassLoader {
    private static final List<String> SHARED_PACKAGES =
            List.of("dev.reprise.api.", "dev.reprise.spi.", "dev.reprise.internal.", "com.google.common.");
    private static final String SHARED_CLASS = "dev.reprise.Reprise";

    private static volatile boolean inUse;

    static {
        registerAsParallelCapable();
    }

    private final int rank;
    private final Meeting meeting;
    private final List<Engine> engines = new CopyOnWriteArrayList<>();

    /** The parent is the JDK's loader, because in an IDE the application's loader has the program too. */
    private RankLoader(int rank, Meeting meeting, URL[] classPath) {
        super(classPath, getPlatformClassLoader());
        this.rank = rank;
        this.meeting = meeting;
    }

    /** Makes this JVM the home of a job. The class path must hold Reprise as well as the program. */
    public static List<RankLoader> forJob(int ranks, URL[] classPath) {
        inUse = true;
        Meeting meeting = new Meeting(ranks);
        List<RankLoader> loaders = new ArrayList<>();
        for (int rank = 0; rank < ranks; rank++) {
            loaders.add(new RankLoader(rank, meeting, classPath));
        }
        return loaders;
    }

    public static boolean isInUse() {
        return inUse;
    }

    /** The rank whose code has made this call. Hidden frames count, since a method reference has no other. */
    public static Optional<RankLoader> ofCaller() {
        return StackWalker.getInstance(Set.of(Option.RETAIN_CLASS_REFERENCE, Option.SHOW_HIDDEN_FRAMES))
                .walk(RankLoader::firstAmong);
    }

    private static Optional<RankLoader> firstAmong(Stream<StackWalker.StackFrame> frames) {
        for (Iterator<StackWalker.StackFrame> each = frames.iterator(); each.hasNext(); ) {
            ClassLoader loader = each.next().getDeclaringClass().getClassLoader();
            for (; loader != null; loader = loader.getParent()) {
                if (loader instanceof RankLoader found) {
                    return Optional.of(found);
                }
            }
        }
        return Optional.empty();
    }

    /** Joins as the caller's rank. */
    public static Engine join(Config config) {
        RankLoader caller = ofCaller()
                .orElseThrow(() -> new RepriseException(
                        "the ranks are threads, and this call comes from a class that belongs to none of them"));
        Engine engine = Engine.join(
                caller.meeting.rendezvous(caller.rank, config.duration(Setting.JOIN_TIMEOUT)),
                config,
                Transports::openInOneJvm);
        caller.engines.add(engine);
        return engine;
    }

    public int rank() {
        return rank;
    }

    /** Leaves the job, if the program has not. No process ends here, so nothing else would tell the peers. */
    public void leave(String how, @Nullable Throwable failure) {
        meeting.end(rank, how);
        for (Engine engine : engines) {
            if (failure == null) {
                engine.close();
            } else {
                engine.abandon(failure);
            }
        }
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        return isShared(name) ? RankLoader.class.getClassLoader().loadClass(name) : super.loadClass(name, resolve);
    }

    private static boolean isShared(String className) {
        for (String prefix : SHARED_PACKAGES) {
            if (className.startsWith(prefix)) {
                return true;
            }
        }
        return className.equals(SHARED_CLASS);
    }
}
