package io.cacheguard.application.codec;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The instance fields of a class, inherited ones included. */
final class Fields {

    private static final ClassValue<List<Field>> ALL = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            List<Field> fields = new ArrayList<>();
            Class<?> parent = type.getSuperclass();
            if (parent != null) {
                fields.addAll(get(parent));
            }
            for (Field field : type.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers())) {
                    field.trySetAccessible();
                    fields.add(field);
                }
            }
            return List.copyOf(fields);
        }
    };

    private Fields() {}

    /** Returns the fields that are stored, which the transient ones are not. */
    static List<Field> of(Class<?> type) {
        return all(type).stream()
                .filter(field -> !Modifier.isTransient(field.getModifiers()))
                .toList();
    }

    static List<Field> all(Class<?> type) {
        return ALL.get(type);
    }

    static @Nullable Object get(Field field, Object owner) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException e) {
            throw new Refusal(field + " cannot be read");
        }
    }

    /** Tells whether the class is the JDK's, and so has no fields to look at. */
    static boolean ofJdk(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        return loader == null || loader.equals(ClassLoader.getPlatformClassLoader());
    }
}
