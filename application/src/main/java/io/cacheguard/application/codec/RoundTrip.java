package io.cacheguard.application.codec;

import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Checks that a decoded copy is the same as its original, field by field, since {@code equals} may be missing or look
 * only at an id. Transient fields count too: they are not stored, and a caller would miss what they held. A collection
 * may come back as another implementation of its kind.
 */
public final class RoundTrip {

    /** Most values are smaller than this, and need no record of what has been compared. */
    private static final int OBJECTS_BEFORE_LOOKING_FOR_CYCLES = 32;

    private int objects;
    private @Nullable Set<Object> visited;

    private RoundTrip() {}

    /** Throws an unchecked exception that names the first difference, if there is one. It never quotes the data. */
    public static void check(Object original, @Nullable Object copy) {
        try {
            new RoundTrip().compare(original, copy);
        } catch (RuntimeException | StackOverflowError e) {
            throw Refusal.of(e);
        }
    }

    @SuppressWarnings("ReferenceEquality") // A constant that both share needs no look inside.
    private void compare(@Nullable Object original, @Nullable Object copy) {
        if (original == copy || original == null || copy == null) {
            require(original == copy, original, copy);
        } else if (original instanceof String
                || original instanceof Long
                || original instanceof Integer
                || original instanceof Double
                || original instanceof Boolean) {
            require(original.equals(copy), original, copy);
        } else if (original instanceof Collection<?> items && copy instanceof Collection<?> others) {
            require(sameSort(items, others), original, copy);
            compareCollections(items, others);
            compareOwnFields(original, copy);
        } else if (original instanceof Map<?, ?> map && copy instanceof Map<?, ?> other) {
            require(map instanceof IdentityHashMap == other instanceof IdentityHashMap, original, copy);
            compareMaps(map, other);
            compareOwnFields(original, copy);
        } else if (Fields.ofJdk(original.getClass()) || original instanceof Object[]) {
            compareJdkValues(original, copy);
        } else {
            require(original.getClass() == copy.getClass() && !(original instanceof Enum), original, copy);
            compareFields(original, copy, Fields.all(original.getClass()));
            // What a class inherits from the JDK, as from Date, shows only in its equals.
            require(!Fields.inheritsJdkState(original.getClass()) || original.equals(copy), original, copy);
        }
    }

    private void compareJdkValues(Object original, Object copy) {
        if (original instanceof Map.Entry<?, ?> entry && copy instanceof Map.Entry<?, ?> other) {
            compare(entry.getKey(), other.getKey());
            compare(entry.getValue(), other.getValue());
            return;
        }
        require(original.getClass() == copy.getClass(), original, copy);
        if (original instanceof Optional<?> optional) {
            compare(optional.orElse(null), ((Optional<?>) copy).orElse(null));
        } else if (original instanceof Object[] array) {
            compareCollections(Arrays.asList(array), Arrays.asList((Object[]) copy));
        } else {
            require(Objects.deepEquals(original, copy) || sameWithoutEquals(original, copy), original, copy);
        }
    }

    /** A bare {@code Object} is a monitor, and has no state. The others show all of theirs in their text. */
    private static boolean sameWithoutEquals(Object original, Object copy) {
        if (original instanceof Number || original instanceof CharSequence || original instanceof AtomicBoolean) {
            return original.toString().equals(copy.toString());
        }
        return original.getClass() == Object.class;
    }

    /** A view such as a map's values may become a list. A queue's class decides what comes out of it next. */
    private static boolean sameSort(Collection<?> original, Collection<?> copy) {
        if (original instanceof List) {
            return copy instanceof List;
        } else if (original instanceof Queue) {
            return original.getClass() == copy.getClass();
        }
        return original instanceof Set == copy instanceof Set;
    }

    /** An application's own container may hold more than its contents. Its transient fields are views of them. */
    private void compareOwnFields(Object original, Object copy) {
        if (original.getClass() == copy.getClass() && !Containers.isPlain(original.getClass())) {
            compareFields(original, copy, Fields.stored(original.getClass()));
        }
    }

    private void compareFields(Object original, Object copy, List<Field> fields) {
        if (isFirstVisit(copy)) {
            for (int i = 0; i < fields.size(); i++) {
                Field field = fields.get(i);
                try {
                    compare(Fields.get(field, original), Fields.get(field, copy));
                } catch (RuntimeException e) {
                    throw Refusal.of(e).in(field);
                }
            }
        }
    }

    private boolean isFirstVisit(Object copy) {
        if (++objects <= OBJECTS_BEFORE_LOOKING_FOR_CYCLES) {
            return true;
        } else if (visited == null) {
            visited = Collections.newSetFromMap(new IdentityHashMap<>());
        }
        return visited.add(copy);
    }

    private void compareMaps(Map<?, ?> original, Map<?, ?> copy) {
        requireSameSizeAndOrder(original.size() == copy.size(), original, copy);
        Iterator<?> keys = copy instanceof LinkedHashMap || copy instanceof SortedMap
                ? copy.keySet().iterator()
                : inOrderOf(original.keySet(), copy.keySet());
        original.forEach((key, value) -> {
            Object copiedKey = keys.next();
            compare(key, copiedKey);
            compare(value, copy.get(copiedKey));
        });
    }

    private void compareCollections(Collection<?> original, Collection<?> copy) {
        requireSameSizeAndOrder(original.size() == copy.size(), original, copy);
        boolean isSet = !(copy instanceof List) && copy instanceof Set;
        Iterator<?> items = !isSet || copy instanceof LinkedHashSet || copy instanceof SortedSet
                ? copy.iterator()
                : inOrderOf(original, copy);
        for (Object item : original) {
            Object copiedItem = items.next();
            compare(item, copiedItem);
            // An object in a cycle may have been hashed before all its fields were set.
            require(!isSet || copy.contains(copiedItem), original, copy);
        }
    }

    /** Where the copy's class promises no order, copies are paired with their originals by equality if they have it. */
    private static Iterator<?> inOrderOf(Collection<?> original, Collection<?> copy) {
        Map<Object, Object> byEquality = new HashMap<>();
        copy.forEach(item -> byEquality.put(item, item));
        return byEquality.keySet().containsAll(original)
                ? original.stream().map(byEquality::get).iterator()
                : copy.iterator();
    }

    private void requireSameSizeAndOrder(boolean sameSize, Object original, Object copy) {
        require(sameSize, original, copy);
        compare(Containers.orderOf(original), Containers.orderOf(copy));
    }

    private static void require(boolean same, @Nullable Object original, @Nullable Object copy) {
        if (!same) {
            throw new Refusal("%s would come back changed, as %s".formatted(className(original), className(copy)));
        }
    }

    private static String className(@Nullable Object value) {
        return value == null ? "null" : "a " + value.getClass().getTypeName();
    }
}
