import static java.lang.classfile.ClassFile.ACC_FINAL;
import static java.lang.classfile.ClassFile.ACC_PRIVATE;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.classfile.ClassFile.ACC_SYNTHETIC;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_void;
import static java.lang.constant.ConstantDescs.CLASS_INIT_NAME;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.TypeKind;
import java.lang.classfile.attribute.NestHostAttribute;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.DirectMethodHandleDesc.Kind;
import java.lang.constant.MethodTypeDesc;
import java.util.stream.IntStream;

/**
 * One lambda or method reference, in the terms of {@link java.lang.invoke.LambdaMetafactory#metafactory}.
 *
 * @param factory from what it captures to its interface
 * @param erased the type of the interface's method
 * @param dynamic the same with its type arguments
 */
record Lambda(
        ClassDesc name,
        MethodTypeDesc factory,
        String method,
        MethodTypeDesc erased,
        DirectMethodHandleDesc target,
        MethodTypeDesc dynamic) {

    static Lambda of(ClassDesc name, InvokeDynamicInstruction site) {
        return new Lambda(
                name,
                site.typeSymbol(),
                site.name().stringValue(),
                (MethodTypeDesc) site.bootstrapArgs().get(0),
                (DirectMethodHandleDesc) site.bootstrapArgs().get(1),
                (MethodTypeDesc) site.bootstrapArgs().get(2));
    }

    /** The few that box or widen, or call a superclass, are left to the JVM. */
    boolean needsOnlyCasts() {
        MethodTypeDesc called = target.invocationType();
        return target.kind() != Kind.SPECIAL
                && target.kind() != Kind.INTERFACE_SPECIAL
                && (erased.returnType().equals(CD_void) || isAlike(called.returnType(), erased.returnType()))
                && IntStream.range(0, erased.parameterCount())
                        .allMatch(i -> isAlike(erased.parameterType(i), called.parameterType(captures() + i)));
    }

    /** What stands in place of the call site. As there, one that captures nothing is made only once. */
    void create(CodeBuilder code) {
        if (captures() == 0) {
            code.getstatic(name, "INSTANCE", factory.returnType());
        } else {
            code.invokestatic(name, "capturing", factory);
        }
    }

    byte[] toClassFile(ClassDesc nestHost) {
        return ClassFile.of().build(name, type -> {
            type.withFlags(ACC_FINAL | ACC_SYNTHETIC)
                    .withInterfaceSymbols(factory.returnType())
                    .with(NestHostAttribute.of(nestHost))
                    .withMethodBody(INIT_NAME, factory.changeReturnType(CD_void), ACC_PRIVATE, this::keepCaptures)
                    .withMethodBody(method, erased, ACC_PUBLIC, this::callTarget);
            for (int i = 0; i < captures(); i++) {
                type.withField("captured" + i, factory.parameterType(i), ACC_PRIVATE | ACC_FINAL);
            }
            if (captures() == 0) {
                type.withField("INSTANCE", factory.returnType(), ACC_STATIC | ACC_FINAL)
                        .withMethodBody(
                                CLASS_INIT_NAME,
                                MTD_void,
                                ACC_STATIC,
                                code -> construct(code)
                                        .putstatic(name, "INSTANCE", factory.returnType())
                                        .return_());
            } else {
                type.withMethodBody(
                        "capturing",
                        factory,
                        ACC_STATIC,
                        code -> construct(code).areturn());
            }
        });
    }

    private CodeBuilder construct(CodeBuilder code) {
        code.new_(name).dup();
        for (int i = 0; i < captures(); i++) {
            loadParameter(code, factory, i);
        }
        return code.invokespecial(name, INIT_NAME, factory.changeReturnType(CD_void));
    }

    private void keepCaptures(CodeBuilder code) {
        code.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void);
        for (int i = 0; i < captures(); i++) {
            loadParameter(code.aload(0), factory, i).putfield(name, "captured" + i, factory.parameterType(i));
        }
        code.return_();
    }

    private void callTarget(CodeBuilder code) {
        if (target.kind() == Kind.CONSTRUCTOR) {
            code.new_(target.owner()).dup();
        }
        for (int i = 0; i < captures(); i++) {
            code.aload(0).getfield(name, "captured" + i, factory.parameterType(i));
        }
        for (int i = 0; i < erased.parameterCount(); i++) {
            cast(loadParameter(code, erased, i), erased.parameterType(i), dynamic.parameterType(i));
        }
        MethodTypeDesc declared = MethodTypeDesc.ofDescriptor(target.lookupDescriptor());
        switch (target.kind()) {
            case CONSTRUCTOR -> code.invokespecial(target.owner(), INIT_NAME, declared);
            case VIRTUAL -> code.invokevirtual(target.owner(), target.methodName(), declared);
            case INTERFACE_VIRTUAL -> code.invokeinterface(target.owner(), target.methodName(), declared);
            default -> code.invokestatic(target.owner(), target.methodName(), declared, target.isOwnerInterface());
        }
        cast(code, target.invocationType().returnType(), erased.returnType());
        code.return_(TypeKind.from(erased.returnType()));
    }

    private int captures() {
        return factory.parameterCount();
    }

    private static CodeBuilder loadParameter(CodeBuilder code, MethodTypeDesc type, int index) {
        return code.loadLocal(TypeKind.from(type.parameterType(index)), code.parameterSlot(index));
    }

    private static void cast(CodeBuilder code, ClassDesc from, ClassDesc to) {
        if (!to.isPrimitive() && !to.equals(from) && !to.equals(CD_Object)) {
            code.checkcast(to);
        }
    }

    private static boolean isAlike(ClassDesc one, ClassDesc other) {
        return TypeKind.from(one) == TypeKind.from(other);
    }
}
