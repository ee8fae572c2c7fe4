package io.cacheguard.application.codec;

import com.fasterxml.jackson.annotation.JacksonAnnotation;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The classes that a value of one declared type can consist of: the only ones that are ever written or instantiated. */
final class TypeShape {

    private final Type root;
    private final Set<Type> seen = new HashSet<>();
    private final SortedMap<String, Class<?>> classes = new TreeMap<>();

    TypeShape(Type root) {
        this.root = root;
        visit(root);
    }

    Optional<Class<?>> find(String className) {
        return Optional.ofNullable(classes.get(className));
    }

    /** Returns a text that changes with any class, field, enum constant or Jackson annotation, or the order of a record. */
    String describe() {
        return root.getTypeName()
                + classes.values().stream().map(TypeShape::describe).collect(Collectors.joining());
    }

    private static String describe(Class<?> type) {
        Type parent = type.getGenericSuperclass();
        return '\n'
                + type.getName()
                + annotations(type)
                + '<'
                + (parent == null ? "" : parent.getTypeName())
                + members(type).toList();
    }

    private static Stream<String> members(Class<?> type) {
        if (type.isEnum()) {
            return Stream.of(type.getDeclaredFields())
                    .filter(Field::isEnumConstant)
                    .map(TypeShape::describe);
        }
        Stream<String> fields = ownFields(type).map(TypeShape::describe);
        return type.isRecord() ? fields : fields.sorted();
    }

    private static String describe(Field field) {
        return field.getName()
                + annotations(field)
                + ':'
                + field.getGenericType().getTypeName();
    }

    private static String annotations(AnnotatedElement element) {
        return Stream.of(element.getAnnotations())
                .filter(annotation -> annotation.annotationType().isAnnotationPresent(JacksonAnnotation.class))
                .map(Object::toString)
                .collect(Collectors.joining());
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
        ownFields(type).forEach(field -> visit(field.getGenericType()));
        ownFields(type).forEach(this::visitListedSubtypes);
        visitListedSubtypes(type);
        if (type.isSealed()) {
            visitAll(type.getPermittedSubclasses());
        }
    }

    private void visitListedSubtypes(AnnotatedElement element) {
        for (JsonSubTypes listed : element.getAnnotationsByType(JsonSubTypes.class)) {
            Stream.of(listed.value()).forEach(subtype -> visit(subtype.value()));
        }
    }

    private void visitAll(Type[] types) {
        Stream.of(types).forEach(this::visit);
    }

    private static Stream<Field> ownFields(Class<?> type) {
        return Fields.of(type).stream().filter(field -> field.getDeclaringClass() == type);
    }
}
