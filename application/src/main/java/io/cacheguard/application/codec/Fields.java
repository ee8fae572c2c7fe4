package io.cacheguard.application.codec;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.google.common.base.Defaults;
import java.io.Serializable;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The instance fields of a class, with those that it inherits from classes outside the JDK. */
final class Fields {

    private static final ClassLoader PLATFORM = ClassLoader.getPlatformClassLoader();

    /** Plain values come first, so that an object in a cycle has its id by the time a set asks for its hash. */
    private static final Comparator<Field> PLAIN_FIRST =
            Comparator.comparing((Field field) -> !isPlain(field.getType())).thenComparing(Field::getName);

    private static final ClassValue<List<Field>> ALL = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            if (ofJdk(type)) {
                return List.of();
            }
            Class<?> parent = type.getSuperclass();
            List<Field> fields = new ArrayList<>(parent == null ? List.of() : get(parent));
            declared(type).forEach(fields::add);
            fields.forEach(Field::trySetAccessible);
            fields.sort(type.isRecord() ? inOrderOfComponents(type) : PLAIN_FIRST);
            return List.copyOf(fields);
        }
    };

    private static final ClassValue<List<Field>> STORED = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            return all(type).stream()
                    .filter(field -> !Modifier.isTransient(field.getModifiers()) && !field.isSynthetic())
                    .filter(field -> Serializable.class.isAssignableFrom(type) || !hiddenFromJson(field, type))
                    .toList();
        }
    };

    /** The transient fields of a container's skeleton, such as {@code AbstractList}, are no state. */
    private static final ClassValue<Boolean> JDK_STATE = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            Class<?> parent = type.getSuperclass();
            boolean own = ofJdk(type)
                    && declared(type)
                            .anyMatch(field ->
                                    !Containers.isContainer(type) || !Modifier.isTransient(field.getModifiers()));
            return own || (parent != null && get(parent));
        }
    };

    private Fields() {}

    /** Returns the fields in an order that is the same on every JVM. */
    static List<Field> all(Class<?> type) {
        return ALL.get(type);
    }

    /**
     * Returns the fields that are stored. Transient ones are not, nor is an inner class's link to its owner. Neither are
     * those hidden from JSON, which may be secrets, unless their class is serializable and so offers them for storage.
     */
    static List<Field> stored(Class<?> type) {
        return STORED.get(type);
    }

    /** Tells whether part of the class's state is in fields of the JDK's, which are closed. */
    static boolean inheritsJdkState(Class<?> type) {
        return JDK_STATE.get(type);
    }

    static @Nullable Object get(Field field, Object owner) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException e) {
            throw closed(field);
        }
    }

    static void set(Field field, Object owner, @Nullable Object value) {
        try {
            field.set(owner, value);
        } catch (IllegalAccessException e) {
            throw closed(field);
        }
    }

    /** Returns what the field holds before anything sets it. */
    static @Nullable Object blank(Field field) {
        return Defaults.defaultValue(field.getType());
    }

    /** Tells whether the class is the JDK's, and so has no fields to look at. */
    @SuppressWarnings("ReferenceEquality") // There is one platform class loader.
    static boolean ofJdk(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        return loader == null || loader == PLATFORM;
    }

    private static Stream<Field> declared(Class<?> type) {
        return Stream.of(type.getDeclaredFields()).filter(field -> !Modifier.isStatic(field.getModifiers()));
    }

    private static Comparator<Field> inOrderOfComponents(Class<?> record) {
        List<String> names = Stream.of(record.getRecordComponents())
                .map(RecordComponent::getName)
                .toList();
        return Comparator.comparingInt(field -> names.indexOf(field.getName()));
    }

    private static boolean isPlain(Class<?> type) {
        return type.isEnum() || (ofJdk(type) && !Containers.isContainer(type));
    }

    private static boolean hiddenFromJson(Field field, Class<?> owner) {
        String name = field.getName();
        return ignored(field)
                || Stream.of(owner.getMethods())
                        .filter(method ->
                                Stream.of(name, "get" + name, "is" + name).anyMatch(method.getName()::equalsIgnoreCase))
                        .anyMatch(Fields::ignored)
                || Stream.of(owner, field.getDeclaringClass())
                        .flatMap(type -> Stream.of(type.getAnnotationsByType(JsonIgnoreProperties.class)))
                        .anyMatch(ignored -> !ignored.allowGetters()
                                && List.of(ignored.value()).contains(name));
    }

    private static boolean ignored(AnnotatedElement member) {
        return Stream.of(member.getAnnotationsByType(JsonIgnore.class)).anyMatch(JsonIgnore::value);
    }

    private static Refusal closed(Field field) {
        return new Refusal(field + " is in a module that is not open");
    }
}
