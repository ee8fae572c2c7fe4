package io.cacheguard.application;

import com.google.common.primitives.Primitives;
import com.google.common.reflect.TypeToken;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.util.HashSet;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/** Tells whether nothing can change any value of a type, so that callers may share one. In doubt, it says no. */
final class Immutability {

    private static final Set<Class<?>> KNOWN =
            Set.of(String.class, BigInteger.class, BigDecimal.class, UUID.class, URI.class, Locale.class);

    /** Reached only by types whose arguments grow with each level. */
    private static final int MAX_TYPES = 1000;

    private final Set<TypeToken<?>> seen = new HashSet<>();

    private Immutability() {}

    static boolean of(Type type) {
        return new Immutability().holds(TypeToken.of(type));
    }

    private boolean holds(TypeToken<?> type) {
        Class<?> raw = type.getRawType();
        if (Primitives.unwrap(raw).isPrimitive()
                || raw.isEnum()
                || KNOWN.contains(raw)
                || raw.getPackageName().equals("java.time")) {
            return !raw.isArray();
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
        return type.getTypes().classes().rawTypes().stream()
                .flatMap(owner -> Stream.of(owner.getDeclaredFields()))
                .filter(field -> !Modifier.isStatic(field.getModifiers()))
                .allMatch(field ->
                        Modifier.isFinal(field.getModifiers()) && holds(type.resolveType(field.getGenericType())));
    }
}
