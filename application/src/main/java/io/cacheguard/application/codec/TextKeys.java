package io.cacheguard.application.codec;

import io.cacheguard.domain.codec.KeyCodec;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.ZoneId;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalAmount;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The default text of keys. It covers strings, boxed primitives, {@code BigInteger}, {@code BigDecimal}, {@code UUID},
 * enums and {@code java.time} values, and records, lists, sets, maps and optionals of those, nulls included.
 *
 * <p>A simple key is its own text: {@code 42}. A record reads {@code ("eu",42)}. Where the declared type leaves a part's
 * class open, the text names it: {@code ["eu",Long:42]}. Other classes are refused, since their fields need not be what
 * makes two keys equal, and an invalidation could then miss its entry.
 */
public final class TextKeys {

    private static final Set<Class<?>> SIMPLE = Set.of(
            String.class,
            Boolean.class,
            Character.class,
            Byte.class,
            Short.class,
            Integer.class,
            Long.class,
            Float.class,
            Double.class,
            BigInteger.class,
            BigDecimal.class,
            UUID.class);

    private TextKeys() {}

    /**
     * Returns the codec for keys declared as the type.
     *
     * @throws IllegalArgumentException if no key of the type is covered
     */
    public static <K> KeyCodec<K> of(Class<K> type) {
        if (type.isEnum()) {
            return key -> ((Enum<?>) type.cast(key)).name();
        }
        if (simple(type)) {
            return key -> type.cast(key).toString();
        }
        boolean open = type == Object.class
                || type.isInterface()
                || (!type.isArray() && Modifier.isAbstract(type.getModifiers()));
        if (!open
                && !type.isRecord()
                && Stream.of(List.class, Set.class, Map.class, Optional.class)
                        .noneMatch(kind -> kind.isAssignableFrom(type))) {
            throw notCovered(type);
        }
        return key -> text(type.cast(key), type);
    }

    private static String text(@Nullable Object part, Class<?> declared) {
        if (part == null) {
            return "null";
        } else if (part instanceof String string) {
            return quoted(string);
        } else if (part instanceof List<?> list) {
            return list.stream().map(TextKeys::text).collect(Collectors.joining(",", "[", "]"));
        } else if (part instanceof Set<?> set) {
            return set.stream().map(TextKeys::text).sorted().collect(Collectors.joining(",", "Set[", "]"));
        } else if (part instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .map(entry -> text(entry.getKey()) + '=' + text(entry.getValue()))
                    .sorted()
                    .collect(Collectors.joining(",", "Map[", "]"));
        } else if (part instanceof Optional<?> optional) {
            return "Optional[" + text(optional.orElse(null)) + ']';
        } else if (part instanceof Enum<?> constant) {
            return tag(constant.getDeclaringClass(), declared) + quoted(constant.name());
        } else if (part instanceof Record) {
            return tag(part.getClass(), declared) + components(part);
        } else if (simple(part.getClass())) {
            boolean bare = part instanceof Number || part instanceof Boolean;
            return tag(part.getClass(), declared) + (bare ? part.toString() : quoted(part.toString()));
        }
        throw notCovered(part.getClass());
    }

    private static String text(@Nullable Object part) {
        return text(part, Object.class);
    }

    private static String components(Object record) {
        return Fields.of(record.getClass()).stream()
                .map(field -> text(Fields.get(field, record), field.getType()))
                .collect(Collectors.joining(",", "(", ")"));
    }

    private static String tag(Class<?> actual, Class<?> declared) {
        if (actual == declared || declared.isPrimitive()) {
            return "";
        }
        return (simple(actual) ? actual.getSimpleName() : actual.getName()) + ':';
    }

    private static String quoted(String text) {
        return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }

    private static boolean simple(Class<?> type) {
        return SIMPLE.contains(type)
                || (type.getPackageName().equals("java.time")
                        && !type.isEnum()
                        && Stream.of(TemporalAccessor.class, TemporalAmount.class, ZoneId.class)
                                .anyMatch(kind -> kind.isAssignableFrom(type)));
    }

    private static IllegalArgumentException notCovered(Class<?> type) {
        return new IllegalArgumentException(
                "%s cannot be part of a cache key by default. Use a record, or give the cache a keyCodec."
                        .formatted(type.getTypeName()));
    }
}
