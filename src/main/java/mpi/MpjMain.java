package mpi;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.reprise.api.Communicator;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.jar.JarFile;
import java.util.stream.Stream;

/** Starts a program as MPJ Express does, with its rank, the number of ranks and a device before its own arguments. */
public final class MpjMain {
    private MpjMain() {}

    /** Takes a main class or a jar, and the program's arguments. {@code mpjrun.sh} calls this. */
    public static void main(String[] args) throws Throwable {
        String name = args[0];
        if (name.endsWith(".jar")) {
            try (JarFile jar = new JarFile(name)) {
                name = jar.getManifest() == null
                        ? null
                        : jar.getManifest().getMainAttributes().getValue("Main-Class");
                checkArgument(name != null, "%s names no Main-Class", args[0]);
            }
        }
        Method main = Class.forName(name, false, MpjMain.class.getClassLoader()).getMethod("main", String[].class);
        main.setAccessible(true);
        Job.launchedAsMpj = true;
        Communicator world = Job.join();
        String[] all = Stream.concat(
                        Stream.of(Integer.toString(world.rank()), Integer.toString(world.size()), "reprise"),
                        Arrays.stream(args).skip(1))
                .toArray(String[]::new);
        try {
            main.invoke(null, (Object) all);
        } catch (InvocationTargetException e) {
            throw requireNonNull(e.getCause());
        }
    }
}
