package io.cacheguard.application.codec;

import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The classes outside the JDK that a declared type is made of: its own, its fields', and their permitted subclasses. */
final class TypeShape {

    private final Type root;
    private final Set<Type> seen = new HashSet<>();
    private final SortedMap<String, Class<?>> classes = new TreeMap<>();

    TypeShape(Type root) {
        this.root = root;
        visit(root);
    }

    boolean contains(Class<?> type) {
        return classes.get(type.getName()) == type;
    }

    Stream<Class<?>> classes() {
        return classes.values().stream();
    }

    /** Returns a text that changes with any class, field or enum constant, or the order of a record. */
    String describe() {
        return root.getTypeName()
                + classes.values().stream().map(TypeShape::describe).collect(Collectors.joining());
    }

    private static String describe(Class<?> type) {
        Type parent = type.getGenericSuperclass();
        return '\n'
                + type.getName()
                + '<'
                + (parent == null ? "" : parent.getTypeName())
                + members(type).toList();
    }

    private static Stream<String> members(Class<?> type) {
        if (type.isEnum()) {
            return Stream.of(type.getDeclaredFields())
                    .filter(Field::isEnumConstant)
                    .map(Field::getName);
        }
        List<Field> stored = Fields.stored(type);
        return (type.isRecord() ? Fields.all(type) : stored)
                .stream()
                        .map(field -> field.getName()
                                + (stored.contains(field) ? ':' : '-')
                                + field.getGenericType().getTypeName());
    }

    private void visit(@Nullable Type type) {
        if (type == null || !seen.add(type)) {
            return;
        }
        if (type instanceof ParameterizedType generic) {
            visit(generic.getRawType());
            visitAll(generic.getActualTypeArguments());
        } else if (type instanceof GenericArrayType array) {
            visit(array.getGenericComponentType());
        } else if (type instanceof WildcardType wildcard) {
            visitAll(wildcard.getUpperBounds());
        } else if (type instanceof TypeVariable<?> variable) {
            visitAll(variable.getBounds());
        } else if (type instanceof Class<?> plain && plain.isArray()) {
            visit(plain.getComponentType());
        } else if (type instanceof Class<?> plain && !Fields.ofJdk(plain)) {
            visitClass(plain);
        }
    }

    private void visitClass(Class<?> type) {
        classes.put(type.getName(), type);
        if (type.isEnum()) {
            return;
        }
        visit(type.getGenericSuperclass());
        Fields.stored(type).forEach(field -> visit(field.getGenericType()));
        if (type.isSealed()) {
            visitAll(type.getPermittedSubclasses());
        }
    }

    private void visitAll(Type[] types) {
        Stream.of(types).forEach(this::visit);
    }
}
