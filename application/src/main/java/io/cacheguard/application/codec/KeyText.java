package io.cacheguard.application.codec;

import io.cacheguard.application.codec.TextKeys.Tuple;
import io.cacheguard.domain.CacheKey;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.nio.charset.Charset;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Date;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes the text of one key. Strings are quoted and brackets are balanced, so no part can pass for another. */
final class KeyText {

    private static final int MAX_DEPTH = 32;
    private static final int MAX_CHARS = CacheKey.MAX_LENGTH;

    private static final Pattern URI_ESCAPE = Pattern.compile("%\\p{XDigit}{2}");

    private final StringBuilder text = new StringBuilder(48);
    private final Class<?> root;
    private final TypeShape shape;

    /** Null if only those classes are covered whose equality is known. */
    private final @Nullable Function<Object, @Nullable Tuple> tuples;

    private int depth;

    /** Counts the parts so far whose hash codes differ from one JVM to the next. */
    private int hashedByIdentity;

    private KeyText(Class<?> root, TypeShape shape, @Nullable Function<Object, @Nullable Tuple> tuples) {
        this.root = root;
        this.shape = shape;
        this.tuples = tuples;
    }

    static String of(
            Object key, Class<?> declared, TypeShape shape, @Nullable Function<Object, @Nullable Tuple> tuples) {
        KeyText writer = new KeyText(key.getClass(), shape, tuples);
        writer.part(key, declared);
        return writer.text.toString();
    }

    static IllegalArgumentException notCovered(Class<?> type) {
        return new IllegalArgumentException(
                "%s cannot be part of a cache key by default. Use a record without an equals of its own, or give the cache a keyCodec."
                        .formatted(type.getTypeName()));
    }

    static IllegalArgumentException refused(Class<?> type, String reason) {
        return new IllegalArgumentException(
                "%s cannot be part of a cache key: %s. Make the key from the values that identify the result."
                        .formatted(type.getTypeName(), reason));
    }

    private void part(@Nullable Object part) {
        part(part, Object.class);
    }

    private void part(@Nullable Object part, Class<?> declared) {
        if (part == null) {
            text.append("null");
        } else if (part instanceof String string) {
            quote(string);
        } else if (part instanceof Long number) {
            text.append(declared == Long.class || declared == long.class ? "" : "Long:")
                    .append(number.longValue());
        } else if (SimpleKeys.covers(part.getClass())) {
            simple(part, declared);
        } else if (part instanceof Enum<?> constant) {
            hashedByIdentity++;
            tag(constant.getDeclaringClass(), declared);
            quote(constant.name());
        } else if (++depth > MAX_DEPTH) {
            throw refused(root, "it refers back to itself, or is more than %d levels deep".formatted(MAX_DEPTH));
        } else {
            composite(part, declared);
            depth--;
        }
        if (text.length() > MAX_CHARS) {
            throw refused(root, "its text is longer than %d characters".formatted(MAX_CHARS));
        }
    }

    private void simple(Object part, Class<?> declared) {
        tag(part.getClass(), declared);
        if (part instanceof Number || part instanceof Boolean) {
            text.append(SimpleKeys.text(part));
        } else {
            quote(SimpleKeys.text(part));
        }
    }

    private void composite(Object part, Class<?> declared) {
        Class<?> type = part.getClass();
        Tuple tuple = tuples == null || type.isArray() || Fields.ofJdk(type) ? null : tuples.apply(part);
        if (tuple != null) {
            text.append(tuple.name());
            inOrder("(", tuple.parts(), ')');
        } else if (part instanceof List<?> list) {
            inOrder("[", list, ']');
        } else if (part instanceof Set<?> set) {
            sorted("Set[", set, this::part);
        } else if (part instanceof Map<?, ?> map) {
            sorted("Map[", map.entrySet(), this::entry);
        } else if (part instanceof Optional<?> optional) {
            inOrder("Optional[", Collections.singletonList(optional.orElse(null)), ']');
        } else if (KeyFields.equalByComponents(type)) {
            fields(KeyFields.all(part), declared);
        } else if (tuples == null) {
            throw notCovered(type);
        } else if (type.isArray()) {
            array(part);
        } else if (Fields.ofJdk(type)) {
            jdkArgument(part);
        } else {
            fields(KeyFields.identifying(part), declared);
        }
    }

