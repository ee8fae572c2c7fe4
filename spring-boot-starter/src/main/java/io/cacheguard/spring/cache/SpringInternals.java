package io.cacheguard.spring.cache;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.support.AbstractCacheManager;
import org.springframework.data.redis.cache.BatchStrategies;
import org.springframework.data.redis.cache.BatchStrategy;
import org.springframework.data.redis.cache.CacheStatisticsCollector;
import org.springframework.data.redis.cache.RedisCache;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.cache.RedisCacheWriter;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** All that the starter does with Spring's private and protected members. If they have changed, no cache is guarded. */
final class SpringInternals {
    private static final @Nullable Class<?> DEFAULT_WRITER = defaultWriter();

    private static final @Nullable Field CACHES = field(AbstractCacheManager.class, "cacheMap", Map.class);
    private static final @Nullable Field MANAGERS_WRITER =
            field(RedisCacheManager.class, "cacheWriter", RedisCacheWriter.class);
    private static final @Nullable Field WRITER = field(RedisCache.class, "cacheWriter", RedisCacheWriter.class);
    private static final @Nullable Field SETTINGS =
            field(RedisCache.class, "cacheConfiguration", RedisCacheConfiguration.class);
    private static final @Nullable Field FACTORY =
            field(DEFAULT_WRITER, "connectionFactory", RedisConnectionFactory.class);
    private static final @Nullable Field STATISTICS =
            field(DEFAULT_WRITER, "statistics", CacheStatisticsCollector.class);
    private static final @Nullable Field BATCHES = field(DEFAULT_WRITER, "batchStrategy", BatchStrategy.class);
    private static final @Nullable Field LOCK_SLEEP = field(DEFAULT_WRITER, "sleepTime", Duration.class);
    private static final @Nullable Field ASYNCHRONOUS = field(DEFAULT_WRITER, "asynchronousWrites", boolean.class);
    private static final @Nullable Method KEY_TEXT = method("createCacheKey", Object.class);
    private static final @Nullable Method KEY_BYTES = method("serializeCacheKey", String.class);

    private static final boolean AS_EXPECTED = Stream.of(
                    CACHES,
                    MANAGERS_WRITER,
                    WRITER,
                    SETTINGS,
                    FACTORY,
                    STATISTICS,
                    BATCHES,
                    LOCK_SLEEP,
                    ASYNCHRONOUS,
                    KEY_TEXT,
                    KEY_BYTES)
            .allMatch(Objects::nonNull);

    /**
     * How Spring's own writer is set up.
     *
     * @param scans whether it clears by {@code SCAN}, and not by {@code KEYS}
     * @param asynchronous whether its puts and evictions return without waiting
     */
    record Writer(
            RedisConnectionFactory factory, CacheStatisticsCollector statistics, boolean scans, boolean asynchronous) {
        boolean counts() {
            return !statistics.equals(CacheStatisticsCollector.none());
        }
    }

    private SpringInternals() {}

    /** Returns why the guard cannot stand in for this writer, or nothing if it can. */
    static Optional<String> refusal(@Nullable Object writer) {
        if (!AS_EXPECTED) {
            return Optional.of(
                    "this version of Spring Data Redis is built differently from those that the starter knows");
        } else if (writer == null) {
            return Optional.of("it has no writer, as a mock has none");
        } else if (writer.getClass() != DEFAULT_WRITER) {
            return Optional.of(
                    "its writer is the application's own " + writer.getClass().getName());
        } else if (((Duration) get(LOCK_SLEEP, writer)).isPositive()) {
            return Optional.of("its writer locks the whole cache, which other instances rely on");
        }
        Class<?> batches = get(BATCHES, writer).getClass();
        return batches.getEnclosingClass() == BatchStrategies.class
                ? Optional.empty()
                : Optional.of("it is cleared by the application's own " + batches.getName());
    }

    static Writer describe(Object writer) {
        return new Writer(
                (RedisConnectionFactory) get(FACTORY, writer),
                (CacheStatisticsCollector) get(STATISTICS, writer),
                !get(BATCHES, writer).equals(BatchStrategies.keys()),
                (boolean) get(ASYNCHRONOUS, writer));
    }

    /** Returns the writer that the manager gives to new caches, if that can be seen. */
    static @Nullable Object writerOf(RedisCacheManager manager) {
        return AS_EXPECTED ? ReflectionUtils.getField(requireNonNull(MANAGERS_WRITER), manager) : null;
    }

    /** Gives the cache another writer and other settings, also where a subclass keeps the writer in a field of its own. */
    static void replace(RedisCache cache, RedisCacheWriter writer, RedisCacheConfiguration settings) {
        Object former = get(WRITER, cache);
        ReflectionUtils.setField(requireNonNull(SETTINGS), cache, settings);
        ReflectionUtils.doWithFields(
                cache.getClass(),
                field -> {
                    if (field.trySetAccessible() && former.equals(field.get(cache))) {
                        field.set(cache, writer);
                    }
                },
                field -> field.getType() == RedisCacheWriter.class && !Modifier.isStatic(field.getModifiers()));
    }

    /** Shows the listener each cache that the manager has or gets, before anybody else sees it. */
    @SuppressWarnings({"unchecked", "serial"}) // The field's type is known, and the map is never serialized.
    static void watch(AbstractCacheManager manager, Consumer<Cache> listener) {
        if (AS_EXPECTED && ReflectionUtils.getField(requireNonNull(CACHES), manager) != null) {
            Map<String, Cache> watched = new ConcurrentHashMap<>() {
                @Override
                public Cache put(String name, Cache cache) {
                    listener.accept(cache);
                    return super.put(name, cache);
                }
            };
            ((Map<String, Cache>) get(CACHES, manager)).forEach(watched::put);
            ReflectionUtils.setField(requireNonNull(CACHES), manager, watched);
        }
    }

    /** Returns the bytes that the cache would use for the key on this thread. */
    static byte[] keyBytes(RedisCache cache, Object key) {
        Object text = ReflectionUtils.invokeMethod(requireNonNull(KEY_TEXT), cache, key);
        return (byte[]) requireNonNull(ReflectionUtils.invokeMethod(requireNonNull(KEY_BYTES), cache, text));
    }

    private static Object get(@Nullable Field field, Object owner) {
        return requireNonNull(ReflectionUtils.getField(requireNonNull(field), owner));
    }

    private static @Nullable Class<?> defaultWriter() {
        String name = RedisCache.class.getPackageName() + ".DefaultRedisCacheWriter";
        ClassLoader loader = RedisCache.class.getClassLoader();
        return ClassUtils.isPresent(name, loader) ? ClassUtils.resolveClassName(name, loader) : null;
    }

    private static @Nullable Field field(@Nullable Class<?> owner, String name, Class<?> type) {
        Field field = owner == null ? null : ReflectionUtils.findField(owner, name);
        return field != null && type.isAssignableFrom(field.getType()) && field.trySetAccessible() ? field : null;
    }

    private static @Nullable Method method(String name, Class<?> parameter) {
        Method method = ReflectionUtils.findMethod(RedisCache.class, name, parameter);
        return method != null && method.trySetAccessible() ? method : null;
    }
}
