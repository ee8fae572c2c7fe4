package io.cacheguard.springtests;

import io.cacheguard.testkit.server.RedisServer;
import java.time.Duration;
import java.util.List;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.concurrent.ConcurrentMapCache;
import org.springframework.cache.interceptor.CacheResolver;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.serializer.GenericJacksonJsonRedisSerializer;
import org.springframework.data.redis.serializer.RedisSerializationContext.SerializationPair;
import org.springframework.data.redis.serializer.RedisSerializer;
import tools.jackson.databind.jsontype.BasicPolymorphicTypeValidator;

/** What several test classes share. It lasts until the JVM ends. */
final class Applications {

    static final RedisServer REDIS = RedisServer.start("--databases", "1024");

    /** Boot's own cache manager, with no setting but a few caches of its own. Scenarios must not clear its caches. */
    static final Comparison ORDINARY = Application.of(Ordinary.class).compared();

    @Configuration(proxyBeanMethods = false)
    @Import({SuspendingShops.class, Pages.class})
    static class Ordinary {
        @Bean
        CacheResolver localAndRedis(CacheManager redis) {
            Cache local = new ConcurrentMapCache("local");
            return _ -> List.of(local, redis.getCache("shops"));
        }
    }

    /** Writes values as JSON, with their class names, and keeps them for an hour. */
    @Configuration(proxyBeanMethods = false)
    static class Json {
        @Bean
        RedisCacheConfiguration jsonValues() {
            RedisSerializer<Object> json = GenericJacksonJsonRedisSerializer.builder()
                    .enableDefaultTyping(BasicPolymorphicTypeValidator.builder()
                            .allowIfSubType("io.cacheguard.springtests.")
                            .allowIfSubType("java.util.")
                            .build())
                    .build();
            return RedisCacheConfiguration.defaultCacheConfig()
                    .entryTtl(Duration.ofHours(1))
                    .serializeValuesWith(SerializationPair.fromSerializer(json));
        }
    }

    private Applications() {}
}
