import java.io.IOException;
import java.lang.classfile.AttributedElement;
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

/**
 * Makes each {@code Boundary} too long for HotSpot to inline, by adding code that is never reached.
 */
final class BoundaryPadding {
    private static final String BOUNDARY = "Ldev/reprise/internal/jit/Boundary;";

    /** HotSpot's {@code FreqInlineSize}. */
    private static final int MOST_INLINED_BYTES = 325;

    /** In a package of boundaries, a method up to this long is none. */
    private static final int MOST_SHORT_BYTES = 60;

    private BoundaryPadding() {}

    static void apply(Path file) throws IOException {
        Path info = file.resolveSibling("package-info.class");
        boolean inPackage = Files.exists(info) && isMarked(ClassFile.of().parse(info));
        Predicate<MethodModel> wanted = method -> lengthOf(method) <= MOST_INLINED_BYTES
                && (isMarked(method) || (inPackage && lengthOf(method) > MOST_SHORT_BYTES && !isInitialiser(method)));
        ClassModel model = ClassFile.of().parse(file);
        if (model.methods().stream().anyMatch(wanted)) {
            ClassTransform padding = ClassTransform.transformingMethodBodies(
                    wanted, CodeTransform.endHandler(BoundaryPadding::addDeadCode));
            Files.write(file, ClassFile.of().transformClass(model, padding));
        }
    }

    private static boolean isMarked(AttributedElement element) {
        return element.findAttribute(Attributes.runtimeInvisibleAnnotations()).stream()
                .flatMap(attribute -> attribute.annotations().stream())
                .anyMatch(annotation -> annotation.className().equalsString(BOUNDARY));
    }

    /** An object whose constructor is not inlined is always allocated. */
    private static boolean isInitialiser(MethodModel method) {
        return method.methodName().stringValue().startsWith("<");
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
