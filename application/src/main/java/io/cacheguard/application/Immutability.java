package io.cacheguard.application;

import com.google.common.primitives.Primitives;
import com.google.common.reflect.TypeToken;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells whether nothing can change any value of a type, so that callers may share one. In doubt, it says no. */
final class Immutability {

    private static final Set<Class<?>> KNOWN =
            Set.of(String.class, BigInteger.class, BigDecimal.class, UUID.class, URI.class, Locale.class);

    /** Reached only by types whose arguments grow with each level. */
    private static final int MAX_TYPES = 1000;

    /** A value with more parts that need a look is not worth it. */
    private static final int MAX_PARTS = 10_000;

    private static final ClassValue<Boolean> KEYS = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return (simple(type) || type.isRecord()) && of(type);
        }
    };

    /** For each class whose fields are all final, those that may hold something changeable. */
    private static final ClassValue<Optional<List<Field>>> OPEN_FIELDS = new ClassValue<>() {
        @Override
        protected Optional<List<Field>> computeValue(Class<?> type) {
            if (simple(type)) {
                return Optional.of(List.of());
            }
            List<Field> fields = fields(TypeToken.of(type)).toList();
            boolean fixed = !type.isArray()
                    && fields.stream()
                            .allMatch(field -> Modifier.isFinal(field.getModifiers()) && field.trySetAccessible());
            return fixed
                    ? Optional.of(fields.stream()
                            .filter(field -> !of(field.getGenericType()))
                            .toList())
                    : Optional.empty();
        }
    };

    /** The classes of {@code List.of}, {@code Set.of} and {@code Map.of}. */
    private static final Set<Class<?>> FIXED_CONTAINERS = Stream.of(
                    List.of(), List.of(1), Set.of(), Set.of(1), Map.of(), Map.of(1, 1))
            .map(Object::getClass)
            .collect(Collectors.toSet());

    private final Set<TypeToken<?>> seen = new HashSet<>();

    private Immutability() {}

    static boolean of(Type type) {
        return new Immutability().holds(TypeToken.of(type));
    }

    /** Tells whether the key cannot change and is equal by its contents. */
    static boolean ofKey(Object key) {
        return KEYS.get(key.getClass());
    }

    /** Tells whether nothing can change this value, whatever its declared type would allow. */
    static boolean ofValue(Object value) {
        Deque<Object> open = new ArrayDeque<>(List.of(value));
        for (int looked = 0; !open.isEmpty(); looked++) {
            Stream<?> parts = looked < MAX_PARTS ? parts(open.pop()) : null;
            if (parts == null) {
                return false;
            }
            parts.filter(Objects::nonNull).forEach(open::push);
        }
        return true;
    }

    /** Returns null if the value itself can be changed. */
    private static @Nullable Stream<?> parts(Object value) {
        if (value instanceof Optional<?> optional) {
            return optional.stream();
        } else if (FIXED_CONTAINERS.contains(value.getClass())) {
            return value instanceof Map<?, ?> map
                    ? Stream.concat(map.keySet().stream(), map.values().stream())
                    : ((Collection<?>) value).stream();
        }
        return OPEN_FIELDS
                .get(value.getClass())
                .map(fields -> fields.stream().map(field -> read(field, value)))
                .orElse(null);
    }

    private static @Nullable Object read(Field field, Object owner) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException e) {
            throw new LinkageError("The field was made accessible", e);
        }
    }

    private static boolean simple(Class<?> type) {
        return !type.isArray()
                && (Primitives.unwrap(type).isPrimitive()
                        || Enum.class.isAssignableFrom(type)
                        || KNOWN.contains(type)
                        || type.getPackageName().equals("java.time"));
    }

    private boolean holds(TypeToken<?> type) {
        Class<?> raw = type.getRawType();
        if (simple(raw)) {
            return true;
        }
        if (!seen.add(type)) {
            return true;
        }
        if (raw == Optional.class) {
            return holds(type.resolveType(Optional.class.getTypeParameters()[0]));
        }
        boolean closed = Modifier.isFinal(raw.getModifiers()) || raw.isSealed();
        return closed
                && !raw.isArray()
                && seen.size() < MAX_TYPES
                && fieldsHold(type)
                && (!raw.isSealed()
                        || Stream.of(raw.getPermittedSubclasses()).allMatch(subclass -> holds(TypeToken.of(subclass))));
    }

    private boolean fieldsHold(TypeToken<?> type) {
        return fields(type)
                .allMatch(field ->
                        Modifier.isFinal(field.getModifiers()) && holds(type.resolveType(field.getGenericType())));
    }

    private static Stream<Field> fields(TypeToken<?> type) {
        return type.getTypes().classes().rawTypes().stream()
                .flatMap(owner -> Stream.of(owner.getDeclaredFields()))
                .filter(field -> !Modifier.isStatic(field.getModifiers()));
    }
}
