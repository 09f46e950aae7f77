package dev.reprise;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.management.ManagementFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@code src/build} makes of the classes. */
class BoundaryPaddingTest {
    private static final ClassLoader LOADER = Reprise.class.getClassLoader();

    @ParameterizedTest
    @CsvSource({
        "plan/Lifecycle, poll, true",
        "msg/Outbound, post, true",
        "msg/Outbound, charge, false",
        "p2p/PointToPoint, receive, false",
        "plan/Cursor, poll, false"
    })
    void onlyABoundaryIsTooLongForThisJvmToInline(String type, String name, boolean boundary) throws IOException {
        int mostInlined = Integer.parseInt(ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .getVMOption("FreqInlineSize")
                .getValue());
        try (var in = LOADER.getResourceAsStream("dev/reprise/internal/" + type + ".class")) {
            assertThat(ClassFile.of().parse(in.readAllBytes()).methods())
                    .filteredOn(method -> method.methodName().equalsString(name))
                    .map(method -> method.findAttribute(Attributes.code())
                                    .orElseThrow()
                                    .codeLength()
                            > mostInlined)
                    .containsOnly(boundary);
        }
    }
}
