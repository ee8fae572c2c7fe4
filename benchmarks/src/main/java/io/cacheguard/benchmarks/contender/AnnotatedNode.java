package io.cacheguard.benchmarks.contender;

import static org.springframework.data.redis.serializer.RedisSerializationContext.SerializationPair.fromSerializer;

import io.cacheguard.domain.CachePolicy;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.cache.autoconfigure.RedisCacheManagerBuilderCustomizer;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.serializer.JacksonJsonRedisSerializer;

/**
 * A {@code @Cacheable} method in a Spring Boot context, whose cache manager Boot has made. On Redis it has the same TTL and
 * serializer with the starter and without.
 */
final class AnnotatedNode implements Node {

    private static final String CACHE = "shops";
    private static final String MUTABLE_CACHE = "mutableShops";
    private static final String ON_REDIS = "spring.cache.type=redis";

    @EnableCaching
    @EnableAutoConfiguration
    static final class Application {
        /** The contenders share one Redis, and would share their entries too if their prefixes were the same. */
        @Bean
        RedisCacheManagerBuilderCustomizer jsonValues(Setup setup) {
            String prefix = setup.plainKey("");
            RedisCacheConfiguration settings = SpringNode.SETTINGS.computePrefixWith(_ -> prefix);
            return manager -> manager.cacheDefaults(settings)
                    .withCacheConfiguration(
                            MUTABLE_CACHE,
                            settings.serializeValuesWith(
                                    fromSerializer(new JacksonJsonRedisSerializer<>(MutableShop.class))));
        }
    }

    static class Shops {
        private final Setup setup;

        Shops(Setup setup) {
            this.setup = setup;
        }

        @Cacheable(CACHE)
        public Shop find(Long id) {
            return setup.load(id);
        }

        @Cacheable(MUTABLE_CACHE)
        public MutableShop findMutable(Long id) {
            return MutableShop.of(setup.load(id));
        }
    }

    private final ConfigurableApplicationContext context;
    private final Setup setup;
    private final Shops shops;
    private final boolean mutable;

    private AnnotatedNode(SpringApplicationBuilder application, boolean mutable) {
        this.mutable = mutable;
        context = application
                .sources(Application.class, Shops.class)
                .web(WebApplicationType.NONE)
                .run();
        setup = context.getBean(Setup.class);
        shops = context.getBean(Shops.class);
    }

    static Node guarded(Setup setup) {
        return new AnnotatedNode(SpringApplications.withStarter(setup).properties(ON_REDIS), false);
    }

    static Node guardedNear(Setup setup) {
        return new AnnotatedNode(withNearCopies(setup), false);
    }

    static Node guardedNearMutable(Setup setup) {
        return new AnnotatedNode(withNearCopies(setup), true);
    }

    /** Like {@link CaffeineNode}, it has a bound but no expiry. */
    static Node onCaffeine(Setup setup) {
        return new AnnotatedNode(
                SpringApplications.withoutStarter(setup)
                        .properties(
                                "spring.cache.type=caffeine",
                                "spring.cache.caffeine.spec=maximumSize=" + setup.nearKeys()),
                false);
    }

    /** It decodes each hit, so every caller has a value of its own even of an immutable type. */
    static Node onRedis(Setup setup) {
        return new AnnotatedNode(SpringApplications.withoutStarter(setup).properties(ON_REDIS), false);
    }

    /** The copies get as much room as those of a cache that is defined in code, and {@code near-ttl} keeps its default. */
    private static SpringApplicationBuilder withNearCopies(Setup setup) {
        long bytes = CachePolicy.DEFAULT.nearBytes() * setup.scene().room();
        return SpringApplications.withStarter(setup)
                .properties(ON_REDIS, "cacheguard.defaults.near-size=" + bytes + "B");
    }

    @Override
    public Shop get(Object key) {
        return mutable ? shops.findMutable((Long) key).shop() : shops.find((Long) key);
    }

    @Override
    public String redisKey(Object key) {
        return setup.plainKey(key);
    }

    @Override
    public void close() {
        context.close();
    }
}
