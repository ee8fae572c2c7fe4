package io.cacheguard.application.codec;

import java.lang.reflect.Field;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Checks that a decoded copy is the same as its original, field by field, since {@code equals} may be missing or look
 * only at an id. Transient fields count too: they are not stored, and a caller would miss what they held. A collection may come back as another implementation of its kind.
 */
final class RoundTrip {

    private static final Set<Class<?>> UNORDERED = Set.of(HashSet.class, HashMap.class, ConcurrentHashMap.class);

    private final Set<Object> visited = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Deque<String> path = new ArrayDeque<>(List.of("value"));

    private RoundTrip() {}

    /** Throws an exception that names the first difference, if there is one. It never quotes the data. */
    static void check(Object original, Object copy) {
        new RoundTrip().compare(original, copy);
    }

    @SuppressWarnings("ReferenceEquality") // A constant that both share needs no look inside.
    private void compare(@Nullable Object original, @Nullable Object copy) {
        if (original == copy || original == null || copy == null) {
            require(original == copy, original, copy);
        } else if (original instanceof Map<?, ?> map && copy instanceof Map<?, ?> other) {
            boolean sameKind = map instanceof IdentityHashMap == other instanceof IdentityHashMap;
            require(sameKind && Objects.equals(comparator(map), comparator(other)), original, copy);
            compareMaps(map, other);
            compareFieldsIfSameClass(original, copy);
        } else if (original instanceof Collection<?> items && copy instanceof Collection<?> others) {
            boolean sameKind = (items instanceof Set == others instanceof Set)
                    && (items instanceof List == others instanceof List);
            require(sameKind && Objects.equals(comparator(items), comparator(others)), original, copy);
            compareCollections(items, others);
            compareFieldsIfSameClass(original, copy);
        } else if (original instanceof Map.Entry<?, ?> entry
                && copy instanceof Map.Entry<?, ?> other
                && Fields.ofJdk(original.getClass())) {
            compare(entry.getKey(), other.getKey());
            compare(entry.getValue(), other.getValue());
        } else if (original.getClass() != copy.getClass() && copy.getClass().isInstance(original)) {
            throw new Refusal(String.join(".", path) + ": "
                    + Refusal.outsideShape(original.getClass()).getMessage());
        } else {
            require(original.getClass() == copy.getClass(), original, copy);
            compareSameClass(original, copy);
        }
    }

    private void compareSameClass(Object original, Object copy) {
        Class<?> type = original.getClass();
        if (original instanceof Optional<?> optional) {
            compare(optional.orElse(null), ((Optional<?>) copy).orElse(null));
        } else if (original instanceof Object[] array) {
            compareCollections(Arrays.asList(array), Arrays.asList((Object[]) copy));
        } else if (Fields.ofJdk(type) || original instanceof Enum) {
            // A bare Object is a monitor, and has no state.
            require(type == Object.class || Objects.deepEquals(original, copy), original, copy);
        } else {
            compareFields(original, copy, Fields.all(type));
        }
    }

    /** An application's own collection class may hold more than its elements. */
    private void compareFieldsIfSameClass(Object original, Object copy) {
        if (original.getClass() == copy.getClass() && !Fields.ofJdk(original.getClass())) {
            compareFields(
                    original,
                    copy,
                    Fields.all(original.getClass()).stream()
                            .filter(field -> !Fields.ofJdk(field.getDeclaringClass()))
                            .toList());
        }
    }

    private void compareFields(Object original, Object copy, List<Field> fields) {
        if (visited.add(copy)) {
            for (Field field : fields) {
                path.addLast(field.getName());
                compare(Fields.get(field, original), Fields.get(field, copy));
                path.removeLast();
            }
        }
    }

    private void compareMaps(Map<?, ?> original, Map<?, ?> copy) {
        require(original.size() == copy.size(), original, copy);
        Iterator<?> keys = inOrderOf(original.keySet(), copy.keySet(), copy.getClass());
        original.forEach((key, value) -> {
            Object copiedKey = keys.next();
            compare(key, copiedKey);
            compare(value, copy.get(copiedKey));
        });
    }

    private void compareCollections(Collection<?> original, Collection<?> copy) {
        require(original.size() == copy.size(), original, copy);
        Iterator<?> items = inOrderOf(original, copy, copy.getClass());
        original.forEach(item -> compare(item, items.next()));
    }

    /** Where the declared class promises no order, copies are paired with their originals by equality. */
    private static Iterator<?> inOrderOf(Collection<?> original, Collection<?> copy, Class<?> container) {
        if (!UNORDERED.contains(container)) {
            return copy.iterator();
        }
        Map<Object, Object> byEquality = new HashMap<>();
        copy.forEach(item -> byEquality.put(item, item));
        return original.stream().map(byEquality::get).iterator();
    }

    private static @Nullable Comparator<?> comparator(Object container) {
        if (container instanceof SortedSet<?> set) {
            return set.comparator();
        }
        return container instanceof SortedMap<?, ?> map ? map.comparator() : null;
    }

    private void require(boolean same, @Nullable Object original, @Nullable Object copy) {
        if (!same) {
            throw new Refusal("%s (%s) would come back changed (%s)"
                    .formatted(String.join(".", path), className(original), className(copy)));
        }
    }

    private static String className(@Nullable Object value) {
        return value == null ? "null" : value.getClass().getTypeName();
    }
}
