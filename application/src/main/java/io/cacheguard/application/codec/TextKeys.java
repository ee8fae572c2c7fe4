package io.cacheguard.application.codec;

import io.cacheguard.domain.codec.KeyCodec;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The default text of keys. A simple key is its own text: {@code 42}. A record reads {@code ("eu",42)}. Where the
 * declared type leaves a part's class open, the text names it: {@code ["eu",Long:42]}.
 */
public final class TextKeys {

    /** A key that equals another exactly when their names and parts are equal. It reads {@code name(part,part)}. */
    public record Tuple(String name, List<? extends @Nullable Object> parts) {}

    private TextKeys() {}

    /**
     * Returns the codec for keys declared as the type. It covers strings, boxed primitives, {@code BigInteger}, {@code
     * BigDecimal}, {@code UUID}, {@code Locale}, {@code Currency}, enums and {@code java.time} values, and records,
     * lists, sets, maps and optionals of those, nulls included. Other classes, and records with an {@code equals} of
     * their own, are refused, since their fields need not be what makes two keys equal.
     *
     * @throws IllegalArgumentException if no key of the type is covered
     */
    public static <K> KeyCodec<K> of(Class<K> type) {
        if (type.isEnum()) {
            return new Codec<>(type, "", key -> ((Enum<?>) key).name());
        }
        if (SimpleKeys.covers(type)) {
            return new Codec<>(type, "", SimpleKeys::text);
        }
        boolean open = type == Object.class
                || type.isInterface()
                || (!type.isArray() && Modifier.isAbstract(type.getModifiers()));
        if (!open
                && !KeyFields.equalByComponents(type)
                && Stream.of(List.class, Set.class, Map.class, Optional.class)
                        .noneMatch(kind -> kind.isAssignableFrom(type))) {
            throw KeyText.notCovered(type);
        }
        // The text gives components by position, so the schema says what each position means.
        TypeShape shape = new TypeShape(type);
        return new Codec<>(type, shape.describe(), key -> KeyText.of(key, type, shape, null));
    }

    /**
     * Returns a codec for whatever a method may be called with. Beyond what {@link #of} covers, it takes arrays, dates,
     * classes, methods, and any class of data: by the fields that its {@code equals} looks at, or by all if it has none.
     * For anything else it throws an {@link IllegalArgumentException} that names the class and no data.
     *
     * @param tuples is asked about each part that is of no class of the JDK's; it returns the part as a tuple, or null
     *     to have its fields used, or throws to refuse it
     */
    public static KeyCodec<Object> ofArguments(Function<Object, @Nullable Tuple> tuples) {
        TypeShape shape = new TypeShape(Object.class);
        return new Codec<>(Object.class, "arguments", key -> KeyText.of(key, Object.class, shape, tuples));
    }

    private record Codec<K>(Class<K> type, String schema, Function<Object, String> text) implements KeyCodec<K> {

        @Override
        public String encode(K key) {
            return text.apply(type.cast(key));
        }

        @Override
        public List<K> parse(String typed) {
            return SimpleKeys.parse(type, typed);
        }
    }
}
