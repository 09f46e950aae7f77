import java.io.IOException;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.attribute.NestMembersAttribute;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.constant.ClassDesc;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Gives the lambdas of one class their class files. A JVM would otherwise generate each at its first use, some hundreds
 * on the way to a first result, and the JIT would compile the generator.
 */
final class LambdaClasses {
    private final Path folder;
    private final Path file;
    private final ClassModel host;
    private final List<Lambda> lambdas = new ArrayList<>();

    LambdaClasses(Path folder, Path file) throws IOException {
        this.folder = folder;
        this.file = file;
        host = ClassFile.of().parse(file);
    }

    /** Whether it is the class of a lambda that is gone. Maven removes only what the compiler made. */
    static boolean isStale(Path file) throws IOException {
        String name = file.getFileName().toString();
        if (!name.matches(".*\\$Lambda\\d+\\.class")) {
            return false;
        }
        Path nestHost = file.resolveSibling(name.substring(0, name.indexOf('$')) + ".class");
        return !Files.exists(nestHost)
                || membersOf(ClassFile.of().parse(nestHost))
                        .noneMatch(member -> name.equals(member.displayName() + ".class"));
    }

    void write() throws IOException {
        byte[] rewritten = ClassFile.of().transformClass(host, ClassTransform.transformingMethodBodies(this::replace));
        if (lambdas.isEmpty()) {
            return;
        }
        ClassDesc nestHost = host.findAttribute(Attributes.nestHost())
                .map(attribute -> attribute.nestHost())
                .orElse(host.thisClass())
                .asSymbol();
        for (Lambda lambda : lambdas) {
            Files.write(fileOf(lambda.name()), lambda.toClassFile(nestHost));
        }
        Files.write(file, rewritten);
        addToNest(fileOf(nestHost));
    }

    private void replace(CodeBuilder code, CodeElement element) {
        if (element instanceof InvokeDynamicInstruction site && isLambda(site)) {
            Lambda lambda = Lambda.of(host.thisClass().asSymbol().nested("Lambda" + lambdas.size()), site);
            if (lambda.needsOnlyCasts()) {
                lambdas.add(lambda);
                lambda.create(code);
                code.nop().nop(); // As long as the call site was, since type annotations keep their offsets.
                return;
            }
        }
        code.with(element);
    }

    /** But for a serializable one, which has another bootstrap method. */
    private static boolean isLambda(InvokeDynamicInstruction site) {
        return site.bootstrapMethod().methodName().equals("metafactory");
    }

    /** So that they may call private methods. */
    private void addToNest(Path nestHost) throws IOException {
        ClassModel model = ClassFile.of().parse(nestHost);
        List<ClassDesc> members = Stream.concat(
                        membersOf(model), lambdas.stream().map(Lambda::name))
                .toList();
        ClassTransform widening = ClassTransform.dropping(NestMembersAttribute.class::isInstance)
                .andThen(ClassTransform.endHandler(type -> type.with(NestMembersAttribute.ofSymbols(members))));
        Files.write(nestHost, ClassFile.of().transformClass(model, widening));
    }

    private static Stream<ClassDesc> membersOf(ClassModel nestHost) {
        return nestHost.findAttribute(Attributes.nestMembers()).stream()
                .flatMap(nest -> nest.nestMembers().stream())
                .map(ClassEntry::asSymbol);
    }

    private Path fileOf(ClassDesc type) {
        return folder.resolve(type.packageName().replace('.', '/')).resolve(type.displayName() + ".class");
    }
}
