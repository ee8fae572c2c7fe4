package io.cacheguard.application.codec;

import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.objenesis.ObjenesisStd;
import org.objenesis.instantiator.ObjectInstantiator;

/** Makes objects by reflection. */
final class Instances {

    private static final ObjenesisStd OBJENESIS = new ObjenesisStd(false);

    private Instances() {}

    /** Tells whether the class was generated at run time, as those of proxies and lambdas are. */
    static boolean isGenerated(Class<?> type) {
        String name = type.getName();
        return type.isSynthetic()
                || type.isHidden()
                || Proxy.isProxyClass(type)
                || name.contains("$$")
                || name.contains("$HibernateProxy");
    }

    /** Returns a source of objects on which no constructor has run. */
    static Supplier<Object> blank(Class<?> type) {
        if (Modifier.isAbstract(type.getModifiers())) {
            throw new Refusal(type.getTypeName() + " is abstract");
        }
        ObjectInstantiator<?> instantiator = OBJENESIS.getInstantiatorOf(type);
        return instantiator::newInstance;
    }

    /** Returns a source of objects made by the constructor without parameters, or blank ones if there is none. */
    static Supplier<Object> constructed(Class<?> type) {
        return plainConstructor(type)
                .<Supplier<Object>>map(constructor -> () -> construct(constructor))
                .orElseGet(() -> blank(type));
    }

    static Optional<Constructor<?>> plainConstructor(Class<?> type) {
        return Stream.of(type.getDeclaredConstructors())
                .filter(constructor -> constructor.getParameterCount() == 0 && constructor.trySetAccessible())
                .findFirst();
    }

    static Constructor<?> canonicalConstructor(Class<?> record) {
        try {
            Constructor<?> constructor = record.getDeclaredConstructor(
                    Fields.all(record).stream().map(Field::getType).toArray(Class<?>[]::new));
            constructor.trySetAccessible();
            return constructor;
        } catch (NoSuchMethodException e) {
            throw Refusal.of(e);
        }
    }

    static Object construct(Constructor<?> constructor, @Nullable Object... arguments) {
        try {
            return constructor.newInstance(arguments);
        } catch (ReflectiveOperationException e) {
            throw Refusal.of(e);
        }
    }

    /** Returns the class's {@code readResolve}, by which a serializable constant stays the only one of its kind. */
    static UnaryOperator<Object> resolver(Class<?> type) {
        return method(type, "readResolve")
                .filter(_ -> Serializable.class.isAssignableFrom(type))
                .<UnaryOperator<Object>>map(method -> value -> type.cast(call(method, value)))
                .orElse(UnaryOperator.identity());
    }

    /** Finds a method without parameters that the class declares or, if it is public, inherits. */
    static Optional<Method> method(Class<?> type, String name) {
        return Stream.concat(Stream.of(type.getDeclaredMethods()), Stream.of(type.getMethods()))
                .filter(method ->
                        method.getName().equals(name) && method.getParameterCount() == 0 && method.trySetAccessible())
                .findFirst();
    }

    static Object call(Method method, Object target) {
        try {
            return method.invoke(target);
        } catch (ReflectiveOperationException e) {
            throw Refusal.of(e);
        }
    }
}
