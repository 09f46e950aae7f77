package dev.reprise.cli;

/** Where {@code java -jar} begins. This alone is compiled for Java 8, so that an old JVM can say what is wrong. */
public final class JarMain {
    private static final int NEEDED = 25;

    private JarMain() {}

    /** Runs the {@code reprise} command, if this JVM can. */
    public static void main(String[] args) throws Exception {
        // Java 8 calls itself 1.8.
        String version = System.getProperty("java.specification.version").replace("1.", "");
        if (Integer.parseInt(version) < NEEDED) {
            System.err.println("Reprise needs JDK " + NEEDED + " or later, and this is Java " + version + " in "
                    + System.getProperty("java.home"));
            System.exit(1);
        }
        Main.main(args);
    }
}
