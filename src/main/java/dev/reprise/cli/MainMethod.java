package dev.reprise.cli;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;

/** A program's {@code main}, in any form that {@code java} would start: static or not, with arguments or without. */
record MainMethod(Class<?> type, Method method) {
    /** Runs none of the program's code. */
    static MainMethod of(String className, ClassLoader loader) {
        try {
            Class<?> type = Class.forName(className, false, loader);
            for (Class<?>[] parameters : new Class<?>[][] {{String[].class}, {}}) {
                for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
                    for (Method method : owner.getDeclaredMethods()) {
                        if (method.getName().equals("main")
                                && Arrays.equals(method.getParameterTypes(), parameters)
                                && !Modifier.isPrivate(method.getModifiers())) {
                            return new MainMethod(type, method);
                        }
                    }
                }
            }
            throw new IllegalArgumentException(className + " has no main method");
        } catch (ClassNotFoundException e) {
            throw new IllegalArgumentException(Program.NO_CLASS.formatted(className), e);
        } catch (LinkageError e) {
            throw new IllegalArgumentException(className + " cannot be loaded: " + e, e);
        }
    }

    /** Throws what the program throws. */
    void call(String[] arguments) throws Throwable {
        try {
            Object instance = null;
            if (!Modifier.isStatic(method.getModifiers())) {
                Constructor<?> constructor = type.getDeclaredConstructor();
                constructor.setAccessible(true);
                instance = constructor.newInstance();
            }
            method.setAccessible(true);
            method.invoke(instance, method.getParameterCount() == 0 ? new Object[0] : new Object[] {arguments});
        } catch (InvocationTargetException e) {
            throw requireNonNull(e.getCause());
        }
    }
}
