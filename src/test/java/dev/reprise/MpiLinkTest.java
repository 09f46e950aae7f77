package dev.reprise;

import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.invoke.MethodType.methodType;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.Buffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import mpi.CartComm;
import mpi.Comm;
import mpi.Datatype;
import mpi.GraphComm;
import mpi.Intercomm;
import mpi.MPI;
import mpi.Message;
import mpi.Request;
import mpi.Win;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What reflection, other languages, and classes that were compiled against the real jars look for. */
class MpiLinkTest {
    @ParameterizedTest
    @ValueSource(classes = {MPI.class, CartComm.class, GraphComm.class, Intercomm.class, Datatype.class, Win.class})
    void everySuperclassIsPublic(Class<?> type) {
        assertThat(Stream.<Class<?>>iterate(type, above -> above != null, Class::getSuperclass))
                .allMatch(above -> Modifier.isPublic(above.getModifiers()));
    }

    @Test
    void whatOpenMpiDeclaresForBuffersHasSuchAForm() {
        List<Method> calls = Stream.of(Comm.class, Message.class, Win.class)
                .flatMap(type -> Arrays.stream(type.getDeclaredMethods()))
                .filter(call -> Modifier.isPublic(call.getModifiers())
                        && List.of(call.getParameterTypes()).contains(Object.class))
                .filter(call -> call.getDeclaringClass() == Win.class
                        ? !call.getName().equals("setAttr")
                        : Request.class.isAssignableFrom(call.getReturnType())
                                && call.getName().matches("i.*|(.Send|send|recv)Init"))
                .toList();
        assertThat(calls).hasSizeGreaterThan(50).allSatisfy(call -> {
            Class<?>[] buffers = Arrays.stream(call.getParameterTypes())
                    .map(type -> type == Object.class ? Buffer.class : type)
                    .toArray(Class<?>[]::new);
            assertThat(call.getDeclaringClass()
                            .getMethod(call.getName(), buffers)
                            .getReturnType())
                    .isEqualTo(call.getReturnType());
        });
    }

    @Test
    void mpjsTypesOfCommSelfAndDetachLink() throws Throwable {
        ClassDesc mpi = ClassDesc.of("mpi.MPI");
        byte[] compiled = ClassFile.of()
                .build(
                        ClassDesc.of("dev.reprise.Precompiled"),
                        type -> type.withMethodBody(
                                "self",
                                MethodTypeDesc.of(CD_Object),
                                ClassFile.ACC_STATIC,
                                code -> code.invokestatic(mpi, "Buffer_detach", MethodTypeDesc.ofDescriptor("()V"))
                                        .getstatic(mpi, "COMM_SELF", ClassDesc.of("mpi.Comm"))
                                        .areturn()));
        MethodHandles.Lookup lookup = MethodHandles.lookup().defineHiddenClass(compiled, true);
        Object self = lookup.findStatic(lookup.lookupClass(), "self", methodType(Object.class))
                .invoke();
        assertThat(self).isSameAs(MPI.COMM_SELF);
    }
}
