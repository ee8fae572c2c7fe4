package io.cacheguard.spring.cache;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.cache.RedisCache;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheWriter;
import org.springframework.data.redis.serializer.RedisSerializationContext.SerializationPair;
import org.springframework.util.function.SingletonSupplier;

/** What the settings of one of Spring's Redis caches mean for the guard. Those that it cannot honour are refused. */
final class RedisSettings {

    private static final RedisCacheConfiguration DEFAULTS = RedisCacheConfiguration.defaultCacheConfig();

    /** A key behind a prefix of the application's, which may differ from call to call. */
    record Prefixed(String prefix, Object key) {}

    /** A key that the application has a converter for. */
    record Converted(String type, @Nullable String text) {}

    private final String name;
    private final RedisCacheConfiguration settings;
    private final boolean ownPrefix;
    private final Map<Class<?>, Boolean> converted = new ConcurrentHashMap<>();
    private final SingletonSupplier<Optional<String>> prefixOfNobody =
            SingletonSupplier.of(() -> BareThread.ask(() -> Optional.of(prefix()), Optional.empty()));

    private RedisSettings(RedisCache cache) {
        this.name = cache.getName();
        this.settings = cache.getCacheConfiguration();
        this.ownPrefix = settings.usePrefix() && !settings.getKeyPrefix().equals(DEFAULTS.getKeyPrefix());
    }

    /** @throws TakeoverRefusedException if the guard cannot honour one of the cache's settings */
    static RedisSettings of(RedisCache cache, RedisAddresses addresses) {
        RedisSettings settings = new RedisSettings(cache);
        settings.check(cache, addresses);
        return settings;
    }

    private void check(RedisCache cache, RedisAddresses addresses) {
        refuseIf(
                !cache.getClass().equals(RedisCache.class),
                "it is a " + cache.getClass().getName() + ", whose own methods would be skipped");
        Class<?> writer = cache.getNativeCache().getClass();
        refuseIf(
                !writer.getPackage().equals(RedisCacheWriter.class.getPackage()),
                "its writer, a " + writer.getName() + ", would be skipped");
        refuseIf(
                !addresses.isGuards(cache),
                "it has a connection factory of its own, and the guard keeps all entries on the Redis of the primary one");
        refuseIf(settings.isTimeToIdleEnabled(), "it has a time to idle, and reads of a near copy do not reach Redis");
        refuseIf(
                !settings.getKeySerializationPair()
                        .write(name)
                        .equals(DEFAULTS.getKeySerializationPair().write(name)),
                "its key serializer changes keys; use computePrefixWith or a KeyScope bean");
    }

    String name() {
        return name;
    }

    boolean cachesNull() {
        return settings.getAllowCacheNullValues();
    }

    String prefix() {
        return ownPrefix ? settings.getKeyPrefixFor(name) : "";
    }

    /** Tells whether the prefix is the same for a thread that has no tenant. */
    boolean anyThreadHas(String prefix) {
        return !ownPrefix || prefixOfNobody.obtain().equals(Optional.of(prefix));
    }

    /** Returns what the guard knows the key as. */
    Object identify(Object key, String prefix) {
        Object own = hasOwnConverter(key.getClass())
                ? new Converted(
                        key.getClass().getName(),
                        settings.getConversionService().convert(key, String.class))
                : key;
        return prefix.isEmpty() ? own : new Prefixed(prefix, own);
    }

    /** Returns the TTL of all entries, unless there is none or each has its own. */
    Optional<Duration> fixedTtl() {
        return settings.getTtlFunction()
                        .getClass()
                        .equals(DEFAULTS.getTtlFunction().getClass())
                ? Optional.ofNullable(ttl("", ""))
                : Optional.empty();
    }

    /** Returns null for Spring's "never expires", which the guard's TTL replaces. */
    @Nullable
    Duration ttl(Object key, Object value) {
        Duration ttl = settings.getTtlFunction().getTimeToLive(key, value);
        return ttl.isZero() || ttl.isNegative() ? null : ttl;
    }

    /** Returns the application's serializer. Java serialization, Spring's default, gives way to the guard's codec. */
    Optional<SerializationPair<Object>> serializer() {
        SerializationPair<Object> given = settings.getValueSerializationPair();
        try {
            return given.write("").equals(DEFAULTS.getValueSerializationPair().write(""))
                    ? Optional.empty()
                    : Optional.of(given);
        } catch (RuntimeException takesNoText) {
            return Optional.of(given);
        }
    }

    private boolean hasOwnConverter(Class<?> type) {
        if (type.getClassLoader() == null) {
            return false;
        }
        Boolean known = converted.get(type);
        return known != null ? known : converted.computeIfAbsent(type, this::findOwnConverter);
    }

    private boolean findOwnConverter(Class<?> type) {
        return settings.getConversionService().canConvert(type, String.class)
                && !DEFAULTS.getConversionService().canConvert(type, String.class);
    }

    private void refuseIf(boolean unfit, String reason) {
        if (unfit) {
            throw new TakeoverRefusedException("the Redis cache '%s'".formatted(name), reason);
        }
    }
}