    /** Arrays of objects are equal as arguments whatever their component types. */
    private void array(Object array) {
        if (array instanceof Object[] objects) {
            inOrder("Array[", Arrays.asList(objects), ']');
        } else if (array instanceof byte[] bytes) {
            text.append("byte[")
                    .append(HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, MAX_CHARS)))
                    .append(']');
        } else {
            Class<?> component = array.getClass().getComponentType();
            text.append(component.getName()).append('[');
            for (int i = 0; i < Array.getLength(array); i++) {
                text.append(i == 0 ? "" : ",");
                part(Array.get(array, i), component);
            }
            text.append(']');
        }
    }

    @SuppressWarnings("JavaUtilDate") // Methods do take these.
    private void jdkArgument(Object part) {
        switch (part) {
            case Timestamp at -> named("Timestamp:", at.toInstant().toString());
            case Date at -> named("Date:", Instant.ofEpochMilli(at.getTime()).toString());
            case Class<?> type -> {
                hashedByIdentity++;
                named("Class:", stableName(type));
            }
            case Method method ->
                named(
                        "Method:",
                        Stream.of(method.getParameterTypes())
                                .map(Class::getTypeName)
                                .collect(Collectors.joining(
                                        ",",
                                        method.getReturnType().getTypeName()
                                                + ' '
                                                + stableName(method.getDeclaringClass())
                                                + '.'
                                                + method.getName()
                                                + '(',
                                        ")")));
            case URI uri -> named("URI:", inOneCase(uri));
            case Charset charset -> named("Charset:", charset.name());
            case Map.Entry<?, ?> entry -> inOrder("Entry[", Arrays.asList(entry.getKey(), entry.getValue()), ']');
            case Collection<?> view -> inOrder("Collection[", view, ']');
            default -> throw refused(part.getClass(), "it is not data");
        }
    }

    private static String stableName(Class<?> type) {
        if (type.isHidden() || Proxy.isProxyClass(type)) {
            throw refused(type, "its name differs from one node to the next");
        }
        return type.getTypeName();
    }

    /** {@code URI.equals} passes over the case of the scheme, the host and escapes. */
    private static String inOneCase(URI uri) {
        StringBuilder all = new StringBuilder(uri.toString());
        if (uri.getScheme() != null) {
            all.replace(0, uri.getScheme().length(), uri.getScheme().toLowerCase(Locale.ROOT));
        }
        if (uri.getHost() != null) {
            int host = all.indexOf("//")
                    + 2
                    + (uri.getRawUserInfo() == null ? 0 : uri.getRawUserInfo().length() + 1);
            all.replace(host, host + uri.getHost().length(), uri.getHost().toLowerCase(Locale.ROOT));
        }
        return URI_ESCAPE.matcher(all).replaceAll(escape -> escape.group().toUpperCase(Locale.ROOT));
    }

    /** Fields go by position where the schema says what the positions mean. Elsewhere a deployment may reorder them. */
    private void fields(KeyFields key, Class<?> declared) {
        boolean byPosition = shape.contains(key.type());
        int unstableBefore = hashedByIdentity;
        tag(key.type(), declared);
        text.append('(');
        int start = text.length();
        for (int i = 0; i < key.size(); i++) {
            if (byPosition || !key.isBlank(i)) {
                text.append(text.length() == start ? "" : ",").append(byPosition ? "" : key.label(i) + '=');
                part(key.value(i), key.field(i).getType());
            }
        }
        text.append(')');
        if (hashedByIdentity > unstableBefore && key.includesItsHashCode()) {
            throw refused(
                    key.type(), "its equals compares a stored hash code, which differs from one node to the next");
        }
    }

    private void inOrder(String open, Collection<?> parts, char close) {
        text.append(open);
        int start = text.length();
        for (Object part : parts) {
            if (text.length() > start) {
                text.append(',');
            }
            part(part);
        }
        text.append(close);
    }

    private <T> void sorted(String open, Collection<T> parts, Consumer<T> writer) {
        int start = text.append(open).length();
        List<String> texts = new ArrayList<>();
        for (T part : parts) {
            int from = text.length();
            writer.accept(part);
            texts.add(text.substring(from));
        }
        Collections.sort(texts);
        text.setLength(start);
        text.append(String.join(",", texts)).append(']');
    }

    private void entry(Map.Entry<?, ?> entry) {
        part(entry.getKey());
        text.append('=');
        part(entry.getValue());
    }

    private void tag(Class<?> actual, Class<?> declared) {
        if (actual != declared && !declared.isPrimitive()) {
            text.append(SimpleKeys.covers(actual) ? actual.getSimpleName() : actual.getName())
                    .append(':');
        }
    }

    private void named(String tag, String value) {
        text.append(tag);
        quote(value);
    }

    private void quote(String string) {
        text.append('"')
                .append(string.replace("\\", "\\\\").replace("\"", "\\\""))
                .append('"');
    }
}
