package io.cacheguard.application.codec;

import static com.google.common.base.Preconditions.checkArgument;

import io.cacheguard.domain.codec.KeyCodec;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.ZoneId;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalAmount;
import java.util.Currency;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.io.NumberOutput;

/**
 * The default text of keys. It covers strings, boxed primitives, {@code BigInteger}, {@code BigDecimal}, {@code UUID},
 * {@code Locale}, {@code Currency}, enums and {@code java.time} values, and records, lists, sets, maps and optionals of those, nulls included.
 *
 * <p>A simple key is its own text: {@code 42}. A record reads {@code ("eu",42)}. Where the declared type leaves a part's
 * class open, the text names it: {@code ["eu",Long:42]}. Other classes, and records with an {@code equals} of their
 * own, are refused, since their fields need not be what makes two keys equal, and an invalidation could then miss its
 * entry.
 */
public final class TextKeys {

    /** The classes whose text says all about a value. */
    static final Set<Class<?>> SIMPLE = Set.of(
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
            UUID.class,
            Locale.class,
            Currency.class);

    /** The compiler's {@code equals} for a record is final; a written one hardly ever is. */
    private static final ClassValue<Boolean> EQUAL_BY_COMPONENTS = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return type.isRecord()
                    && Stream.of(type.getDeclaredMethods())
                            .anyMatch(method ->
                                    method.getName().equals("equals") && Modifier.isFinal(method.getModifiers()));
        }
    };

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
            return key -> plain(type.cast(key));
        }
        boolean open = type == Object.class
                || type.isInterface()
                || (!type.isArray() && Modifier.isAbstract(type.getModifiers()));
        if (!open
                && !EQUAL_BY_COMPONENTS.get(type)
                && Stream.of(List.class, Set.class, Map.class, Optional.class)
                        .noneMatch(kind -> kind.isAssignableFrom(type))) {
            throw notCovered(type);
        }
        return new Composite<>(type, new TypeShape(type).describe());
    }

    /** The text gives components by position, so the schema says what each position means. */
    private record Composite<K>(Class<K> type, String schema) implements KeyCodec<K> {

        @Override
        public String encode(K key) {
            return text(type.cast(key), type);
        }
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
        } else if (EQUAL_BY_COMPONENTS.get(part.getClass())) {
            return tag(part.getClass(), declared) + components(part);
        } else if (simple(part.getClass())) {
            boolean bare = part instanceof Number || part instanceof Boolean;
            return tag(part.getClass(), declared) + (bare ? plain(part) : quoted(plain(part)));
        }
        throw notCovered(part.getClass());
    }

    private static String text(@Nullable Object part) {
        return text(part, Object.class);
    }

    /** The JDK prints some floating-point numbers differently from version 19 on, and nodes must agree. */
    private static String plain(Object simple) {
        if (simple instanceof Double number) {
            return NumberOutput.toString(number, true);
        } else if (simple instanceof Float number) {
            return NumberOutput.toString(number, true);
        } else if (simple instanceof Locale locale) {
            String tag = locale.toLanguageTag();
            checkArgument(
                    Locale.forLanguageTag(tag).equals(locale), "A Locale in a cache key must have a language tag");
            return tag;
        }
        return simple.toString();
    }

    private static String components(Object record) {
        return Fields.all(record.getClass()).stream()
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
                "%s cannot be part of a cache key by default. Use a record without an equals of its own, or give the cache a keyCodec."
                        .formatted(type.getTypeName()));
    }
}
