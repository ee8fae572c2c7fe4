package io.cacheguard.benchmarks.contender;

import static java.util.Objects.requireNonNull;

import java.util.function.Function;
import org.springframework.cache.Cache;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.cache.RedisCacheWriter;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.serializer.JacksonJsonRedisSerializer;
import org.springframework.data.redis.serializer.RedisSerializationContext.SerializationPair;

/**
 * Spring's cache as {@code @Cacheable(sync = true)} calls it, but without the proxy's cost, and with JSON of a known
 * type in place of Java serialization.
 */
final class SpringNode implements Node {

    static final RedisCacheConfiguration SETTINGS = RedisCacheConfiguration.defaultCacheConfig()
            .entryTtl(Setup.TTL)
            .serializeValuesWith(SerializationPair.fromSerializer(new JacksonJsonRedisSerializer<>(Shop.class)));

    private final Setup setup;
    private final LettuceConnectionFactory connections;
    private final Cache cache;

    private SpringNode(Setup setup, Function<RedisConnectionFactory, RedisCacheWriter> writer) {
        this.setup = setup;
        connections = new LettuceConnectionFactory(Scene.HOST, setup.scene().redisPort());
        connections.start();
        RedisCacheManager manager = RedisCacheManager.builder(writer.apply(connections))
                .cacheDefaults(SETTINGS)
                .build();
        cache = requireNonNull(manager.getCache(setup.name()));
    }

    static Node withDefaultWriter(Setup setup) {
        return new SpringNode(setup, RedisCacheWriter::nonLockingRedisCacheWriter);
    }

    static Node withLockingWriter(Setup setup) {
        return new SpringNode(setup, RedisCacheWriter::lockingRedisCacheWriter);
    }

    @Override
    public Shop get(Object key) {
        return requireNonNull(cache.get(key, () -> setup.load(key)));
    }

    @Override
    public void close() {
        connections.destroy();
    }
}
