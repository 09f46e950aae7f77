package dev.reprise;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.reprise.api.Plan;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LayersTest {
    /** From the top. A package may use those beside it and below it. */
    private static final List<List<String>> LAYERS = List.of(
            List.of("dev.reprise.cli..", "dev.reprise.spark..", "dev.reprise.djl..", "mpi"),
            List.of("dev.reprise"),
            internal("elastic"),
            internal("engine"),
            internal("rma"),
            internal("coll"),
            internal("plan", "p2p"),
            internal("exposure"),
            internal("comm"),
            internal("control"),
            internal("msg"),
            internal("transport"),
            internal("bootstrap"),
            internal("net"),
            internal("algorithm"),
            internal("schedule"),
            internal("datatype"),
            internal("config", "wire", "memory", "kernel", "progress", "profile"),
            List.of("dev.reprise.spi"),
            List.of(
                    "dev.reprise.api",
                    "dev.reprise.internal.types..",
                    "dev.reprise.internal.values..",
                    "dev.reprise.internal.request.."),
            internal("jit"));

    private static final JavaClasses MAIN = new ClassFileImporter()
            .importUrl(Plan.class.getProtectionDomain().getCodeSource().getLocation());

    @Test
    void everyPackageHasALayer() {
        classes().should().resideInAnyPackage(packages(LAYERS)).check(MAIN);
    }

    @Test
    void noPackageUsesOneAboveIt() {
        for (int layer = 1; layer < LAYERS.size(); layer++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(packages(LAYERS.subList(layer, LAYERS.size())))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(packages(LAYERS.subList(0, layer)))
                    .check(MAIN);
        }
    }

    @Test
    void packagesOfOneLayerFormNoCycle() {
        slices().matching("dev.reprise.internal.(*)..")
                .should()
                .beFreeOfCycles()
                .check(MAIN);
    }

    @Test
    void plansAndMessagesDoNotUseEachOther() {
        slices().matching("dev.reprise.internal.(p*)..")
                .that(DescribedPredicate.describe(
                        "plan and p2p", slice -> List.of("plan", "p2p").contains(slice.getNamePart(1))))
                .should()
                .notDependOnEachOther()
                .check(MAIN);
    }

    @Test
    void adaptersUseOnlyThePublicApi() {
        noClasses()
                .that()
                .resideInAnyPackage("dev.reprise.spark..", "dev.reprise.djl..", "mpi")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("dev.reprise.internal..", "dev.reprise.cli..")
                .allowEmptyShould(true) // A build without Spark and DJL leaves them out.
                .check(MAIN);
    }

    @Test
    void algorithmsAndSchedulesUseNoThreadSocketOrClock() {
        noClasses()
                .that()
                .resideInAnyPackage(packages(List.of(internal("algorithm", "schedule"))))
                .should()
                .dependOnClassesThat()
                .haveNameMatching("java\\.lang\\.Thread|java\\.net\\..*Socket.*|java\\.nio\\.channels\\..*"
                        + "|java\\.util\\.concurrent\\.Executor.*|java\\.time\\.(Clock|Instant)")
                .orShould()
                .callMethod(System.class, "nanoTime")
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .check(MAIN);
    }

    @Test
    void optionalLibrariesStayWithThePartsThatNeedThem() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.reprise.cli..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("picocli..", "org.HdrHistogram..")
                .check(MAIN);
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.reprise.internal.transport.ucx..")
                .should()
                .dependOnClassesThat(resideInAPackage("org.openucx.."))
                .check(MAIN);
    }

    private static List<String> internal(String... names) {
        return Stream.of(names)
                .map(name -> "dev.reprise.internal." + name + "..")
                .toList();
    }

    private static String[] packages(List<List<String>> layers) {
        return layers.stream().flatMap(List::stream).toArray(String[]::new);
    }
}
