import java.io.IOException;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.MethodModel;
import java.lang.classfile.attribute.CodeAttribute;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Makes each {@code Boundary} too long for HotSpot to inline, by adding code that is never reached.
 */
public final class BoundaryPadding {
    private static final String BOUNDARY = "Ldev/reprise/internal/jit/Boundary;";

    /** HotSpot's {@code FreqInlineSize}. */
    private static final int MOST_INLINED_BYTES = 325;

    private BoundaryPadding() {}

    /** Takes a folder of classes. They and their libraries must be on the class path. */
    public static void main(String[] args) throws IOException {
        try (Stream<Path> files = Files.walk(Path.of(args[0]))) {
            for (Path file :
                    files.filter(each -> each.toString().endsWith(".class")).toList()) {
                pad(file);
            }
        }
    }

    private static void pad(Path file) throws IOException {
        Predicate<MethodModel> wanted = method -> isMarked(method) && lengthOf(method) <= MOST_INLINED_BYTES;

        ClassModel model = ClassFile.of().parse(file);
        if (model.methods().stream().anyMatch(wanted)) {
            ClassTransform padding = ClassTransform.transformingMethodBodies(
                    wanted, CodeTransform.endHandler(BoundaryPadding::addDeadCode));
            Files.write(file, ClassFile.of().transformClass(model, padding));
        }
    }

    private static boolean isMarked(MethodModel method) {
        return method.findAttribute(Attributes.runtimeInvisibleAnnotations()).stream()
                .flatMap(attribute -> attribute.annotations().stream())
                .anyMatch(annotation -> annotation.className().equalsString(BOUNDARY));
    }

    private static int lengthOf(MethodModel method) {
        return method.findAttribute(Attributes.code())
                .map(CodeAttribute::codeLength)
                .orElse(0);
    }

    private static void addDeadCode(CodeBuilder code) {
        for (int i = 0; i < MOST_INLINED_BYTES; i++) {
            code.nop();
        }
        code.athrow();
    }
}
