/** Persistent collectives for the JVM. The command line runs from the class path. */
module dev.reprise {
    requires com.google.common;
    requires jdk.jfr;
    requires jdk.management;
    requires static ai.djl.api;
    requires static jdk.incubator.vector;
    requires static jucx;
    requires static org.jspecify;

    exports dev.reprise;
    exports dev.reprise.api;
    exports dev.reprise.djl;
    exports dev.reprise.spark;
    exports dev.reprise.spi;
    exports mpi;

    uses dev.reprise.spi.Algorithm;
}
