package io.cacheguard.spring.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.cacheguard.application.codec.TextKeys;
import io.cacheguard.domain.codec.KeyCodec;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.springframework.core.convert.ConversionService;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.util.ObjectUtils;
import org.springframework.util.ReflectionUtils;

/** What the guard makes of a key object besides Spring's text for it. */
public final class SpringKeys {

    /** A class that prints itself and has no {@code equals} has said what makes its keys the same. */
    private static final ClassValue<Boolean> GOES_BY_ITS_TEXT = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return declares(type, "toString") && !declares(type, "hashCode");
        }
    };

    private static final Pattern ARRAY_IDENTITY = Pattern.compile("\\[([ZBCSIJFD]|L[\\w.$]+;)@\\p{XDigit}{1,8}");

    private static final ConversionService SPRINGS_CONVERTERS =
            RedisCacheConfiguration.defaultCacheConfig().getConversionService();

    static final KeyCodec<Object> STRUCTURE = TextKeys.ofArguments(SpringKeys::asTuple);

    private SpringKeys() {}

    /** Returns text that names the types and the fields of the key, unless it is not data. */
    static Optional<String> structure(Object key) {
        try {
            return Optional.of(STRUCTURE.encode(key));
        } catch (RuntimeException _) {
            return Optional.empty();
        }
    }

    /** Returns what shows whether a method has changed its arguments. A future among them is its work, and not its data. */
    public static List<Object> state(@Nullable Object[] arguments) {
        return Stream.of(arguments)
                .filter(argument -> !(argument instanceof Future))
                .<Object>map(argument -> argument == null
                        ? ""
                        : structure(argument).orElseGet(() -> ObjectUtils.nullSafeToString(argument)))
                .toList();
    }

    /**
     * Returns a number that differs between keys which print alike and are not equal. It is 0 if nobody can tell, or if the application
     * has said by a converter which keys are one.
     */
    public static long shape(Object key, ConversionService converters) {
        if (key instanceof String || key instanceof Long || key instanceof Integer || key instanceof UUID) {
            return key.getClass().getName().hashCode();
        } else if (converters.canConvert(key.getClass(), String.class)
                && !SPRINGS_CONVERTERS.canConvert(key.getClass(), String.class)) {
            return 0;
        }
        return structure(key)
                .map(text -> {
                    CRC32C sum = new CRC32C();
                    sum.update(text.getBytes(UTF_8));
                    return sum.getValue() << Integer.SIZE ^ text.hashCode();
                })
                .orElse(0L);
    }

    /**
     * Returns Spring's text for a key, unless some part is printed as its class and identity hash, which no other object or JVM
     * would print again. Then the key's structure takes the place of those.
     */
    static String withoutIdentityHashes(Object key, String text) {
        if (text.indexOf('@') < 0) {
            return text;
        }
        List<String> identities = new ArrayList<>();
        try {
            String structure = TextKeys.ofArguments(part -> {
                        identities.add(ObjectUtils.identityToString(part));
                        return asTuple(part);
                    })
                    .encode(key);
            String rest = identities.stream()
                    .reduce(
                            ARRAY_IDENTITY.matcher(text).replaceAll(""),
                            (left, identity) -> left.replace(identity, ""));
            return rest.equals(text) ? text : rest + ' ' + structure;
        } catch (RuntimeException _) {
            return text;
        }
    }

    private static TextKeys.@Nullable Tuple asTuple(Object part) {
        TextKeys.Tuple springs = SpringArguments.asTuple(part);
        return springs == null && GOES_BY_ITS_TEXT.get(part.getClass())
                ? new TextKeys.Tuple(part.getClass().getName(), List.of(part.toString()))
                : springs;
    }

    private static boolean declares(Class<?> type, String method) {
        return requireNonNull(ReflectionUtils.findMethod(type, method)).getDeclaringClass() != Object.class;
    }
}
